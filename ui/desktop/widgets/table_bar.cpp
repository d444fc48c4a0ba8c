#include "ui/desktop/widgets/table_bar.h"

#include "services/core/text.h"

#include <QFileDialog>
#include <QShortcut>
#include <QToolTip>

namespace hpcdeck {

TableBar::TableBar(TableModel& model, const QString& noun, const QString& example)
    : m_model(model), m_noun(noun), m_filter(new QLineEdit), m_count(new Text({}, "muted", false)), m_buttons(row({}))
{
    m_filter->setObjectName(noun + " filter");
    m_filter->setAccessibleName("Filter");
    m_filter->setPlaceholderText("Filter: " + example);
    m_filter->setClearButtonEnabled(true);
    m_filter->setMaximumWidth(380);
    connect(m_filter, &QLineEdit::textChanged, &model, &TableModel::setFilter);
    connect(m_filter, &QLineEdit::returnPressed, this, [this] { m_model.selectShown(); });
    m_filter->setToolTip("Enter selects all that match.");
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, m_filter, qOverload<>(&QWidget::setFocus));

    QPushButton* save = button("Export…", [this] {
        if (const QString path = QFileDialog::getSaveFileName(this, "Export", m_noun + "s.csv", "CSV (*.csv);;JSON (*.json)");
            !path.isEmpty()) {
            m_model.exportTo(path);
        }
    });
    connect(&model, &TableModel::exported, save, [save](const QString& message) {
        QToolTip::showText(save->mapToGlobal(save->rect().bottomLeft()), Qt::convertFromPlainText(message), save);
    });
    QHBoxLayout* layout = row({m_filter, m_count, Stretch(), m_buttons, save});
    layout->setStretch(0, 20);
    setLayout(layout);
    connect(&model, &TableModel::arranged, this, &TableBar::updateState);
    connect(&model, &TableModel::selectionChanged, this, &TableBar::updateState);
}

QPushButton* TableBar::addAction(const QString& text, const std::function<void(const QStringList&)>& act, bool single)
{
    QPushButton* made = button(text, [this, act] { act(m_model.selectedKeys()); });
    m_buttons->addWidget(made);
    m_actions.emplace_back(made, single);
    made->setEnabled(false);
    return made;
}

void TableBar::setActionsAllowed(bool allowed)
{
    if (std::exchange(m_allowed, allowed) != allowed) {
        updateState();
    }
}

void TableBar::updateState()
{
    const qsizetype selected = m_model.selectedKeys().size();
    const int all = m_model.table() ? m_model.table()->rowCount() : 0;
    const QString shown = (m_model.rowCount() == all ? QString() : grouped(m_model.rowCount()) + " of ") + counted(all, m_noun);
    m_count->put(!m_model.table() ? QString()
                 : selected > 0   ? grouped(selected) + " of " + grouped(m_model.rowCount()) + " selected"
                                  : shown);
    setRole(m_filter, "wrong", !m_model.filterProblem().isEmpty());
    for (const auto& [action, single] : std::as_const(m_actions)) {
        action->setEnabled(m_allowed && (single ? selected == 1 : selected > 0));
        action->setToolTip(m_allowed ? QString() : "Actions are turned off in this cluster's settings.");
    }
}

} // namespace hpcdeck
