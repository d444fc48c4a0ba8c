#include "services/deploy/converge.h"

#include "services/cloud/images.h"
#include "services/cluster/kind.h"
#include "services/cluster/manifest.h"
#include "services/cluster/status.h"
#include "services/core/record.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/imports.h"
#include "services/deploy/kept_home.h"
#include "services/deploy/leftovers.h"
#include "services/deploy/losses.h"
#include "services/deploy/missing.h"
#include "services/deploy/needs.h"
#include "services/deploy/packages.h"
#include "services/deploy/plan_facts.h"
#include "services/deploy/power.h"
#include "services/deploy/provision.h"
#include "services/deploy/readiness.h"
#include "services/deploy/revision.h"
#include "services/deploy/slurm_members.h"
#include "services/deploy/volume.h"

namespace hpcdeck::deploy {
namespace {

void requireConsentToOrphanRisk(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    QStringList here;
    if (!operation.folder().hasBackend()) {
        here << "its state";
    }
    if (cluster.vault.isEmbedded()) {
        here << "its credentials";
    }
    if (cluster::kindOf(cluster).isBilled(cluster) && !here.isEmpty()) {
        operation.progress.require(
            {.kind = Question::Kind::Consent,
             .title = "Keep " + here.join(" and ") + " only on this machine?",
             .detail = "If this machine is lost, the cluster goes on running and being billed, and nobody "
                       "can renew or destroy it with hpcdeck. A shared backend and Vault in the settings "
                       "avoid that.",
             .consent = "local-state"});
    }
}

class Pipeline {
public:
    Pipeline(Operation& operation, store::PendingOperation what, Review review)
        : m_operation(operation), m_progress(operation.progress), m_cluster(operation.cluster),
          m_before(operation.cluster), m_isNew(!operation.isStored()), m_what(std::move(what)),
          m_review(std::move(review))
    {
    }

    QList<Change> run()
    {
        if (!m_review.planOnly) {
            cluster::requireNotStopped(m_before);
        }
        requireNotOlderThanHead(m_operation);
        requireNeeds(m_operation);
        if (!m_review.planOnly && !m_isNew) {
            agreeWithCloud();
        }
        planAndCheck();
        assess();
        if (m_review.planOnly) {
            for (const QString& warning : m_doubts + m_warnings) {
                m_progress.warn(warning);
            }
            return m_plan.changes;
        }
        ask();
        apply();
        return m_plan.changes;
    }

private:
    void agreeWithCloud()
    {
        importWhatWasBegun(m_operation);
        Leftovers leftovers(m_operation);
        leftovers.correctState();
        m_lostVolume = leftovers.spareVolume();
        if (!leftovers.unlisted().isEmpty()) {
            leftovers.askToDeleteUnlisted();
            leftovers.deleteUnlisted();
        }
        leftovers.requireOthersDeleted();
    }

    void plan()
    {
        QStringList replace = m_what.replace;
        for (const QString& part : local::LocalNodes(m_before).lostParts()) {
            replace << cluster::Manifest(m_before.deployment).localPart(part);
        }
        m_plan = m_operation.plan({.replace = replace});
        m_json = m_operation.tofu()->inspect(m_plan, m_progress);
        learnFromPlan(m_json, m_cluster);
    }

    // The volume that the state has lost, or the kept one. Only a plan tells the address to import it to.
    void takeExistingVolume()
    {
        QString id = m_lostVolume;
        if (const QString& kept = m_cluster.deployment.homeFrom; id.isEmpty() && !kept.isEmpty()) {
            id = keptHomeCalled(kept, m_operation.services, m_progress).volume.id;
        }
        if (!id.isEmpty()) {
            m_import = importVolume(id, m_operation);
            plan();
        }
    }

    void planAndCheck()
    {
        const CloudOrder order = CloudOrder::of(m_cluster);
        if (order.isFromInputs) {
            m_cost = checkCloudOrder(order, m_before.deployment.spec, m_operation);
        }
        plan();
        if (!order.isFromInputs) {
            m_cost = checkCloudOrder(CloudOrder::of(m_cluster), m_before.deployment.spec, m_operation);
        }
        requireQuotaFor(m_json, m_operation);
        const bool isLocal = cluster::isLocal(m_cluster);
        if (!isLocal && makesVolume(m_plan.changes, m_cluster)) {
            takeExistingVolume();
        }
        if (const QString& kept = m_cluster.deployment.homeFrom; !kept.isEmpty()) {
            const QString image =
                isLocal ? local::LocalNodes(m_cluster).system() : m_cluster.deployment.spec.head.image;
            cloud::requireCanFollow(image, imageKeptWith(kept, m_operation.vault()));
        }
        m_cluster.deployment.isMovingHome = m_what.work != Work::Create &&
                                            m_cluster.deployment.spec.hasVolume() &&
                                            !m_before.deployment.isHomeOnVolume();
        requireOwnEntries(m_operation);
        requireVolumeStays(m_plan.changes, m_before, m_cluster);
        requireKnownPackages(m_before, m_operation);
    }

    void assess()
    {
        if (cluster::kindOf(m_before).answersForNodes()) {
            // A cluster that was never ready has nothing to lose.
            if (m_what.work != Work::Create) {
                m_losses = Losses::in(m_plan.changes, m_json["prior_state"], m_before.deployment);
            }
            m_outcome = outcomeOf(m_losses, m_plan.changes, m_before.deployment, m_cluster.deployment);
        } else if (m_what.work != Work::Create) {
            m_losses = Losses::declaredIn(m_plan.changes, m_before);
        }
        if (m_losses.head && m_cluster.deployment.isMovingHome && m_what.replace.isEmpty()) {
            throw Error::input(
                "This is refused: its plan replaces the head before /home has moved to the volume.", {},
                "Nothing has changed. Finish `hpcdeck upgrade " + m_before.name + " --move-home` first.");
        }
        m_warnings = warningsFor(m_losses, m_review.busyNodes, m_operation, m_before);
        m_doubts = doubtsAboutApplying(m_json, m_before);
        const bool hadVolume = m_before.deployment.isHomeOnVolume() && m_what.work != Work::Create;
        if (hadVolume && m_doubts.isEmpty() && makesVolume(m_plan.changes, m_cluster) &&
            !cluster::isLocal(m_cluster)) {
            m_doubts << "Its volume with /home cannot be found.";
        }
        // It holds secrets.
        m_json = {};
    }

    void ask()
    {
        m_awaited = m_isNew ? m_cluster.deployment.spec.allNodes()
                            : nodesAwaitedAfter(m_plan.changes, m_before, m_cluster);
        // The plan may be the cure for a head that is broken, or for work that has failed.
        if (!m_awaited.contains(m_before.deployment.spec.head.name) && m_before.pending.failure.isEmpty()) {
            requireHeadAnswers(m_operation);
        }
        if (m_isNew || !m_plan.changes.isEmpty()) {
            QStringList detail{m_outcome, m_cost, m_review.note};
            detail.removeAll(QString());
            m_progress.require({.title = m_review.title,
                                .detail = detail.join('\n'),
                                .changes = m_plan.changes,
                                .warnings = m_warnings + m_review.warnings});
        }
        if (m_isNew) {
            requireConsentToOrphanRisk(m_operation);
        }
        QStringList newlyElastic = m_cluster.deployment.spec.elasticNodes();
        newlyElastic.removeIf([&](const QString& node) {
            return m_before.deployment.spec.isElastic(node) && !m_losses.nodes.contains(node);
        });
        requireConsentToWipe(newlyElastic, m_operation);
        requireConsentDespite(m_doubts, "If you continue, every resource is created again.", m_operation);
        if (!m_losses.data.isEmpty()) {
            m_progress.require({.kind = Question::Kind::Consent,
                                .title = "Lose data of " + m_before.name + '?',
                                .detail = m_losses.data.join('\n'),
                                .consent = "lose-data",
                                .word = m_before.name});
        }
        if (m_losses.head) {
            m_progress.require({.kind = Question::Kind::Consent,
                                .title = "Replace the head of " + m_before.name + '?',
                                .detail = m_warnings.join('\n'),
                                .consent = "replace-head",
                                .word = m_before.name});
        }
    }

    void apply()
    {
        if (!m_plan.changes.isEmpty()) {
            local::LocalNodes(m_cluster).buildImage(m_progress);
        }
        if (m_isNew) {
            // The review may have taken hours.
            requireOwnEntries(m_operation);
        }
        wakeWhileHeadCan(m_before, m_operation);
        // Without a volume, the queue goes with the head.
        const bool losesQueue = m_losses.head && !m_before.deployment.isHomeOnVolume();
        const QStringList leaving = losesQueue ? QStringList() : m_losses.nodes;
        emptyNodes(leaving, reasonOfRemoval, m_review.busyNodes, m_before, m_operation);
        m_what.nodes = m_losses.nodes + m_awaited;
        m_operation.begin(m_what);
        takeLocalHome();
        startWhatExists();
        if (cluster::kindOf(m_before).answersForNodes()) {
            retireNodes(leaving, m_operation, m_before);
        }
        provision(m_operation, m_plan, m_awaited);
        resumeDeclaredNodes();
    }

    // Another module's Slurm keeps a node that is gone, and our drain keeps jobs off it until it is made
    // again.
    void resumeDeclaredNodes()
    {
        const QStringList made = declaredNodesMadeBy(m_plan.changes, m_cluster);
        if (!made.isEmpty() && !m_cluster.isSettingUp() && m_what.work != Work::Create) {
            endOurDrainsOrWarn(made, m_cluster, m_operation);
        }
    }

    void takeLocalHome()
    {
        const store::Deployment& deployment = m_cluster.deployment;
        if (!deployment.homeFrom.isEmpty() && cluster::isLocal(m_cluster) &&
            !QFileInfo::exists(deployment.nodesFolder + "/home")) {
            local::LocalNodes(m_cluster).takeHome(
                keptHomeCalled(deployment.homeFrom, m_operation.services, m_progress).volume.path);
        }
    }

    void startWhatExists()
    {
        try {
            local::LocalNodes(m_before).start(m_progress);
        } catch (const Error& error) {
            // The plan may replace the very part that does not start.
            if (m_plan.changes.isEmpty() || error.kind() == Error::Kind::Cancelled) {
                throw;
            }
            m_progress.warn(error.cause());
        }
    }

    Operation& m_operation;
    Progress& m_progress;
    Cluster& m_cluster;
    const Cluster m_before;
    const bool m_isNew;
    store::PendingOperation m_what;
    const Review m_review;

    QString m_lostVolume;
    std::unique_ptr<ImportBlocks> m_import;
    tofu::Plan m_plan;
    QJsonObject m_json;
    QString m_cost;
    Losses m_losses;
    QString m_outcome;
    QStringList m_warnings;
    QStringList m_doubts;
    QStringList m_awaited;
};

} // namespace

store::PendingOperation changeOf(const Cluster& cluster, Work work)
{
    if (cluster.pending.isAnyOf({Work::Rotate, Work::Destroy, Work::Stop, Work::Start})) {
        throw cluster::mustRecoverFirst(cluster);
    }
    store::PendingOperation earlier;
    fromJson(cluster.pending.earlier, earlier);
    const store::PendingOperation& left = earlier ? earlier : cluster.pending;
    return {.work = left.work == Work::Create ? Work::Create : work, .replace = left.replace};
}

QList<Change> converge(Operation& operation, const store::PendingOperation& what, const Review& review)
{
    return Pipeline(operation, what, review).run();
}

} // namespace hpcdeck::deploy
