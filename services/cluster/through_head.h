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
    ThroughHead(const Cluster& cluster, Services& services, Progress& progress);

    const ssh::Endpoint& head() const { return m_head; }
    ssh::Endpoint endpointOf(const QString& node) const { return nodeBehind(m_head, m_cluster, node); }
    // On a node, or on the head where that is named.
    std::unique_ptr<ssh::Connection> connect(const QString& node);
    std::unique_ptr<ssh::Connection> connect(const ssh::Endpoint& endpoint);
    Output run(const QString& node, const QByteArray& script);
    // The elastic nodes that take no login now: they are off, or have not caught up since their boot.
    QStringList sleepingNodes();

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

// For the head's own ssh: a shell function, `route_to NAME ADDRESS`, that prints the option which leads to a
// node's address in Slurm. It prints none where the name leads there too, or where only the name gets in.
// It is one line, as tcsh takes no line break in quotes.
constexpr auto routeFunction =
    R"sh(gets_in() { ssh -n -T -x -o BatchMode=yes -o ConnectTimeout=5 "$@" true >/dev/null 2>&1; }; )sh"
    R"sh(route_to() { [ -n "$2" ] && [ "$2" != "$1" ] || return 0; )sh"
    R"sh(if getent ahosts "$1" | cut -d " " -f 1 | grep -qxF "$2"; then return 0; fi; )sh"
    R"sh(if gets_in -o HostName="$2" "$1" || ! gets_in "$1"; then echo "-oHostName=$2"; fi; }; )sh";

// As findings and `run` call it, also where the deployment gives it no name.
QString nameOfHead(const Cluster& cluster);

} // namespace hpcdeck::cluster
