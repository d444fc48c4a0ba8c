#include "services/maintenance/logs.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/entry_facts.h"
#include "services/kubernetes/components.h"
#include "services/maintenance/node_shells.h"
#include "services/monitor/entry_findings.h"

namespace hpcdeck::maintenance {
namespace {

constexpr int linesOfLog = 500;
constexpr qsizetype mostOfLog = 512 << 10;

// It ends with its input, so nothing is left running on the node.
constexpr auto tailScript = R"sh(echo @log
if [ -s "/var/log/slurm/$0.log" ]; then tail -n "$1" -F "/var/log/slurm/$0.log" &
else journalctl -q -n "$1" -f -u "$0" & fi
cat >/dev/null
kill $!)sh";

void followDaemon(const QString& node, const QString& daemon, NodeShells& shells, Progress& progress,
                  const std::function<void(const QString&)>& show)
{
    const NodeShells::Stream stream = shells.start(
        node, shellCommand({"sudo", "-n", "sh", "-c", tailScript, daemon, QString::number(linesOfLog)}));
    QByteArray& printed = stream.channel->out;
    QByteArray text;
    for (bool hasBegun = false; !stream.channel->exitCode();
         stream.connection->awaitMore(*stream.channel, progress)) {
        // The login's profile may print something first.
        if (const qsizetype mark = hasBegun ? -1 : printed.indexOf("@log\n"); mark >= 0) {
            printed.remove(0, mark + qsizetype(qstrlen("@log\n")));
            hasBegun = true;
            show({});
        }
        if (hasBegun && !printed.isEmpty()) {
            text += std::exchange(printed, {});
            if (text.size() > mostOfLog) {
                text = text.sliced(std::max(text.indexOf('\n', text.size() - mostOfLog / 2) + 1,
                                            text.size() - mostOfLog / 2));
            }
            show(QString::fromUtf8(text));
            progress.pause(std::chrono::milliseconds(200));
        }
    }
    throw Error("The " + daemon + " log on " + node + " cannot be read.",
                Output{.err = stream.channel->err}.complaint(), "Open a shell there to look for it.");
}

} // namespace

QString titleOfLog(const QString& log, const Cluster& cluster)
{
    if (log == controllerLog || log == setUpLog) {
        return log == setUpLog ? "Set-up log" : "slurmctld log";
    }
    return (cluster::can(cluster, cluster::Ability::ListComponents) ? "Log of " : "slurmd log of ") + log;
}

void followLog(const QString& log, const Cluster& cluster, Services& services, Progress& progress,
               const std::function<void(const QString&)>& show)
{
    const bool isInKubernetes = cluster::can(cluster, cluster::Ability::ListComponents);
    if (!isInKubernetes && log != setUpLog) {
        NodeShells shells(cluster, services, progress);
        const bool isController = log == controllerLog;
        followDaemon(isController ? "head" : log, isController ? "slurmctld" : "slurmd", shells, progress,
                     show);
        return;
    }
    for (;; progress.pause(std::chrono::seconds(isInKubernetes ? 3 : 10))) {
        show(isInKubernetes
                 ? kubernetes::logOf(log, linesOfLog, deploy::kubectlFor(cluster, services, progress))
                 : monitor::logOfSetUp(cluster, services, progress));
    }
}

} // namespace hpcdeck::maintenance
