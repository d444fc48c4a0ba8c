#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// What an action overwrote: for each target the fields that it changed, as they were before it and after.
QJsonObject overwrittenBy(const Action& action, const QList<Outcome>& outcomes);

struct Undoing {
    Action action;       // With no command where nothing can be restored.
    QStringList changed; // Those that someone has changed since, and that are left as they are.
};

// Reads how those things are now. Throws where the action was one that cannot be undone.
Undoing undoingOf(const QJsonObject& overwritten, Slurm& slurm);

} // namespace hpcdeck::slurm
