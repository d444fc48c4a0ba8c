#include "services/deploy/admins_slurm.h"

#include "services/cluster/login.h"

namespace hpcdeck::deploy {

slurm::Slurm& AdminsSlurm::slurm()
{
    if (!m_slurm || !m_slurm->connection().isAlive()) {
        return m_slurm.emplace(cluster::connectTo(m_cluster, m_services, m_progress));
    }
    return *m_slurm;
}

slurm::SharedSnapshot AdminsSlurm::look()
{
    return slurm().snapshot(m_progress);
}

void AdminsSlurm::perform(const QList<QStringList>& commands)
{
    for (const QStringList& words : commands) {
        slurm().perform(QStringList{"sudo", "-n"} + words);
    }
}

QStringList knownOf(QStringList nodes, const slurm::Snapshot& snapshot)
{
    nodes.removeIf([&](const QString& node) { return snapshot.node(node) == nullptr; });
    return nodes;
}

} // namespace hpcdeck::deploy
