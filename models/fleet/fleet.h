#pragma once

#include "models/fleet/cluster_list.h"
#include "models/fleet/interrupted_renewals.h"
#include "models/fleet/kubernetes_watches.h"
#include "models/fleet/watches.h"
#include "models/tables/table_memory.h"
#include "models/tasks/task_queue.h"

namespace hpcdeck::fleet {

// All that a console shows: the stored clusters, each with its live view, and the tasks that run on them.
class Fleet : public QObject {
    Q_OBJECT

public:
    explicit Fleet(Services& services, QObject* parent = nullptr);
    ~Fleet() override;

    Services& services() const { return m_services; }
    Watches& watches() { return m_watches; }
    tasks::TaskQueue& tasks() { return m_tasks; }
    tables::TableMemory& tableMemory() { return m_tableMemory; }

    void reload() { m_clusters.reload(); }
    bool isLoaded() const { return m_clusters.isLoaded(); }
    // Why the store cannot be read.
    const std::optional<Error>& failure() const { return m_clusters.failure(); }
    QList<Summary> summaries() const;
    std::optional<Summary> summary(const QString& name) const;

    // Null until the cluster has a head, and while it is stopped on purpose.
    std::shared_ptr<Watch> watch(const QString& name) const { return m_watches.of(name); }
    // Null before its first good refresh.
    monitor::SharedView view(const QString& name) const;
    // The same, but until then the nodes as they were last seen, if ever.
    monitor::SharedView viewForTables(const QString& name) const;
    // Null where it has no watch.
    std::shared_ptr<slurm::ScriptRunner> backgroundQueries(const QString& name) const
    {
        const std::shared_ptr<Watch> own = watch(name);
        return own ? own->backgroundQueries() : nullptr;
    }

    void refreshNow(const QString& name) const;
    void setShown(const QString& name, const slurm::Queries& wanted = {})
    {
        m_watches.setShown(name, wanted);
    }

    // Declines every question from now on, a task's or a login's, as nobody is left to answer.
    void leaveUnattended();

Q_SIGNALS:
    // The list, a status or a view.
    void changed();
    void notice(const QString& title, const QString& text);

private:
    Summary withLiveState(Summary summary) const;
    void dismissOvercomeFailures();

    Services& m_services;
    ClusterList m_clusters;
    Watches m_watches;
    KubernetesWatches m_kubernetes{m_services};
    tables::TableMemory m_tableMemory;
    QSet<QString> m_unfinished; // The clusters that were last seen failed or interrupted.
    // After those, so that the tasks end before what they use.
    tasks::TaskQueue m_tasks;
    InterruptedRenewals m_renewals{m_services, m_tasks};
};

} // namespace hpcdeck::fleet
