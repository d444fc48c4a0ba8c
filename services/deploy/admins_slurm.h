#pragma once

#include "services/slurm/slurm.h"
#include "services/store/services.h"

namespace hpcdeck::deploy {

// Slurm, as the admin of a cluster that hpcdeck has made. It logs in when it is first used, and again after
// the link was lost.
class AdminsSlurm {
public:
    AdminsSlurm(Cluster cluster, Services& services, Progress& progress)
        : m_cluster(std::move(cluster)), m_services(services), m_progress(progress)
    {
    }

    slurm::Slurm& slurm();
    slurm::SharedSnapshot look();
    // Runs each command with sudo, and throws at the first that Slurm refuses.
    void perform(const QList<QStringList>& commands);

private:
    Cluster m_cluster;
    Services& m_services;
    Progress& m_progress;
    std::optional<slurm::Slurm> m_slurm;
};

// Those of the nodes that Slurm knows.
QStringList knownOf(QStringList nodes, const slurm::Snapshot& snapshot);

} // namespace hpcdeck::deploy
