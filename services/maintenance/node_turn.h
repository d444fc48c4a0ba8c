#pragma once

#include "services/maintenance/node_shells.h"
#include "services/slurm/actions/node_states.h"

namespace hpcdeck::maintenance {

// One node's turn in a roll, as it is stored.
struct NodeTurn {
    QString phase = "draining"; // Then command, rebooting, checking and returning.
    QDateTime began;
    QDateTime phaseBegan;  // Invalid while the node is drained and awaited once more.
    QString othersReason;  // Why someone else has the node out of service. The roll leaves it so.
    QDateTime rebootsFrom; // By the cluster's clock. A boot from then on is the one that was asked for.
    bool isRebootOrdered = false;
    QString checkJob;
    bool isUnchecked = false; // It could run no job, for someone else's drain.
    QString failure;

    void fail(const QString& cause);
    void fields(auto& field)
    {
        field("phase", phase);
        field("began", began);
        field("phase_began", phaseBegan);
        field("own_reason", othersReason);
        field("reboots_from", rebootsFrom);
        field("reboot_ordered", isRebootOrdered);
        field("check_job", checkJob);
        field("unchecked", isUnchecked);
        field("failure", failure);
    }
};

// The turn of a node that the roll has not touched yet.
NodeTurn newTurn(const slurm::Node& node);

// Takes nodes through their turns. Each step looks at how the node is, and so can be repeated after a kill.
// It writes to a node only while that is still as it was seen.
class NodeSteps {
public:
    NodeSteps(const Cluster& cluster, NodeShells& shells, Progress& progress)
        : m_cluster(cluster), m_roll(cluster.roll), m_shells(shells), m_progress(progress)
    {
    }

    enum class Next { Wait, RunCommand, End };

    // Does what can be done for the node now, but for running the operator's commands on it.
    Next advance(const QString& name, NodeTurn& turn, const slurm::Snapshot& now);
    // The operator's command that the node waits for, if any.
    QString commandFor(const NodeTurn& turn) const;
    void takeAnswer(const NodeAnswer& answer, NodeTurn& turn) const;
    // Ends the turn of a node that is only draining. False where that takes another look.
    bool undrain(const QString& name, const NodeTurn& turn, const slurm::Snapshot& now);

private:
    bool hold(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    void reboot(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    void orderReboot(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    bool giveBack(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    void failIfLate(const slurm::Node& node, NodeTurn& turn) const;
    void checkByJob(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now);
    QString submitCheck(const slurm::Node& node, const slurm::Snapshot& now);
    void enterNextPhase(NodeTurn& turn) const;
    void perform(const QList<QStringList>& commands);
    // False where the node has changed since `now`, and nothing was sent.
    bool change(const slurm::Node& node, const slurm::ServiceSteps& steps, const slurm::Snapshot& now);

    const Cluster& m_cluster;
    const store::Roll& m_roll;
    NodeShells& m_shells;
    Progress& m_progress;
};

} // namespace hpcdeck::maintenance
