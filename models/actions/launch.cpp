#include "models/actions/launch.h"

#include "services/core/text.h"

namespace hpcdeck::actions {

QString deploymentClaim(const QString& cluster)
{
    return "deployment of " + cluster;
}

tasks::Task* launch(fleet::Fleet& fleet, const QString& subject, const QString& title,
                    const QStringList& claims, const Workflow& workflow)
{
    const auto work = [&services = fleet.services(), workflow](Progress& progress) {
        return workflow(services, progress);
    };
    return fleet.tasks().add({subject, title, claims, work});
}

tasks::Task* operate(fleet::Fleet& fleet, const QString& cluster, const QString& title,
                     const Workflow& workflow)
{
    return launch(fleet, cluster, title, {deploymentClaim(cluster)}, workflow);
}

Result report(const QList<Finding>& findings, const QString& allClear)
{
    return {findings.isEmpty() ? allClear : "The check has " + counted(findings.size(), "finding") + '.',
            findings};
}

} // namespace hpcdeck::actions
