#include "ui/desktop/cluster/table_tabs.h"

#include "models/live/background.h"
#include "models/live/errands.h"
#include "services/core/text.h"
#include "services/slurm/records.h"
#include "services/slurm/waiting.h"

#include <QSplitter>

namespace hpcdeck {
namespace {

using FieldList = QList<std::pair<QString, QString>>;

FieldList partitionFields(const Snapshot& snapshot, const QString& key)
{
    return snapshot.partition(key) != nullptr ? fieldsOf(snapshot.partition(key)->record) : FieldList();
}

FieldList jobFields(const Snapshot& snapshot, const QString& key)
{
    const auto job = std::find_if(snapshot.jobs.begin(), snapshot.jobs.end(), [&](const Job& other) { return other.id == key; });
    if (job == snapshot.jobs.end()) {
        return {};
    }
    FieldList fields{{"Name", job->name},
                     {"Why it waits", whyWaiting(*job, snapshot).text},
                     {"Slurm's reason", job->reason},
                     {"User", job->user},
                     {"Account", job->account},
                     {"Nodes", job->nodeList},
                     {"Time limit", job->timeLimit},
                     {"Priority", QString::number(job->priority)},
                     {"Depends on", job->dependency},
                     {"Submitted", localTime(job->submitted)},
                     {job->isPending() ? "Expected start" : "Started", localTime(job->start)}};
    fields.removeIf([](const auto& field) { return field.second.isEmpty(); });
    return fields;
}

} // namespace

SlurmTableTab::Kind SlurmTableTab::partitions()
{
    const auto action = [](const QString& state, const QStringList& keys) { return Action::onPartition(keys.first(), state); };
    return {"partition",
            &View::partitions,
            "state:up  gpu",
            "Slurm has no partitions. They are defined in slurm.conf.",
            {"Up", "Drain", "Down", "Inactive"},
            partitionFields,
            action,
            true};
}

SlurmTableTab::Kind SlurmTableTab::jobs()
{
    return {"job",
            &View::jobs,
            "user:ada  state:pending",
            "No job is running or waiting. Open a terminal, and submit one with sbatch.",
            {"Hold", "Release", "Requeue", "Cancel"},
            jobFields,
            Action::onJobs};
}

SlurmTableTab::Kind SlurmTableTab::reservations()
{
    return {"reservation", &View::reservations, "state:active  user:ada",
            "There is no reservation. `scontrol create reservation` makes one."};
}

SlurmTableTab::SlurmTableTab(Fleet& fleet, const QString& name, Kind kind)
    : ClusterTab(fleet, name), m_kind(std::move(kind)), m_table(new TableView(m_kind.noun + 's')),
      m_bar(new TableBar(m_table->rows(), m_kind.noun, m_kind.filterExample)), m_pane(new DetailPane(m_kind.noun + " details"))
{
    for (const QString& verb : std::as_const(m_kind.verbs)) {
        const auto act = [this, verb](const QStringList& keys) {
            errands::act(this->fleet(), this->name(), [make = m_kind.action, verb, keys] { return make(verb.toLower(), keys); });
        };
        m_bar->addAction(verb, act, m_kind.actsOnOne);
    }
    auto* split = new QSplitter;
    split->addWidget(m_table);
    split->addWidget(m_pane);
    split->setSizes({660, 340});
    split->setHandleWidth(near);
    m_pane->hide();
    QVBoxLayout* layout = column({m_bar, split});
    layout->setStretch(1, 1);
    setLayout(layout);
    connect(&m_table->rows(), &TableModel::selectionChanged, this, &SlurmTableTab::showDetails);
    connect(&m_table->rows(), &TableModel::arranged, this, &SlurmTableTab::showDetails);
}

void SlurmTableTab::present(const Summary& summary, const std::shared_ptr<const View>& view)
{
    m_bar->setActionsAllowed(summary.cluster.preferences.actions != "off");
    m_table->setPlaceholders("Waiting for the cluster…", absence(view.get(), m_kind.noun + 's', m_kind.whenEmpty));
    if (view) {
        m_snapshot = view->snapshot;
        m_table->rows().setTable((*view).*m_kind.table);
    }
}

void SlurmTableTab::showDetails()
{
    const QStringList keys = m_table->rows().selectedKeys();
    const FieldList fields = keys.size() == 1 && m_kind.fieldsOf != nullptr ? m_kind.fieldsOf(*m_snapshot, keys.first()) : FieldList();
    m_pane->setVisible(!fields.isEmpty());
    m_pane->setDetails(keys.value(0), {{"Details", fields}});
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
