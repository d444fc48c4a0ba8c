#pragma once

#include "services/slurm/actions/impact.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

// An action, fitted to the cluster as it is now, and what it would do there.
struct Proposal {
    slurm::Action action;
    slurm::Impact impact;
    qint64 undoes = 0;                        // The journal's entry, where it is an undo.
    QStringList leftAlone;                    // By an undo, as someone has changed them since.
    std::optional<slurm::Action> overwriting; // The same without keeping older reasons, where that differs.
};

struct ActionRequest {
    const slurm::ActionSet* set = nullptr;
    QString verb;
    QStringList targets;
    slurm::ActionValues values;
};

// Throws where the cluster's actions are turned off.
void requireActions(const Cluster& cluster);
// Throws for that too, and where a target or a value is wrong. It asks no server. Where nobody will read the
// review, an ambiguous value is wrong too.
void requireSound(const ActionRequest& request, const Cluster& cluster, bool isUnattended);
Proposal propose(const ActionRequest& request, slurm::Slurm& slurm, Progress& progress);
// Of that entry of the journal, or with 0 of the cluster's last action that has not been undone.
Proposal proposeUndo(const Cluster& cluster, qint64 entry, slurm::Slurm& slurm, Services& with,
                     Progress& progress);

// As this cluster's settings have them run.
QList<QStringList> commandsFor(QList<QStringList> commands, const Cluster& cluster);
// The first, and how many follow.
QString shownCommands(const QList<QStringList>& commands);
// The question that says what it will do to whom, and shows the exact command.
Question reviewOf(const Proposal& proposal, const Cluster& cluster);
// Asks it, and throws unless the operator agrees. They may choose to overwrite older reasons.
void review(Proposal& proposal, const Cluster& cluster, Progress& progress);
// Runs and journals it. It throws only where nothing was sent, or what became of it is not known.
slurm::Report act(const Proposal& proposal, const Cluster& cluster, slurm::Slurm& slurm, Services& with,
                  Progress& progress);

} // namespace hpcdeck::workflows
