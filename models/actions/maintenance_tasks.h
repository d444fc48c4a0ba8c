#pragma once

#include "models/actions/start_task.h"
#include "services/slurm/actions/action.h"

namespace hpcdeck::actions {

// The tasks that work on a running cluster. Each says what it will do to whom before it does it.

// Older reasons are kept, unless the operator chooses otherwise in the review.
tasks::Task* act(fleet::Fleet& fleet, const QString& name, const slurm::ActionSet& set,
                 const slurm::ActionSpec& spec, const QStringList& targets,
                 const slurm::ActionValues& values);
// Of that entry of the journal, or with 0 of the last action.
tasks::Task* undo(fleet::Fleet& fleet, const QString& name, qint64 entry);

// These ask for what they lack.
tasks::Task* runOnNodes(fleet::Fleet& fleet, const QString& name, const QStringList& nodes);
tasks::Task* copyFiles(fleet::Fleet& fleet, const QString& name, const QStringList& nodes);
// With no service it asks for slurmd or munge.
tasks::Task* restart(fleet::Fleet& fleet, const QString& name, const QString& service,
                     const QStringList& nodes);
tasks::Task* roll(fleet::Fleet& fleet, const QString& name, const QStringList& nodes);
tasks::Task* resumeRoll(fleet::Fleet& fleet, const QString& name);
tasks::Task* pauseRoll(fleet::Fleet& fleet, const QString& name);
tasks::Task* abortRoll(fleet::Fleet& fleet, const QString& name);

} // namespace hpcdeck::actions
