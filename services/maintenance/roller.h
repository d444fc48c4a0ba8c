#pragma once

#include "services/maintenance/kept_awake.h"
#include "services/maintenance/node_turn.h"

namespace hpcdeck::maintenance {

// Carries out a cluster's stored roll. Whoever makes it holds the roll's lock.
class Roller {
public:
    Roller(Cluster cluster, NodeShells& shells, Services& services, Progress& progress);

    // Until it is over, paused, or has had too many failures. Returns it as it then is.
    store::Roll run();
    // Ends the turn of each node that is out for it.
    void giveUp();

private:
    bool takeStep();
    bool isStopping() const;
    void takeNextNodes(const slurm::Snapshot& now);
    QStringList advanceNodes(const slurm::Snapshot& now);
    void runCommand(QStringList nodes);
    void giveBackDraining();
    void endTurn(const QString& node, const NodeTurn& turn);
    NodeTurn turnOf(const QString& node) const;
    void save(const QString& node, const NodeTurn& turn);
    void save();
    void report(const slurm::Snapshot& now);
    slurm::SharedSnapshot look();

    Cluster m_cluster;
    store::Roll& m_roll;
    NodeShells& m_shells;
    Services& m_services;
    Progress& m_progress;
    Progress m_unhurried; // A step is seen to its end.
    NodeSteps m_steps;
    KeptAwake m_awake;
    QStringList m_waiting;
    QStringList m_done;
    int m_failures = 0;
    bool m_hasMoved = false;
    QString m_reported;
};

// Exists while a roll is asked to pause.
QString pauseFileOf(const QString& cluster);

} // namespace hpcdeck::maintenance
