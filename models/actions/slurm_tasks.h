#pragma once

#include "models/fleet/fleet.h"
#include "services/slurm/actions/action.h"
#include "services/workflows/act.h"

namespace hpcdeck::actions {

// Slurm's actions as tasks. Each says what it will do to whom before it does it.

// It starts with a form where the action takes more than `reason`, which fills its first input. Older reasons
// are kept, unless the operator chooses otherwise in the review.
tasks::Task* act(fleet::Fleet& fleet, const QString& name, const slurm::ActionSet& set,
                 const slurm::ActionSpec& spec, const QStringList& targets, const QString& reason = {});
// Of that entry of the journal, or with 0 of the last action.
tasks::Task* undo(fleet::Fleet& fleet, const QString& name, qint64 entry);

// For a form that is not the action's own.
tasks::Task* actFromForm(fleet::Fleet& fleet, const QString& name, const Question& form,
                         const std::function<workflows::ActionRequest(const FormValues&)>& requestIn);
// An action on accounts or QOS. Slurm is asked first, for its targets and for what its form starts from.
tasks::Task* actOnFound(fleet::Fleet& fleet, const QString& name, const QString& title,
                        const workflows::ActionRequest& request,
                        const std::function<QStringList(const slurm::Snapshot&)>& findTargets);

} // namespace hpcdeck::actions
