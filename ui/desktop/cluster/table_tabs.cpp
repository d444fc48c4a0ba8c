#include "ui/desktop/cluster/table_tabs.h"

#include "models/live/background.h"
#include "models/live/errands.h"
#include "ui/desktop/session/layout.h"

#include <QSplitter>

namespace hpcdeck {

SlurmTableTab::SlurmTableTab(Fleet& fleet, const QString& name, SlurmList::Of what)
    : ClusterTab(fleet, name), m_table(new TableView(SlurmList::nounOf(what) + 's')), m_list(what, m_table->rows()),
      m_bar(new TableBar(m_table->rows(), m_list.noun(), m_list.filterExample())), m_pane(new DetailPane(m_list.noun() + " details"))
{
    for (const QString& verb : m_list.verbs()) {
        const auto act = [this, verb](const QStringList& keys) { errands::act(this->fleet(), this->name(), m_list.action(verb, keys)); };
        m_bar->addAction(verb, act, m_list.actsOnOne());
    }

    auto* split = new QSplitter;
    split->addWidget(m_table);
    split->addWidget(m_pane);
    split->setSizes({660, 340});
    split->setHandleWidth(near);
    rememberSplitter(split, m_list.noun());
    showDetails();
    QVBoxLayout* layout = column({m_bar, split});
    layout->setStretch(1, 1);
    setLayout(layout);
    connect(&m_table->rows(), &TableModel::selectionChanged, this, &SlurmTableTab::showDetails);
    connect(&m_table->rows(), &TableModel::arranged, this, &SlurmTableTab::showDetails);
}

void SlurmTableTab::present(const Summary& summary, const std::shared_ptr<const View>& view)
{
    m_bar->setActionsAllowed(summary.cluster.preferences.actions != "off");
    m_list.setView(view);
}

void SlurmTableTab::showDetails()
{
    const QStringList keys = m_table->rows().selectedKeys();
    const QList<DetailSection> details = keys.size() == 1 ? m_list.details(keys.first()) : QList<DetailSection>();
    m_table->setPlaceholders("Waiting for the cluster…", m_list.absence());
    m_pane->setVisible(!details.isEmpty());
    m_pane->setDetails(keys.value(0), details);
}

ActivityTab::ActivityTab(Fleet& fleet, const QString& name) : ClusterTab(fleet, name), m_table(new TableView("activity"))
{
    m_table->setPlaceholders("Loading…", "Nothing has been done to this cluster yet.");
    setLayout(column({new TableBar(m_table->rows(), "operation", "state:failed  rotate"), m_table}));
}

void ActivityTab::present(const Summary& /*summary*/, const std::shared_ptr<const View>& /*view*/)
{
    inBackground(
        this, [&with = fleet().services(), cluster = name()] { return journalTable(with.journal.entries(cluster), false); },
        [this](const SharedTable& table) { m_table->rows().setTable(table); });
}

ResourcesTab::ResourcesTab(Fleet& fleet, const QString& name) : ClusterTab(fleet, name), m_table(new TableView("resources of the cluster"))
{
    m_table->setPlaceholders("Loading…", "Its modules make no resource.");
    setLayout(column({new TableBar(m_table->rows(), "resource", "storage  !random"), m_table}));
}

void ResourcesTab::present(const Summary& summary, const std::shared_ptr<const View>& /*view*/)
{
    m_table->rows().setTable(resourcesTable(summary.cluster.deployment));
}

} // namespace hpcdeck
