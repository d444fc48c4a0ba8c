#include "services/deploy/converge.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/record.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/cloud_survey.h"
#include "services/deploy/leftovers.h"
#include "services/deploy/losses.h"
#include "services/deploy/missing.h"
#include "services/deploy/plan_facts.h"
#include "services/deploy/provision.h"
#include "services/deploy/readiness.h"
#include "services/deploy/revision.h"
#include "services/deploy/slurm_members.h"

namespace hpcdeck::deploy {
namespace {

struct AssessedPlan {
    tofu::Plan plan;
    Losses losses;
    QString outcome;
    QStringList warnings;
    QStringList doubts;
};

AssessedPlan planAndAssess(Operation& operation, const store::PendingOperation& what,
                           const QString& busyNodes)
{
    const Cluster before = operation.cluster;
    const QStringList replace = what.replace + cluster::providerOf(before).lostResources(before);
    AssessedPlan assessed{operation.plan({.replace = replace})};
    const QJsonObject json = operation.tofu().inspect(assessed.plan, operation.progress);
    learnFromPlan(json, operation.cluster);
    requireOwnEntries(operation);

    // A cluster that was never ready has nothing to lose.
    if (what.operation != "create" && cluster::kindOf(before).answersForNodes()) {
        assessed.losses = Losses::in(assessed.plan.changes, json["prior_state"], before.deployment);
    }
    if (cluster::kindOf(before).answersForNodes()) {
        assessed.outcome = outcomeOf(assessed.losses, assessed.plan.changes, before.deployment,
                                     operation.cluster.deployment);
    }
    assessed.warnings = warningsFor(assessed.losses, busyNodes, operation, before);
    assessed.doubts = doubtsAboutApplying(json, before);
    return assessed;
}

void agreeWithCloud(Operation& operation)
{
    const std::optional<CloudSurvey> survey = CloudSurvey::take(operation);
    if (!survey) {
        return;
    }
    survey->supersedeRecord();
    survey->correctState();
    if (!survey->unlisted().isEmpty()) {
        survey->askToDeleteUnlisted();
        survey->deleteUnlisted();
    }
}

void startWhatExists(const Cluster& before, const tofu::Plan& plan, Progress& progress)
{
    try {
        cluster::providerOf(before).start(before, progress);
    } catch (const Error& error) {
        // The plan may replace the very part that does not start.
        if (plan.changes.isEmpty() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
        progress.warn(error.cause());
    }
}

} // namespace

store::PendingOperation changeOf(const Cluster& cluster, const QString& operation)
{
    const QString unfinished = cluster.pending.operation;
    if (QStringList{"rotate", "destroy", "stop", "start"}.contains(unfinished)) {
        throw Error(cluster.name + " has an unfinished " + cluster.pending.title() + '.', {},
                    "Run `hpcdeck recover " + cluster.name + "` first.");
    }
    store::PendingOperation earlier;
    fromJson(cluster.pending.earlier, earlier);
    const store::PendingOperation& left = earlier ? earlier : cluster.pending;
    return {.operation = left.operation == "create" ? "create" : operation, .replace = left.replace};
}

QList<Change> converge(Operation& operation, const store::PendingOperation& what, const Review& review)
{
    Progress& progress = operation.progress;
    const Cluster before = operation.cluster;
    cluster::requireNotStopped(before);
    requireNotOlderThanHead(operation);
    findLeftovers(operation);
    agreeWithCloud(operation);
    requireLeftoversDeleted(operation);
    const QString cost = checkCloudOrder(operation);
    const auto [plan, losses, outcome, warnings, doubts] = planAndAssess(operation, what, review.busyNodes);
    const QStringList awaited = nodesAwaitedAfter(plan.changes, before, operation.cluster);
    // The plan may be the cure for a head that is broken, or for work that has failed.
    if (!awaited.contains(before.deployment.head) && before.pending.failure.isEmpty()) {
        requireHeadAnswers(operation);
    }

    if (!plan.changes.isEmpty()) {
        QStringList detail{outcome, cost, review.note};
        detail.removeAll(QString());
        progress.require({.title = review.title,
                          .detail = detail.join('\n'),
                          .changes = plan.changes,
                          .warnings = warnings + review.warnings});
    }
    requireConsentDespite(doubts, "Going on makes everything again.", operation);
    if (losses.head) {
        progress.require({.kind = Question::Kind::Consent,
                          .title = "Replace the head of " + before.name + '?',
                          .detail = warnings.join('\n'),
                          .consent = "replace-head",
                          .word = before.name});
    }

    const QStringList leaving = losses.head ? QStringList() : losses.nodes;
    emptyNodes(leaving, reasonOfRemoval, review.busyNodes, before, operation);
    store::PendingOperation pending = what;
    pending.nodes = losses.nodes + awaited;
    operation.begin(pending);
    startWhatExists(before, plan, progress);
    retireNodes(leaving, operation, before);
    provision(operation, plan, awaited);
    return plan.changes;
}

QList<Change> previewConvergence(Operation& operation, const store::PendingOperation& what)
{
    requireNotOlderThanHead(operation);
    checkCloudOrder(operation);
    const AssessedPlan assessed = planAndAssess(operation, what, {});
    for (const QString& warning : assessed.doubts + assessed.warnings) {
        operation.progress.warn(warning);
    }
    return assessed.plan.changes;
}

} // namespace hpcdeck::deploy
