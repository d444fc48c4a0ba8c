#include "ui/desktop/widgets/table_bar.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/icons.h"
#include "ui/desktop/widgets/links.h"

#include <QFileDialog>
#include <QShortcut>
#include <QToolTip>

namespace hpcdeck::desktop {

TableBar::TableBar(TableView& table, const QString& noun, const QString& example,
                   QList<tables::NamedFilter> readyFilters)
    : m_table(table), m_model(table.rows()), m_noun(noun), m_readyFilters(std::move(readyFilters)),
      m_filter(new FilterEdit(m_model, example)), m_count(new Text({}, "muted", false)),
      m_doubt(new Text({}, "warning")), m_caveat(new Text({}, "muted")), m_buttons(row({}, tight))
{
    m_filter->setObjectName(noun + " filter");
    m_filter->setMinimumWidth(170);
    m_filter->setMaximumWidth(420);
    m_doubt->setObjectName("filter doubt");
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, m_filter,
            qOverload<>(&QWidget::setFocus));

    QPushButton* view = menuButton("View", [this](QMenu& menu) { fillViewMenu(menu); });
    connect(&m_model, &tables::TableModel::exported, view, [view](const QString& message) {
        QToolTip::showText(view->mapToGlobal(view->rect().bottomLeft()), Qt::convertFromPlainText(message),
                           view);
    });
    table.addActions = [this](QMenu& menu) { fillActionMenu(menu, false); };
    m_more = menuButton("More", [this](QMenu& menu) { fillActionMenu(menu, true); });
    m_more->hide();
    QHBoxLayout* line = row({m_filter, m_count, Stretch(), m_buttons, m_more, view});
    line->setStretch(0, 20);
    setLayout(column({line, m_doubt, m_caveat}));
    connect(&m_model, &tables::TableModel::arranged, this, &TableBar::updateState);
    connect(&m_model, &tables::TableModel::selectionChanged, this, &TableBar::updateState);
}

void TableBar::resizeEvent(QResizeEvent* /*event*/)
{
    constexpr int roomForIcons = 960;
    for (QPushButton* one : findChildren<QPushButton*>(Qt::FindDirectChildrenOnly)) {
        if (one->icon().isNull() == (width() >= roomForIcons)) {
            one->setIcon(width() >= roomForIcons ? iconFor(one->text()) : QIcon());
        }
    }
}

void TableBar::fillActionMenu(QMenu& menu, bool onlyRare)
{
    for (const auto& [action, single] : std::as_const(m_actions)) {
        if (!onlyRare || action->isHidden()) {
            addItem(menu, action->text() + "…", [button = action] {
                button->click();
            })->setEnabled(action->isEnabled());
        }
    }
}

void TableBar::fillViewMenu(QMenu& menu)
{
    tables::TableMemory* memory = m_table.memory();
    for (const tables::NamedFilter& ready : std::as_const(m_readyFilters)) {
        addItem(menu, ready.title, [this, ready] { setFilter(ready.text); });
    }
    menu.addSeparator();
    const QStringList saved = memory->savedFilters(m_table.name());
    for (const QString& filter : saved) {
        addItem(menu, filter, [this, filter] { setFilter(filter); });
    }
    const QString current = m_filter->text().trimmed();
    const bool isSaved = saved.contains(current);
    const auto toggle = [this, memory, current, isSaved] {
        memory->setSaved(m_table.name(), current, !isSaved);
    };
    QAction* save = addItem(menu, isSaved ? "Forget this filter" : "Save this filter", toggle);
    save->setEnabled(isSaved || (!current.isEmpty() && m_model.filterProblem().isEmpty()));

    menu.addSeparator();
    QMenu* columns = menu.addMenu("Columns");
    m_table.fillColumnMenu(*columns);
    addItem(menu, "Export…", [this] { exportRows(); });
}

void TableBar::exportRows()
{
    const QString path =
        QFileDialog::getSaveFileName(this, "Export", m_noun + "s.csv", "CSV (*.csv);;JSON (*.json)");
    if (!path.isEmpty()) {
        m_model.exportTo(path);
    }
}

void TableBar::setCaveat(const QString& text)
{
    m_caveat->put(text);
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

void TableBar::addRareAction(const QString& text, const QString& help,
                             const std::function<void(const QStringList&)>& act)
{
    addAction(text, help, act)->hide();
    m_more->show();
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
    // An empty table says it in place of its rows.
    m_doubt->put(m_model.rowCount() > 0 ? m_model.filterDoubt() : QString());
    for (const auto& [action, single] : std::as_const(m_actions)) {
        action->setEnabled(m_allowed && (single ? selected == 1 : selected > 0));
        action->setToolTip(m_allowed ? action->accessibleDescription()
                                     : "Actions are turned off in this cluster's settings.");
    }
}

} // namespace hpcdeck::desktop
