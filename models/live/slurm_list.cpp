#include "models/live/slurm_list.h"

#include "services/core/text.h"
#include "services/slurm/records.h"
#include "services/slurm/waiting.h"

namespace hpcdeck {
namespace {

struct ListFacts {
    QString noun;
    SharedTable View::*table;
    QString filterExample;
    QString whenEmpty;
    QStringList verbs;
};

const ListFacts& factsOf(SlurmList::Of what)
{
    static const QList<ListFacts> all{{"node",
                                       &View::nodes,
                                       "state:drain  partition:gpu  n[01-08]",
                                       "Slurm has no nodes. A deployed cluster gets some through Change.",
                                       {"Drain", "Down", "Resume", "Reboot"}},
                                      {"partition",
                                       &View::partitions,
                                       "state:up  gpu",
                                       "Slurm has no partitions. They are defined in slurm.conf.",
                                       {"Up", "Drain", "Down", "Inactive"}},
                                      {"job",
                                       &View::jobs,
                                       "user:ada  state:pending",
                                       "No job is running or waiting. Open a shell, and submit one with sbatch.",
                                       {"Hold", "Release", "Requeue", "Cancel"}},
                                      {"reservation", &View::reservations, "state:active  user:ada",
                                       "There is no reservation. `scontrol create reservation` makes one."}};
    return all[static_cast<int>(what)];
}

QList<std::pair<QString, QString>> jobFields(const Job& job, const Snapshot& snapshot)
{
    return {{"Name", job.name},
            {"Why it waits", whyWaiting(job, snapshot).text},
            {"Slurm's reason", job.reason},
            {"User", job.user},
            {"Account", job.account},
            {"Nodes", job.nodeList},
            {"Time limit", job.timeLimit},
            {"Priority", QString::number(job.priority)},
            {"Depends on", job.dependency},
            {"Submitted", localTime(job.submitted)},
            {job.isPending() ? "Expected start" : "Started", localTime(job.start)}};
}

} // namespace

SlurmList::SlurmList(Of what, TableModel& rows) : m_what(what), m_rows(rows)
{
    // The snapshot moves on together with the rows, which are arranged on another thread.
    connect(&rows, &TableModel::arranged, this, [this] {
        if (const SharedSnapshot next = m_awaited.value(m_rows.table().get())) {
            m_snapshot = next;
            m_awaited.removeIf([&](const auto& entry) { return entry.value()->usage.time <= next->usage.time; });
        }
    });
}

const QString& SlurmList::nounOf(Of what)
{
    return factsOf(what).noun;
}

const QString& SlurmList::filterExample() const
{
    return factsOf(m_what).filterExample;
}

const QStringList& SlurmList::verbs() const
{
    return factsOf(m_what).verbs;
}

std::function<Action()> SlurmList::action(const QString& verb, const QStringList& keys, const QString& reason) const
{
    return [what = m_what, verb = verb.toLower(), keys, reason] {
        return what == Of::Nodes  ? Action::onNodes(verb, keys, reason)
               : what == Of::Jobs ? Action::onJobs(verb, keys)
                                  : Action::onPartition(keys.first(), verb);
    };
}

void SlurmList::setView(const std::shared_ptr<const View>& view)
{
    if (view && view->snapshot != m_snapshot) {
        const SharedTable& table = (*view).*factsOf(m_what).table;
        m_awaited[table.get()] = view->snapshot;
        m_rows.setTable(table);
    }
}

QString SlurmList::absence() const
{
    const bool denied = m_snapshot && m_snapshot->denied.contains(noun() + 's');
    return denied ? "Slurm does not let this account see the " + noun() + "s." : factsOf(m_what).whenEmpty;
}

QList<DetailSection> SlurmList::details(const QString& key) const
{
    if (!m_snapshot) {
        return {};
    }
    DetailSection section{"Details"};
    if (const Partition* partition = m_snapshot->partition(key); m_what == Of::Partitions && partition != nullptr) {
        section.fields = fieldsOf(partition->record);
    }
    for (const Job& job : m_what == Of::Jobs ? m_snapshot->jobs : QList<Job>()) {
        section.fields = job.id == key ? jobFields(job, *m_snapshot) : section.fields;
    }
    for (const Reservation& reservation : m_what == Of::Reservations ? m_snapshot->reservations : QList<Reservation>()) {
        section.fields = reservation.name == key ? fieldsOf(reservation.record) : section.fields;
    }
    section.fields.removeIf([](const auto& field) { return field.second.isEmpty(); });
    return section.fields.isEmpty() ? QList<DetailSection>() : QList{section};
}

} // namespace hpcdeck
