#pragma once

#include "models/actions/start_task.h"
#include "services/slurm/actions/action.h"

namespace hpcdeck::actions {

// The tasks that work on a running cluster. Each says what it will do to whom before it does it.

// These start with a form.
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
