#include "services/monitor/node_checks.h"

#include "services/cluster/kind.h"
#include "services/cluster/through_head.h"
#include "services/core/text.h"
#include "services/monitor/gpu_check.h"
#include "services/slurm/health.h"
#include "services/ssh/relay.h"

#include <QtConcurrent>

#include <mutex>

namespace hpcdeck::monitor {
namespace {

constexpr qint64 toleratedSkew = 30;
constexpr int fullPercent = 95;

// Prints one line per fact. $credential was made on the head, so decoding it proves that both have the same
// key.
constexpr auto checkScript = R"sh(
cd /
echo "@clock $(date +%s)"
pgrep -x "$daemon" >/dev/null || echo "@stopped $daemon"
[ -n "$credential" ] || credential=$(munge -n -t 3600 2>/dev/null)
[ "$daemon" = slurmd ] || { echo "@credential $credential"; credential=$(munge -n 2>/dev/null); }
said=$(echo "$credential" | timeout 10 unmunge 2>&1) || case $said in
  *[Rr]eplayed*) ;;
  *) pgrep -x munged >/dev/null && echo "@munge $(echo "$said" | head -n 1)" || echo "@stopped munged" ;;
esac
if [ "$daemon" = slurmd ]; then
  grep -q ' /home ' /proc/mounts && timeout 5 ls /home >/dev/null 2>&1 || echo "@home"
fi
timeout 5 df -P -l / /var /tmp /home 2>/dev/null | awk 'NR > 1 && !seen[$6]++ { print "@disk", $5 + 0, $6 }'
if [ "$gpus" -gt 0 ] && command -v nvidia-smi >/dev/null; then
  echo "@gpus $gpus"
  said=$(timeout 20 nvidia-smi --format=csv,noheader,nounits \
    --query-gpu=index,ecc.errors.uncorrected.volatile.total,retired_pages.pending,temperature.gpu 2>&1) ||
    said="${said:-It did not answer in 20 s.}"
  echo "$said" | head -n 40 | sed 's/^/@gpu /'
fi
[ ! -e /etc/hpc/failed ] || echo "@cloud-init The set-up script failed."
# A set-up that has succeeded since the boot outdates what cloud-init said then.
result=/run/cloud-init/result.json
[ /etc/hpc/ready -nt $result ] || sudo -n cat $result 2>/dev/null | tr -d '\n' |
  sed -n 's/.*"errors": *\[ *\(".*"\) *\].*/@cloud-init \1/p'
echo
)sh";

QString factIn(const QByteArray& answer, const QByteArray& name)
{
    for (const QByteArray& line : answer.split('\n')) {
        if (line.startsWith('@' + name + ' ')) {
            return QString::fromUtf8(line.sliced(name.size() + 2)).trimmed();
        }
    }
    return {};
}

// How far the node's clock is ahead of ours, as it was when the script began.
struct Checked {
    QByteArray answer;
    qint64 offset = 0;
};

Checked runCheck(ssh::Connection& connection, const QString& daemon, const QString& credential, int gpus,
                 Progress& progress)
{
    const qint64 asked = QDateTime::currentSecsSinceEpoch();
    const QString settings =
        "daemon=" + daemon + " credential=" + shellQuote(credential) + " gpus=" + QString::number(gpus);
    const QByteArray answer =
        connection.run(settings.toUtf8() + checkScript, progress, std::chrono::seconds(50)).out;
    return {answer, factIn(answer, "clock").toLongLong() - asked};
}

// The deployment's compute nodes and those that Slurm knows, but for any that are powered down.
QStringList nodesToCheck(const Cluster& cluster, const slurm::Snapshot* snapshot, QStringList asleep)
{
    QStringList names = cluster.deployment.spec.computeNodes();
    for (const slurm::Node& node : snapshot != nullptr ? snapshot->nodes : QList<slurm::Node>()) {
        (node.isAsleep() || node.condition == slurm::Condition::PoweredDown ? asleep : names) << node.name;
    }
    names.removeDuplicates();
    names.removeIf([&](const QString& name) { return asleep.contains(name); });
    return names;
}

} // namespace

QList<Finding> readNodeCheck(const QByteArray& answer, qint64 skew)
{
    QList<Finding> findings;
    for (const QString& line : QString::fromUtf8(answer).split('\n')) {
        const QString fact = line.section(' ', 0, 0);
        const QString rest = line.section(' ', 1);
        if (fact == "@stopped") {
            const QString service = rest == "munged" ? "munge" : rest;
            findings << Finding{Severity::Critical,
                                {},
                                service + " is not running",
                                "Run `sudo service " + service + " restart` there, and read its log.",
                                {},
                                service};
        } else if (fact == "@munge") {
            findings << Finding{
                Severity::Critical,
                {},
                "munge does not accept the head's credentials",
                "Copy /etc/munge/munge.key from the head, check the clock, and restart munge.",
                rest,
                "munge"};
        } else if (fact == "@home") {
            findings << Finding{Severity::Critical,
                                {},
                                "/home is not mounted, or hangs",
                                "Check NFS on the head, then run `sudo mount /home` there.",
                                {},
                                "home"};
        } else if (fact == "@disk" && rest.section(' ', 0, 0).toInt() >= fullPercent) {
            findings << Finding{Severity::Warning,
                                {},
                                "the disk of " + rest.section(' ', 1) + " is full",
                                "Free some space there.",
                                rest.section(' ', 0, 0) + "% is used.",
                                "disk"};
        } else if (fact == "@cloud-init") {
            findings << Finding{Severity::Warning,
                                {},
                                "cloud-init reported errors",
                                "Read /var/log/cloud-init-output.log there, or replace the node.",
                                rest.left(400),
                                "cloud-init"};
        }
    }
    findings << findingsOnGpus(answer);
    if (std::abs(skew) > toleratedSkew) {
        findings << Finding{Severity::Warning,
                            {},
                            "the clock differs from the head's",
                            "Set up time synchronisation. munge fails once clocks differ by five minutes.",
                            "It is " + duration(std::abs(skew)) + (skew > 0 ? " ahead." : " behind."),
                            "clock"};
    }
    return findings;
}

QList<Finding> checkNodes(const Cluster& cluster, const slurm::Snapshot* snapshot, Services& services,
                          Progress& progress)
{
    const auto gpusOf = [snapshot](const QString& name) {
        const slurm::Node* node = snapshot != nullptr ? snapshot->node(name) : nullptr;
        return node != nullptr ? node->gpus.value_or(0) : 0;
    };
    cluster::ThroughHead through(cluster, services, progress);
    const QStringList nodes = nodesToCheck(cluster, snapshot, through.sleepingNodes());
    progress.step("Checking " + counted(nodes.size() + 1, "node") + " from the inside");
    const Checked head = runCheck(*through.connect(through.head()), "slurmctld", {}, 0, progress);
    const auto check = [&](const QString& node) -> QList<Finding> {
        try {
            const Checked checked = runCheck(*through.connect(through.endpointOf(node)), "slurmd",
                                             factIn(head.answer, "credential"), gpusOf(node), progress);
            return readNodeCheck(checked.answer, checked.offset - head.offset);
        } catch (const Error& error) {
            return {noLoginFromHead(error)};
        }
    };
    std::mutex reporting;
    const auto checkAndReport = [&](const QString& node) {
        const QList<Finding> found = check(node);
        const std::scoped_lock lock(reporting);
        if (!progress.cancelled()) {
            progress.output(node + ": " + (found.isEmpty() ? "fine" : found.first().message));
        }
        return found;
    };
    QList<QList<Finding>> results = through.map(nodes, checkAndReport);
    results << readNodeCheck(head.answer, 0);
    return groupedByNodes(nodes + QStringList(cluster::nameOfHead(cluster)), results);
}

Finding noLoginFromHead(const Error& error)
{
    return {Severity::Critical,
            {},
            "no SSH login from the head",
            "See whether the nodes run at all. If not, recover or replace them.",
            error.cause(),
            "unreachable"};
}

QList<Finding> groupedByNodes(const QStringList& nodes, const QList<QList<Finding>>& ofEach)
{
    std::map<QString, std::pair<Finding, QStringList>> groups;
    for (qsizetype index = 0; index < ofEach.size(); ++index) {
        for (const Finding& finding : ofEach[index]) {
            groups.try_emplace(finding.message, finding, QStringList()).first->second.second << nodes[index];
        }
    }
    QList<Finding> findings;
    for (const auto& [message, group] : groups) {
        findings << slurm::aboutNodes(group.first, group.second);
    }
    slurm::sortByUrgency(findings);
    return findings;
}

} // namespace hpcdeck::monitor
