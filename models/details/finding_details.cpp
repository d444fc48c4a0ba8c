#include "models/details/finding_details.h"

#include "services/monitor/subjects.h"

namespace hpcdeck::details {
namespace {

using tables::Link;

// With the finding's cause as its reason.
Link drainFor(const Finding& finding)
{
    return {.title = "Drain…",
            .view = "nodes",
            .filter = "node:" + finding.subject,
            .action = "drain",
            .targets = finding.nodes,
            .argument = finding.message.section(": ", 1)};
}

QList<Link> remediesForNodes(const Finding& finding)
{
    const QString filter = "node:" + finding.subject;
    QList<Link> links{{.title = "Show nodes", .view = "nodes", .filter = filter}};
    if (QStringList{"drained", "down", "starts-halted", "no-capacity"}.contains(finding.kind)) {
        links << Link{.title = "Resume…",
                      .view = "nodes",
                      .filter = filter,
                      .action = "resume",
                      .targets = finding.nodes};
    } else if (finding.kind.startsWith("gpu-")) {
        links << drainFor(finding);
    } else if (finding.kind == "unregistered" || finding.kind == "not-responding") {
        links << Link{.title = "Show jobs", .view = "jobs", .filter = filter};
    }
    if (QStringList{"unregistered", "not-responding", "slurmd", "munge"}.contains(finding.kind)) {
        const QString service = finding.kind == "munge" ? "munge" : "slurmd";
        links << Link{.title = "Restart " + service + "…",
                      .action = "restart",
                      .targets = finding.nodes,
                      .argument = service};
    }
    return links;
}

QList<Link> remediesByKind(const Finding& finding)
{
    if (QStringList{"interrupted", "failed", "stopped", "behind", "not-in-cloud", "not-in-state"}.contains(
            finding.kind)) {
        return {{.title = "Recover", .action = "recover"}};
    }
    if (finding.kind.startsWith("release-")) {
        return {{.title = "Recover", .action = "recover"}};
    }
    if (finding.kind == "setting-up") {
        return {{.title = "Show the log", .action = "setuplog"}};
    }
    if (finding.kind == "exposed") {
        return {{.title = "Change…", .action = "change"}};
    }
    if (finding.kind.startsWith("pod-")) {
        return {{.title = "Show the component", .view = "components", .key = finding.subject},
                {.title = "Show its log", .view = "log", .key = finding.subject}};
    }
    if (finding.kind == "overdue" || finding.isFixedByRenewal) {
        return {{.title = "Renew", .action = "renew"}};
    }
    if (finding.kind.startsWith("overdue-")) {
        return {{.title = "Renew…", .action = "renew key", .argument = finding.kind.section('-', 1)}};
    }
    if (finding.kind == "controller" || finding.kind == "slurmctld") {
        return {{.title = "Restart slurmctld…", .action = "slurmctld"}};
    }
    if (finding.kind == "rolling") {
        return {{.title = "Pause…", .action = "pause"}};
    }
    if (finding.kind == "roll-stopped") {
        return {{.title = "Go on…", .action = "goon"}, {.title = "Give up…", .action = "giveup"}};
    }
    if (finding.kind == "expiring") {
        return {{.title = "Change the date", .view = "settings"}};
    }
    if (finding.kind == "failing-jobs") {
        return {drainFor(finding),
                {.title = "Show those jobs",
                 .view = "history",
                 .filter = "node:" + finding.subject + " state:failed,node_fail,boot_fail",
                 .options = {{"since", "6h"}, {"until", "now"}, {"arrays", "tasks"}}}};
    }
    if (finding.kind == "slow-scheduler" || finding.kind == "accounting-queue") {
        return {{.title = "Show the scheduler", .view = "scheduler"}};
    }
    if (finding.kind == "request-flood") {
        return {{.title = "Show requests", .view = "requests", .key = finding.subject}};
    }
    if (!finding.nodes.isEmpty()) {
        return remediesForNodes(finding);
    }
    if (finding.kind == "never-starts") {
        const QString filter = "state:pending reason:\"" + finding.jobReason + '"';
        return {{.title = "Show jobs", .view = "jobs", .filter = filter}};
    }
    if (finding.kind == "partition-not-up") {
        const QString& name = finding.subject;
        return {
            {.title = "Show partition", .view = "partitions", .key = name},
            {.title = "Set it up…", .view = "partitions", .key = name, .action = "up", .targets = {name}}};
    }
    return {};
}

} // namespace

QList<Link> remediesOf(const Finding& finding)
{
    QList<Link> links = remediesByKind(finding);
    for (Link& link : links) {
        link.cluster = finding.cluster;
    }
    return links;
}

std::optional<Link> acknowledgementOf(const Finding& finding)
{
    if (!finding.isStanding || finding.severity < Severity::Warning) {
        return std::nullopt;
    }
    const bool isGiven = !finding.acknowledged.isEmpty();
    return Link{.title = isGiven ? "Count it again" : "Acknowledge…",
                .cluster = finding.cluster,
                .action = isGiven ? "unacknowledge" : "acknowledge",
                .targets = monitor::subjectsOf(finding),
                .argument = finding.kind,
                .options = {{"severity", nameOf(finding.severity)}}};
}

} // namespace hpcdeck::details
