#pragma once

#include "services/cluster/login.h"
#include "services/core/finding.h"
#include "services/jobs/seen_jobs.h"
#include "services/monitor/job_watch.h"

namespace hpcdeck::monitor {

// One good refresh, with all that screens derive from it already worked out.
struct View {
    slurm::SharedSnapshot snapshot;
    QList<Finding> findings;
    QList<slurm::Usage> history;
    // Those that were in service at the refresh before, and are no longer.
    QStringList nodesTurnedBad;
    // It is from the store, has only the nodes, and stands in until the first refresh.
    bool isRemembered = false;
};

using SharedView = std::shared_ptr<const View>;

// Refreshes one cluster over one connection, which it makes when it has none. One thread uses it.
class Refresher {
public:
    // `connected` is a connection to start with, where the operator has just logged in.
    Refresher(Services& services, std::shared_ptr<ssh::Keyring> keyring,
              std::shared_ptr<slurm::Slurm> connected);

    // The nodes as they were last seen. Null where they never were.
    SharedView remembered(const Cluster& cluster) const;
    slurm::Slurm& connect(const Cluster& cluster, Progress& progress);
    void disconnect() { m_slurm.reset(); }
    // Null while there is no connection.
    ssh::Shell* shell() const { return m_slurm ? &m_slurm->shell() : nullptr; }

    // Null while there is no connection.
    const std::shared_ptr<slurm::Slurm>& slurm() const { return m_slurm; }
    JobWatch& jobs() { return m_jobs; }

    // How a console and the watch differ in a turn.
    struct Turn {
        // What is on screen. What findings need is asked too, once its resting pace is up.
        slurm::Queries wanted;
        // Told of each view. Where it returns false, everything is asked once more.
        std::function<bool(const SharedView&)> accept;
        // Calls `jobs().look`, now or on another thread.
        std::function<void()> lookAtJobs;
    };
    // Refreshes, looks at the jobs that have ended if it is time to, and writes what it saw to the store.
    SharedView takeTurn(const Cluster& cluster, const Turn& turn, Progress& progress);
    // The next refresh uses no earlier answer.
    void askEverything() { m_asksEverything = true; }
    void recordFailure(const Cluster& cluster, const Error& error);

private:
    SharedView refresh(const Cluster& cluster, const slurm::Queries& wanted, Progress& progress);
    // Writes the last refresh to the store. Returns the view again where its history has gained a sample, or
    // else null.
    SharedView record(const Cluster& cluster);
    void recordHealth(const Cluster& cluster, const store::Health& health);
    QList<slurm::Usage> lastDayOf(const Cluster& cluster, const QDateTime& now) const;

    void noteCounts(const slurm::Snapshot& snapshot);

    Services& m_services;
    std::shared_ptr<ssh::Keyring> m_keyring;
    std::shared_ptr<slurm::Slurm> m_slurm;
    SharedView m_last = std::make_shared<View>();
    slurm::SharedSnapshot m_recorded;
    store::Health m_recordedHealth;
    JobWatch m_jobs;
    jobs::SeenJobs m_seenJobs;
    // The later takes the place of the earlier, once there is a still later one.
    store::Counts m_earlierCounts;
    store::Counts m_laterCounts;
    bool m_asksEverything = false;
};

} // namespace hpcdeck::monitor
