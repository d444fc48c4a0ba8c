#pragma once

#include "services/catalog/catalog.h"
#include "services/slurm/slurm.h"
#include "services/store/services.h"

// Getting into a cluster. Keys and passwords come from Vault, and stay in memory.
namespace hpcdeck::cluster {

enum class Role { Consumer, Admin };

// The head as its deployment published it, with its pinned host key and no credentials yet.
ssh::Endpoint headOf(const Cluster& cluster);
// The way to the head in that role. A cluster that is attached by host has only the operator's own login.
ssh::Route routeTo(const Cluster& cluster, Role role, Services& services);
// A compute node as the head reaches it, for the admin who is logged in at `head`.
ssh::Endpoint nodeBehind(const ssh::Endpoint& head, const Cluster& cluster, const QString& node);

slurm::Site siteOf(const Cluster& cluster);
// A text that changes wherever a new connection is needed.
QString connectionTerms(const Cluster& cluster);
// Connects as the admin where that is possible, and stores any host key that the operator accepts on the way.
slurm::Slurm connectTo(const Cluster& cluster, Services& services, Progress& progress, ssh::Keyring& keyring);
slurm::Slurm connectTo(const Cluster& cluster, Services& services, Progress& progress);
// Connects when it is first asked something, so that wrong input is refused before any login. A login that
// has failed is not tried again.
class LateLogin : public slurm::ScriptRunner {
public:
    LateLogin(const Cluster& cluster, Services& services) : m_cluster(cluster), m_services(services) {}

    slurm::Slurm& slurm(Progress& progress);
    slurm::Parts ask(const QByteArray& script, Progress& progress) override
    {
        return slurm(progress).ask(script, progress);
    }

private:
    const Cluster& m_cluster;
    Services& m_services;
    std::optional<slurm::Slurm> m_slurm;
    std::optional<Error> m_failure;
};

void keepHostKeys(const Cluster& cluster, const ssh::Keyring& keyring, Services& services);

// Whether the server takes these credentials. Throws where it cannot be asked, or is not who it should be.
bool logsIn(const ssh::Endpoint& head, const Cluster& cluster, Progress& progress);

} // namespace hpcdeck::cluster
