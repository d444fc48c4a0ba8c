#include "ui/desktop/cluster/table_tab.h"

#include "models/actions/start_task.h"
#include "ui/desktop/session/layout.h"

namespace hpcdeck::desktop {

TableTab::TableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec)
    : ClusterTab(fleet, name), m_table(new TableView(spec.name)),
      m_live(spec, m_table->rows(), fleet.services()),
      m_bar(new TableBar(m_table->rows(), spec.noun, spec.filterExample)), m_inputs(new ActionInputs),
      m_caveat(new Text({}, "muted"))
{
    for (const slurm::ActionSpec* action : m_live.actions()) {
        const auto clicked = [this, action](const QStringList& keys) { request(*action, keys); };
        m_bar->addAction(action->label(), action->summary, clicked, !m_live.actsOnSeveral());
    }
    m_caveat->setParent(this);
    showPlaceholders();
    connect(&m_table->rows(), &tables::TableModel::arranged, this, &TableTab::showPlaceholders);
}

void TableTab::setBody(QWidget* body)
{
    QVBoxLayout* layout = column({m_bar, m_inputs, m_caveat});
    layout->addWidget(body, 1);
    setLayout(layout);
}

void TableTab::present(const fleet::Summary& summary, const monitor::SharedView& view)
{
    m_bar->setActionsAllowed(summary.takesActions());
    m_live.present(summary.cluster, view);
}

void TableTab::request(const slurm::ActionSpec& action, const QStringList& keys)
{
    const slurm::ActionSet& set = *m_live.spec().actions;
    m_inputs->ask(action, set.describe(keys), [this, &set, &action, keys](const slurm::ActionValues& values) {
        actions::act(fleet(), name(), set, action, keys, values);
    });
}

void TableTab::showPlaceholders()
{
    m_table->setPlaceholders(m_live.whileLoading(), m_live.whenEmpty());
    m_caveat->put(m_live.caveat());
    m_caveat->setHidden(m_caveat->text().isEmpty());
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
