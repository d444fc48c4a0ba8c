#include "models/fleet/summary.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/cost.h"
#include "services/monitor/outbox.h"
#include "services/slurm/health.h"

namespace hpcdeck::fleet {

using cluster::Status;
using tables::Cell;
using tables::Tone;

qsizetype Summary::problems() const
{
    return std::count_if(findings.begin(), findings.end(),
                         [](const Finding& finding) { return finding.isProblem(); });
}

bool Summary::isHealthy() const
{
    return status == Status::Ready && !needsAnswer && problems() == 0 && (usage || isSeenInKubernetes);
}

Cell Summary::statusCell() const
{
    if (isResting()) {
        return Cell::state(nameOf(status), Tone::Muted);
    }
    if (status == Status::Ready && cluster.isSettingUp()) {
        return Cell::state("setting up", Tone::Busy);
    }
    switch (status) {
    case Status::Ready: return Cell::state(nameOf(status), Tone::Good);
    case Status::Busy: return Cell::state(nameOf(status), Tone::Busy);
    default: return Cell::state(nameOf(status), Tone::Bad);
    }
}

Cell Summary::health() const
{
    if (isHealthy()) {
        return Cell::state("healthy", Tone::Good);
    }
    if (status == Status::Busy && problems() > 0) {
        return Cell::state("busy, " + counted(problems(), "problem"),
                           tables::toneOf(findings.first().severity));
    }
    if (status != Status::Ready) {
        return statusCell();
    }
    if (needsAnswer) {
        return Cell::state("needs an answer", Tone::Warning);
    }
    if (problems() > 0) {
        return Cell::state(counted(problems(), "problem"), tables::toneOf(findings.first().severity));
    }
    if (cluster.isSettingUp()) {
        return statusCell();
    }
    if (!can(cluster::Ability::Watch) && !can(cluster::Ability::ListComponents)) {
        return Cell::state("deployed", Tone::Good);
    }
    return Cell::state("connecting", Tone::Muted);
}

void Summary::takeLastHealth(std::optional<store::Health> seen)
{
    if (status == Status::Stopped) {
        return;
    }
    QList<Finding> known = cluster::standingFindings(cluster, status) + findings;
    // No acknowledgement makes unfinished work healthy.
    monitor::applyAcknowledgements(known, cluster.pending ? Cluster() : cluster);
    store::Health health = store::Health::of(known);
    if (health.problems == 0) {
        const bool isOutdated = cluster.pending && seen && seen->problems == 0;
        lastHealth = isOutdated ? std::nullopt : std::move(seen);
        return;
    }
    if (seen) {
        const qsizetype problems = health.problems + seen->problems;
        health = seen->worst > health.worst ? *seen : health;
        health.problems = problems;
    }
    lastHealth = health;
}

QJsonObject Summary::json() const
{
    return {{"name", cluster.name},
            {"provider", cluster.provider},
            {"status", cluster::nameOf(status)},
            {"setting_up", cluster.isSettingUp()},
            {"stopped_on_purpose", cluster.deployment.stopped},
            {"credentials_ref", orNull(cluster.credentialsRef)},
            {"renewed", orNull(cluster.renewed)},
            {"renewal_due", orNull(cluster.renewalDue())}};
}

QList<Summary> storedSummaries(const store::Store& store)
{
    const QList<Finding> undelivered = monitor::findingsOnDelivery(store);
    QList<Summary> stored;
    for (const Cluster& read : store.clusters()) {
        const auto [cluster, status] = cluster::withStatus(read, store);
        stored << Summary{cluster, status, undelivered};
    }
    return stored;
}

QString costOf(const QList<Summary>& clusters)
{
    QList<cloud::Price> prices;
    for (const Summary& summary : clusters) {
        prices << monitor::lastKnownPrice(summary.cluster).value_or(cloud::Price());
    }
    const bool isLeast = std::ranges::any_of(
        clusters, [](const Summary& one) { return one.cluster.deployment.spec.isElastic(); });
    QStringList totals;
    for (const cloud::Price& total : monitor::totalsOf(prices)) {
        totals << (isLeast ? "from " : "about ") + deploy::moneyText(total.perMonth(), total.currency) +
                      " a month";
    }
    return totals.join(" and ");
}

QList<Finding> problemsOf(const QList<Summary>& clusters)
{
    QList<Finding> problems;
    for (const Summary& summary : clusters) {
        for (Finding finding : summary.findings) {
            if (finding.isProblem()) {
                finding.cluster = summary.cluster.name;
                problems << finding;
            }
        }
    }
    slurm::sortByUrgency(problems);
    return problems;
}

} // namespace hpcdeck::fleet
