#include "services/workflows/recover.h"

#include "services/workflows/change.h"
#include "services/workflows/destroy.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/rotate.h"
#include "services/workflows/status.h"
#include "services/workflows/strays.h"

namespace hpcdeck {

void recover(const QString& name, Services& with, Progress& progress)
{
    Operation::run({.cluster = name, .operation = "recover"}, with, progress, [&](Operation& operation) {
        const Cluster& cluster = operation.cluster;
        const Unfinished left = cluster.unfinished;
        if (left.operation == "destroy") {
            tearDown(operation);
            return;
        }
        if (left.operation == "rotate") {
            // Nobody knows which of its steps were done, and a whole new renewal is right after any of them.
            LocalNodes(cluster).start(progress);
            renewPassword(operation, {name});
            return;
        }

        const bool neverApplied = left.operation == "create" && cluster.deployment.encrypted && cluster.access.host.isEmpty() &&
                                  !operation.vault().metadata(passphraseRef(cluster.deployment));
        if (neverApplied) {
            operation.drawPassphrase();
        }
        if (!cluster.deployment.nodesFolder.isEmpty()) {
            LocalNodes::requirePrerequisites();
            LocalNodes::buildImage(progress);
        }
        operation.initialise();
        converge(operation, {.operation = left ? left.operation : "recovery", .replace = left.replace}, "Recover " + name + '?');
    });
}

QList<Finding> drift(const QString& name, Services& with, Progress& progress)
{
    QList<Finding> findings;
    Operation::look(name, with, progress, [&](Operation& operation) {
        const Cluster& cluster = operation.cluster;
        const QString recover = "`hpcdeck recover " + name + '`';
        if (cluster.unfinished) {
            findings << standingFindings(cluster, cluster.unfinished.failure.isEmpty() ? Status::Interrupted : Status::Failed).first();
        }
        findStrays(operation);
        for (const QString& stray : describeStrays(cluster)) {
            findings << Finding{
                Severity::Critical, stray.section(' ', 0, 0), "A killed run began it, and the state lacks it", stray, {}, "stray"};
        }

        const LocalNodes local(cluster);
        for (const QString& node : local.stoppedNodes()) {
            findings << Finding{Severity::Critical, node, node + " is not running", recover + " starts it again.", {}, "stopped"};
        }
        if (local.isStopped() && local.stoppedNodes().isEmpty()) {
            findings << Finding{Severity::Critical, name, "The SSH port is not open", recover + " opens it again.", {}, "stopped"};
        }
        for (const Change& change : operation.plan().changes) {
            findings << Finding{Severity::Warning,
                                change.address,
                                "A plan would " + change.verb() + ": " + change.title,
                                recover + " shows that plan, and applies it if you agree.",
                                {},
                                "differs"};
        }
    });
    return findings;
}

} // namespace hpcdeck
