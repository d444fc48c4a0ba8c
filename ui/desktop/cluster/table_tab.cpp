#include "ui/desktop/cluster/table_tab.h"

#include "models/actions/maintenance_tasks.h"
#include "models/actions/slurm_tasks.h"
#include "models/actions/start_task.h"
#include "services/core/text.h"
#include "ui/desktop/session/layout.h"

namespace hpcdeck::desktop {

TableTab::TableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec)
    : ClusterTab(fleet, name), m_table(new TableView(spec.name, &fleet.tableMemory())),
      m_live(spec, m_table->rows(), fleet.services()),
      m_bar(new TableBar(*m_table, spec.noun, spec.filterExample, spec.readyFilters)),
      m_options(new OptionBar(m_live))
{
    if (!spec.page.isEmpty()) {
        connect(m_table, &QAbstractItemView::activated, this, [this, &spec](const QModelIndex& index) {
            openLink(this, {.view = spec.page, .key = m_table->rows().key(index.row())});
        });
    }
    connect(&m_live, &tables::LiveTable::caveatChanged, this, &TableTab::showPlaceholders);
    connect(&fleet.tasks(), &tasks::TaskQueue::finished, &m_live, &tables::LiveTable::expire);

    using Rows = tables::RowTask::Rows;
    for (const slurm::ActionSpec* action : m_live.actions()) {
        const Rows rows =
            action->makesTarget ? Rows::None : (m_live.actsOnSeveral() ? Rows::Several : Rows::One);
        offer(action->label(), action->summary, rows, action->isRare,
              [this, action](const QStringList& keys) { request(*action, keys); });
    }
    const Cluster cluster = fleet.summary(name).value_or(fleet::Summary()).cluster;
    for (const tables::RowTask& task : spec.tasks) {
        if (!task.appliesTo(cluster)) {
            continue;
        }
        offer(capitalised(task.verb), task.summary, task.rows, task.isRare,
              [&fleet, &task, name](const QStringList& keys) { task.start(fleet, name, keys); });
    }
    showPlaceholders();
    connect(&m_table->rows(), &tables::TableModel::arranged, this, &TableTab::showPlaceholders);
}

void TableTab::offer(const QString& label, const QString& help, tables::RowTask::Rows rows, bool isRare,
                     const std::function<void(const QStringList&)>& start)
{
    if (rows == tables::RowTask::Rows::None) {
        QPushButton* always = button(
            label + "…", [start] { start({}); }, std::exchange(m_hasMainButton, true) ? "" : "primary");
        always->setToolTip(help);
        m_bar->addButton(always);
    } else if (isRare) {
        m_bar->addRareAction(label, help, start);
    } else {
        m_bar->addAction(label, help, start, rows == tables::RowTask::Rows::One);
    }
}

void TableTab::setBody(QWidget* body)
{
    QVBoxLayout* layout = column({m_options, m_bar});
    layout->addWidget(body, 1);
    setLayout(layout);
}

void TableTab::present(const fleet::Summary& summary, const monitor::SharedView& view)
{
    m_bar->setActionsAllowed(summary.takesActions() || m_live.spec().actions == nullptr);
    m_live.present(summary.cluster, view, fleet().backgroundQueries(name()));
}

void TableTab::reveal(const tables::Link& link)
{
    m_bar->setFilter(link.filter);
    m_options->setOptions(link.options);
    m_table->reveal(link.key.isEmpty() ? link.targets : QStringList(link.key));
    if (!link.action.isEmpty()) {
        request(*m_live.spec().actions->find(link.action), link.targets, link.argument);
    }
}

tables::Link TableTab::location() const
{
    return {.filter = m_table->rows().filter(),
            .targets = m_table->rows().selectedKeys(),
            .options = m_live.options()};
}

void TableTab::request(const slurm::ActionSpec& action, const QStringList& keys, const QString& reason)
{
    actions::act(fleet(), name(), *m_live.spec().actions, action, keys, reason);
}

void TableTab::showPlaceholders()
{
    m_table->setPlaceholders(m_live.whileLoading(), m_live.whenEmpty());
    m_bar->setCaveat(m_live.caveat());
    m_options->showPeriod();
}

PlainTableTab::PlainTableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec)
    : TableTab(fleet, name, spec), m_pane(new DetailPane(spec.noun + " details")),
      m_timeline(new TimelineView), m_charts(new BarCharts)
{
    auto* split = new QSplitter;
    split->addWidget(&table());
    split->addWidget(m_pane);
    split->setSizes({660, 340});
    split->setHandleWidth(near);
    rememberSplitter(split, spec.noun);
    QVBoxLayout* body = column({m_timeline, m_charts});
    body->addWidget(split, 1);
    setBody(box(body));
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
    m_timeline->setTimeline(live().timeline(keys.value(0)));
    m_charts->setCharts(live().charts());
    m_pane->setVisible(!sections.isEmpty());
    m_pane->setDetails(keys.value(0), sections);
}

} // namespace hpcdeck::desktop
