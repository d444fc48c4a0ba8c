#pragma once

#include "services/slurm/actions/impact.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

struct ActionRequest {
    const slurm::ActionSet* set = nullptr;
    QString verb;
    QStringList targets;
    slurm::ActionValues values;
    bool isUnattended = false; // Nobody reads its review.
};

// An action, fitted to the cluster as it is now, and what it would do there.
struct Proposal {
    slurm::Action action;
    slurm::Impact impact;
    qint64 undoes = 0;     // The journal's entry, where it is an undo.
    QStringList leftAlone; // By an undo, as someone has changed them since.
    ActionRequest request; // Unless it is an undo.
    slurm::SharedSnapshot seen;
};

// Throws where the cluster's actions are turned off.
void requireActions(const Cluster& cluster);
// Throws for that too, and where a target or a value is wrong. It asks no server.
void requireSound(const ActionRequest& request, const Cluster& cluster);
Proposal propose(const ActionRequest& request, slurm::Slurm& slurm, Progress& progress);
// Of that entry of the journal, or with 0 of the cluster's last action that has not been undone.
Proposal proposeUndo(const Cluster& cluster, qint64 entry, slurm::Slurm& slurm, Services& services,
                     Progress& progress);

// As this cluster's settings have them run.
QList<QStringList> commandsFor(QList<QStringList> commands, const Cluster& cluster);
// The first, and how many follow.
QString shownCommands(const QList<QStringList>& commands);
// The question that says what it will do to whom, and shows the exact command.
Question reviewOf(const Proposal& proposal, const Cluster& cluster);
// Lends a connection for some work. A console does not spare its own for as long as a review takes.
using Borrow = std::function<void(const std::function<void(slurm::Slurm&)>& work)>;
// Asks that question, and then runs and journals the action. It throws only where nothing was sent, or what
// became of it is not known.
slurm::Report reviewAndAct(Proposal proposal, const Cluster& cluster, const Borrow& borrow,
                           Services& services, Progress& progress);

} // namespace hpcdeck::workflows
