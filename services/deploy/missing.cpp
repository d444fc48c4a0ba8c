#include "services/deploy/missing.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/node_resources.h"

namespace hpcdeck::deploy {
namespace {

// Between a finished create and the start of a destroy, all that the record lists should exist.
bool shouldExist(const Cluster& cluster)
{
    return cluster.pending.work != Work::Create && cluster.pending.work != Work::Destroy;
}

QString emptyStateDoubt(const Cluster& cluster)
{
    return "Its state is missing or empty, though it had " +
           counted(cluster.deployment.resources.size(), "resource") + ". Older copies may be in " +
           cluster.deployment.folder + "/backups.";
}

} // namespace

QStringList doubtsAboutDestroying(const Operation& operation, const std::optional<tofu::Plan>& plan)
{
    const Cluster& cluster = operation.cluster;
    const DeploymentFolder folder = operation.folder();
    QStringList doubts;
    if (!folder.exists()) {
        doubts << "Its folder, " + cluster.deployment.folder + ", is missing.";
    } else if (plan && plan->changes.isEmpty() && !cluster::isLocal(cluster)) {
        const StateFiles state = folder.state();
        const bool lostItsFile = state.hasBackups() && !state.hasLocalState() && !folder.hasBackend();
        if (!cluster.deployment.resources.isEmpty() && (shouldExist(cluster) || lostItsFile)) {
            doubts << emptyStateDoubt(cluster);
        }
    }
    if (shouldExist(cluster)) {
        doubts << local::LocalNodes(cluster).orphanWarning();
    }
    doubts.removeAll(QString());
    return doubts;
}

QStringList doubtsAboutApplying(const QJsonObject& plan, const Cluster& cluster)
{
    const bool stateIsEmpty = resourcesInState(plan["prior_state"]).isEmpty();
    if (shouldExist(cluster) && stateIsEmpty && !cluster.deployment.resources.isEmpty()) {
        return {emptyStateDoubt(cluster)};
    }
    return {};
}

void requireConsentDespite(const QStringList& doubts, const QString& outcome, const Operation& operation)
{
    if (doubts.isEmpty()) {
        return;
    }
    const QString& name = operation.cluster.name;
    const QStringList detail =
        doubts + QStringList{"If it was moved or lost, stop here and put it back.", outcome};
    operation.progress.require(
        {.kind = Question::Kind::Consent,
         .title = "Go on, though " + name + " may be running where hpcdeck cannot see it?",
         .detail = detail.join('\n'),
         .consent = "forget-missing",
         .word = name,
         .verb = "Go on"});
}

} // namespace hpcdeck::deploy
