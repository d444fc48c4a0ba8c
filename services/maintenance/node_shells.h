#pragma once

#include "services/cluster/through_head.h"

namespace hpcdeck::maintenance {

// What one node made of a command.
struct NodeAnswer {
    QString node;
    std::optional<int> exitCode; // None where it was not reached, and the output then says why.
    QByteArray output;           // With its errors, as the node wrote it.
    bool timedOut = false;
    bool isCut = false;

    bool ok() const { return exitCode == 0; }
    // The output, with \xFE for a byte that is no UTF-8. It still has to be made printable.
    QString text() const;
    // "exit code 1: No such file".
    QString failure() const;
};

struct RunLimits {
    static constexpr qsizetype mostOutput = 1 << 16;

    int fanOut = 32;
    std::chrono::seconds time{60};
    bool streams = false; // The progress gets each node's lines as they come.
};

// Commands on a cluster's nodes. With the admin's key hpcdeck logs in on each, through the head. Elsewhere
// the head's own ssh does, as sites let a login host into their nodes in ways of their own.
class NodeShells {
public:
    // It connects when it is first used, and again where the connection is lost.
    NodeShells(Cluster cluster, Services& services, Progress& progress);

    slurm::Slurm& slurm();
    bool isConnected() { return m_slurm && m_slurm->connection().isAlive(); }

    // The answers come in the order of the nodes. A node that hangs or floods holds up no other.
    QList<NodeAnswer> run(const QStringList& nodes, const QString& command, const RunLimits& limits);

    // A script at work on one node, which reads from its channel and writes to it.
    struct Stream {
        std::unique_ptr<ssh::Connection> own;
        ssh::Connection* connection = nullptr;
        std::unique_ptr<ssh::Channel> channel;
    };
    Stream start(const QString& node, const QString& script);
    bool isHead(const QString& node) const;

private:
    QList<NodeAnswer> runWithAdminKey(const QStringList& nodes, const QString& script,
                                      const RunLimits& limits);
    QList<NodeAnswer> runFromHead(const QStringList& nodes, const QString& script, const RunLimits& limits);
    ssh::Endpoint endpointOf(const QString& node, const cluster::ThroughHead& through) const;
    void learnAddresses(QStringList nodes);

    Cluster m_cluster;
    Services& m_services;
    Progress& m_progress;
    ssh::Keyring m_keyring;
    std::optional<slurm::Slurm> m_slurm;
    QHash<QString, QString> m_addresses; // Slurm's NodeAddr.
};

// The names in a host list that the operator gave. Throws for one that ssh would take for an option.
QStringList nodesIn(const QString& hostList);

} // namespace hpcdeck::maintenance
