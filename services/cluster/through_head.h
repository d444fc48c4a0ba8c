#pragma once

#include "services/cluster/login.h"
#include "services/ssh/relay.h"

#include <QtConcurrent>

namespace hpcdeck::cluster {

// Logins on the compute nodes, with the admin's key and through one connection to the head. Any thread may
// use it.
class ThroughHead {
public:
    // Throws where Vault has no admin's key for the cluster.
    ThroughHead(const Cluster& cluster, Services& with, Progress& progress);

    const ssh::Endpoint& head() const { return m_head; }
    ssh::Endpoint endpointOf(const QString& node) const { return nodeBehind(m_head, m_cluster, node); }
    // On a node, or on the head where that is named.
    std::unique_ptr<ssh::Connection> connect(const QString& node);
    std::unique_ptr<ssh::Connection> connect(const ssh::Endpoint& endpoint);
    Output run(const QString& node, const QByteArray& script);

    // The results of `work` for each node, in their order. Several are at work at once.
    template <typename Work>
    auto map(const QStringList& nodes, const Work& work, int atOnce = 16) const
    {
        QThreadPool pool;
        pool.setMaxThreadCount(atOnce);
        auto results = QtConcurrent::blockingMapped<QList<decltype(work(QString()))>>(&pool, nodes, work);
        m_progress.throwIfCancelled();
        return results;
    }

private:
    Cluster m_cluster;
    const Progress& m_progress;
    ssh::Keyring m_keyring;
    ssh::Endpoint m_head;
    std::shared_ptr<ssh::Relay> m_relay;
};

// As findings and `run` call it, also where the deployment gives it no name.
QString nameOfHead(const Cluster& cluster);

} // namespace hpcdeck::cluster
