#include "ui/desktop/widgets/filter_edit.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/parts.h"

#include <QAbstractItemView>
#include <QCompleter>

namespace hpcdeck::desktop {

FilterEdit::FilterEdit(tables::TableModel& model, const QString& example) : m_model(model)
{
    setAccessibleName("Filter");
    setPlaceholderText("Type to filter, e.g. " + example);
    setToolTip("Type words, or terms such as state:idle, gpus>0 and n[01-08]. Enter selects all that match.");
    setClearButtonEnabled(true);
    setCompleter(new QCompleter(&m_completions, this));
    completer()->setCaseSensitivity(Qt::CaseInsensitive);
    connect(this, &QLineEdit::textEdited, this, [this] { m_wasTyped = true; });
    connect(this, &QLineEdit::textChanged, &model, &tables::TableModel::setFilter);
    connect(this, &QLineEdit::returnPressed, this, [this] {
        m_wasTyped = false;
        m_model.selectShown();
    });
    connect(&model, &tables::TableModel::arranged, this, &FilterEdit::followRows);
}

void FilterEdit::followRows()
{
    const QString complaint = m_model.filterProblem() + m_model.filterDoubt();
    setRole(this, "wrong", !complaint.isEmpty());
    setAccessibleDescription(prose(complaint));
    if (m_model.isSettled() && std::exchange(m_wasTyped, false) && hasFocus()) {
        m_completions.setStringList(text().isEmpty() ? QStringList() : m_model.completions());
        completer()->popup()->setAccessibleName("Completions");
        completer()->setCompletionPrefix(text());
        completer()->complete();
    }
}

} // namespace hpcdeck::desktop
