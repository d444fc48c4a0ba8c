#include "ui/desktop/cluster/table_tab.h"

#include "models/actions/start_task.h"
#include "services/core/text.h"
#include "ui/desktop/session/layout.h"

namespace hpcdeck::desktop {

TableTab::TableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec)
    : ClusterTab(fleet, name), m_table(new TableView(spec.name, &fleet.tableMemory())),
      m_live(spec, m_table->rows(), fleet.services()),
      m_bar(new TableBar(*m_table, spec.noun, spec.filterExample, spec.readyFilters)),
      m_inputs(new ActionInputs)
{
    for (const slurm::ActionSpec* action : m_live.actions()) {
        const auto clicked = [this, action](const QStringList& keys) { request(*action, keys); };
        m_bar->addAction(action->label(), action->summary, clicked, !m_live.actsOnSeveral());
    }
    for (const tables::RowTask& task : spec.tasks) {
        const auto start = [&fleet, &task, name](const QStringList& keys) {
            task.start(fleet, name, keys.value(0));
        };
        if (task.needsRow) {
            m_bar->addAction(capitalised(task.verb), task.summary, start, true);
        } else {
            QPushButton* always = button(
                capitalised(task.verb) + "…", [start] { start({}); }, "primary");
            always->setToolTip(task.summary);
            m_bar->addButton(always);
        }
    }
    showPlaceholders();
    connect(&m_table->rows(), &tables::TableModel::arranged, this, &TableTab::showPlaceholders);
}

void TableTab::setBody(QWidget* body)
{
    QVBoxLayout* layout = column({m_bar, m_inputs});
    layout->addWidget(body, 1);
    setLayout(layout);
}

void TableTab::present(const fleet::Summary& summary, const monitor::SharedView& view)
{
    m_bar->setActionsAllowed(summary.takesActions() || m_live.spec().actions == nullptr);
    m_live.present(summary.cluster, view);
}

void TableTab::reveal(const tables::Link& link)
{
    m_bar->setFilter(link.filter);
    m_table->reveal(link.key.isEmpty() ? link.targets : QStringList(link.key));
    if (!link.action.isEmpty()) {
        request(*m_live.spec().actions->find(link.action), link.targets, link.argument);
    }
}

tables::Link TableTab::location() const
{
    return {.filter = m_table->rows().filter(), .targets = m_table->rows().selectedKeys()};
}

void TableTab::request(const slurm::ActionSpec& action, const QStringList& keys, const QString& reason)
{
    const slurm::ActionSet& set = *m_live.spec().actions;
    const auto start = [this, &set, &action, keys](const slurm::ActionValues& values) {
        actions::act(fleet(), name(), set, action, keys, values);
    };
    if (action.inputs.size() == 1 && !reason.isEmpty()) {
        start({{action.inputs.first().name, reason}});
    } else {
        m_inputs->ask(action, set.describe(keys), start);
    }
}

void TableTab::showPlaceholders()
{
    m_table->setPlaceholders(m_live.whileLoading(), m_live.whenEmpty());
    m_bar->setCaveat(m_live.caveat());
}

PlainTableTab::PlainTableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec)
    : TableTab(fleet, name, spec), m_pane(new DetailPane(spec.noun + " details"))
{
    auto* split = new QSplitter;
    split->addWidget(&table());
    split->addWidget(m_pane);
    split->setSizes({660, 340});
    split->setHandleWidth(near);
    rememberSplitter(split, spec.noun);
    setBody(split);
    showDetails();
    connect(&table().rows(), &tables::TableModel::selectionChanged, this, &PlainTableTab::showDetails);
    connect(&table().rows(), &tables::TableModel::arranged, this, &PlainTableTab::showDetails);
}

void PlainTableTab::showDetails()
{
    const QStringList keys = table().rows().selectedKeys();
    QList<details::DetailSection> sections;
    if (keys.size() == 1) {
        sections = live().details(keys.first());
    }
    m_pane->setVisible(!sections.isEmpty());
    m_pane->setDetails(keys.value(0), sections);
}

} // namespace hpcdeck::desktop
