#pragma once

#include "services/maintenance/node_shells.h"

namespace hpcdeck::maintenance {

// One node's turn in a roll, as it is stored.
struct NodeTurn {
    QString phase = "draining"; // Then command, rebooting, checking and returning.
    QDateTime began;
    QDateTime phaseBegan;
    QString ownReason; // Why someone had drained it before. It is drained for that again at the end.
    QString bootedAt;  // Before the reboot, as Slurm wrote it.
    bool isRebootOrdered = false;
    QString checkJob;
    QString failure;

    void fields(auto& field)
    {
        field("phase", phase);
        field("began", began);
        field("phase_began", phaseBegan);
        field("own_reason", ownReason);
        field("booted_at", bootedAt);
        field("reboot_ordered", isRebootOrdered);
        field("check_job", checkJob);
        field("failure", failure);
    }
};

// Takes nodes through their turns. Each step looks at how the node is, and so can be repeated after a kill.
class NodeSteps {
public:
    NodeSteps(const Cluster& cluster, NodeShells& shells, Progress& progress)
        : m_cluster(cluster), m_roll(cluster.roll), m_shells(shells), m_progress(progress)
    {
    }

    // Does what can be done for the node now, but for running the operator's commands on it. Returns whether
    // its turn is over.
    bool advance(const QString& name, NodeTurn& turn, const slurm::Snapshot& now);
    // The operator's command that the node waits for, if any.
    QString commandFor(const NodeTurn& turn) const;
    void takeAnswer(const NodeAnswer& answer, NodeTurn& turn) const;
    // Ends the turn of a node that is only draining, or has to be left: it is as it was, or drained with the
    // failure.
    void giveBack(const slurm::Node& node, const NodeTurn& turn, const slurm::Snapshot& now);

private:
    void drain(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    void reboot(const slurm::Node& node, NodeTurn& turn);
    void checkByJob(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    QString submitCheck(const slurm::Node& node, const slurm::Snapshot& now);
    void enterNextPhase(NodeTurn& turn) const;
    void perform(const QList<QStringList>& commands);

    const Cluster& m_cluster;
    const store::Roll& m_roll;
    NodeShells& m_shells;
    Progress& m_progress;
};

} // namespace hpcdeck::maintenance
