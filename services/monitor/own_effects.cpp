#include "services/monitor/own_effects.h"

#include "services/monitor/subjects.h"

namespace hpcdeck::monitor {
namespace {

bool affectsEverything(const store::PendingOperation& work, const Cluster& cluster)
{
    return work.isAnyOf({Work::Create, Work::Start, Work::Destroy}) ||
           work.nodes.contains(cluster.deployment.spec.head.name);
}

bool causesKind(const store::PendingOperation& work, const QString& kind)
{
    const bool isRenewal = work.work == Work::Rotate;
    if (kind == "controller" || kind == "accounting") {
        return work.work == Work::Stop || (isRenewal && work.credentials.contains("munge"));
    }
    if (kind == "partition-not-up") {
        return isRenewal && work.credentials.contains("munge");
    }
    if (kind == "unreachable") {
        return isRenewal &&
               (work.credentials.contains("host-keys") || work.credentials.contains("admin-key"));
    }
    // The head notes every node as behind until it has reached it.
    return kind == "behind" || (isRenewal && kind.startsWith("overdue"));
}

} // namespace

void holdBackOwnEffects(QList<Finding>& findings, const Cluster& cluster, bool isBusy)
{
    // A failure is that of an earlier operation, which the present one has not taken over yet.
    const bool hasBegun = isBusy && cluster.pending && cluster.pending.failure.isEmpty();
    const store::PendingOperation work = hasBegun ? cluster.pending : store::PendingOperation();
    const bool isDraining = isBusy || cluster.preferences.isDrainedForExpiry;
    const auto isUntouched = [&](const QString& node) {
        return !work.nodes.contains(node) && !cluster.roll.working.contains(node);
    };
    for (const Finding& finding : std::exchange(findings, {})) {
        const bool isOwnDrain = isDraining && finding.message.endsWith("by hpcdeck (drained)");
        if (isOwnDrain || (work && (affectsEverything(work, cluster) || causesKind(work, finding.kind)))) {
            continue;
        }
        if (finding.nodes.isEmpty()) {
            findings << finding;
        } else if (const std::optional<Finding> rest = partOf(finding, isUntouched)) {
            findings << *rest;
        }
    }
}

} // namespace hpcdeck::monitor
