#include "ui/desktop/widgets/table_bar.h"

#include "services/core/text.h"

#include <QFileDialog>
#include <QShortcut>
#include <QToolTip>

namespace hpcdeck::desktop {

TableBar::TableBar(tables::TableModel& model, const QString& noun, const QString& example)
    : m_model(model), m_noun(noun), m_filter(new QLineEdit), m_count(new Text({}, "muted", false)),
      m_buttons(row({}))
{
    m_filter->setObjectName(noun + " filter");
    m_filter->setAccessibleName("Filter");
    m_filter->setPlaceholderText("Filter: " + example);
    m_filter->setClearButtonEnabled(true);
    m_filter->setMaximumWidth(380);
    connect(m_filter, &QLineEdit::textChanged, &model, &tables::TableModel::setFilter);
    connect(m_filter, &QLineEdit::returnPressed, this, [this] { m_model.selectShown(); });
    m_filter->setToolTip("Enter selects all that match.");
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, m_filter,
            qOverload<>(&QWidget::setFocus));

    QPushButton* save = button("Export…", [this] {
        if (const QString path =
                QFileDialog::getSaveFileName(this, "Export", m_noun + "s.csv", "CSV (*.csv);;JSON (*.json)");
            !path.isEmpty()) {
            m_model.exportTo(path);
        }
    });
    connect(&model, &tables::TableModel::exported, save, [save](const QString& message) {
        QToolTip::showText(save->mapToGlobal(save->rect().bottomLeft()), Qt::convertFromPlainText(message),
                           save);
    });
    QHBoxLayout* layout = row({m_filter, m_count, Stretch(), m_buttons, save});
    layout->setStretch(0, 20);
    setLayout(layout);
    connect(&model, &tables::TableModel::arranged, this, &TableBar::updateState);
    connect(&model, &tables::TableModel::selectionChanged, this, &TableBar::updateState);
}

QPushButton* TableBar::addAction(const QString& text, const QString& help,
                                 const std::function<void(const QStringList&)>& act, bool single)
{
    QPushButton* made = button(text, [this, act] { act(m_model.selectedKeys()); });
    made->setAccessibleDescription(help);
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

QString TableBar::countText(qsizetype selected) const
{
    if (!m_model.table()) {
        return {};
    }
    const int shown = m_model.rowCount();
    const int all = m_model.table()->rowCount();
    if (selected > 0) {
        return grouped(selected) + " of " + grouped(shown) + " selected";
    }
    return shown == all ? counted(all, m_noun) : grouped(shown) + " of " + counted(all, m_noun);
}

void TableBar::updateState()
{
    const qsizetype selected = m_model.selectedKeys().size();
    m_count->put(countText(selected));
    setRole(m_filter, "wrong", !m_model.filterProblem().isEmpty());
    for (const auto& [action, single] : std::as_const(m_actions)) {
        action->setEnabled(m_allowed && (single ? selected == 1 : selected > 0));
        action->setToolTip(m_allowed ? action->accessibleDescription()
                                     : "Actions are turned off in this cluster's settings.");
    }
}

} // namespace hpcdeck::desktop
