#pragma once

#include "models/fleet/fleet.h"

namespace hpcdeck::actions {

// How the tasks of this folder are put on the fleet's queue.

using Result = tasks::Task::Result;
using Workflow = std::function<Result(Services&, Progress&)>;

// OpenTofu's lock on the deployment.
QString deploymentClaim(const QString& cluster);
tasks::Task* launch(fleet::Fleet& fleet, const QString& subject, const QString& title,
                    const QStringList& claims, const Workflow& workflow);
// For one that needs the cluster's deployment to itself.
tasks::Task* operate(fleet::Fleet& fleet, const QString& cluster, const QString& title,
                     const Workflow& workflow);
// One that starts with a form. Its work may be run again, after the operator has corrected that.
using FormWorkflow = std::function<Result(const Answer& filled, Services&, Progress&)>;
tasks::Task* launchForm(fleet::Fleet& fleet, const QString& subject, const QStringList& claims, Question form,
                        const FormWorkflow& workflow);
// The same for a form that takes a server's answer to make.
tasks::Task* launchForm(fleet::Fleet& fleet, const QString& subject, const QString& title,
                        const QStringList& claims, const std::function<Form(Progress&)>& makeForm,
                        const FormWorkflow& workflow);
// A path as it is typed in a form: from the home folder, unless it is absolute.
QString typedPath(const QString& text);

// The result of a check.
Result report(const QList<Finding>& findings, const QString& allClear);

} // namespace hpcdeck::actions
