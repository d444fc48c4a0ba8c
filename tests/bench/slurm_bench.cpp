#include "slurm_bench.h"

#include "measure.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/workflows/login.h"
#include "terminal_bench.h"
#include "tests/support/sandbox.h"

#include <QCoreApplication>

namespace hpcdeck {
namespace {

// Nodes in the cloud state need no slurmd. The jobs stay from one size to the next.
constexpr auto resizeScript = R"sh(
pkill slurmctld; while pgrep slurmctld; do sleep 0.1; done
sed -i -E '/^(NodeName|PartitionName|MaxNodeCount|SlurmdTimeout|PrivateData|Suspend|Resume)/d' /etc/slurm/slurm.conf
cat >>/etc/slurm/slurm.conf <<END
SlurmdTimeout=0
PrivateData=cloud
SuspendTime=100000
SuspendProgram=/bin/true
ResumeProgram=/bin/true
NodeName=c[00001-%1] CPUs=64 RealMemory=256000 State=CLOUD
PartitionName=main Nodes=ALL Default=YES State=UP
END
rm -f /var/lib/slurm/slurmctld/node_state*
slurmctld -i
until scontrol ping | grep -q UP; do sleep 0.2; done
scontrol update nodename=c[00100-00136] state=drain reason='Kill task failed'
for job in $(seq $((1000 - $(squeue -h | wc -l)))); do sbatch -D /tmp --begin=now+1day -n 8 --wrap true; done >/dev/null
)sh";

// sview is done once it has used next to no processor time for two seconds.
constexpr auto sviewScript = R"sh(
Xvfb :9 -screen 0 1280x720x24 >/dev/null 2>&1 & screen=$!
sleep 2
DISPLAY=:9 sview >/dev/null 2>&1 & sview=$!
ticks() { awk '{ print $14 + $15 }' /proc/$sview/stat; }
before=-100
while [ $(($(ticks) - before)) -gt 10 ]; do before=$(ticks); sleep 2; done
ticks
kill $sview $screen
)sh";

void resize(int nodes)
{
    asRoot("host", QString(resizeScript).arg(nodes, 5, 10, QChar('0')));
}

Command probe(const QString& task)
{
    return {QCoreApplication::applicationFilePath(), {"probe", task}};
}

// The median seconds from starting the process to the painted map, and its megabytes then.
std::pair<double, int> windowStart()
{
    QList<std::pair<double, int>> runs;
    for (int round = 0; round < 3; ++round) {
        const qint64 started = QDateTime::currentMSecsSinceEpoch();
        const QStringList figures = must(probe("start")).simplified().split(' ');
        runs.emplace_back(static_cast<double>(figures[0].toLongLong() - started) / 1000, figures[1].toInt());
    }
    std::sort(runs.begin(), runs.end());
    return runs[1];
}

void benchCommands(Sandbox& box)
{
    const auto ssh = [&](const QString& command) { return Command{"ssh", {"-F", box.path("config"), "big", command}}; };
    const QList<double> times = race(
        {hpcdeckCommand({"nodes", "big", "--json"}), ssh("sinfo -N -l; squeue"), ssh("scontrol -a show node; scontrol -a show partition")},
        7);
    report("hpcdeck nodes --json", seconds(times[0]));
    report("  against ssh 'sinfo -N -l; squeue'", ratio(times[0], times[1]) + " of " + seconds(times[1]));
    report("  against the bare scontrol commands", ratio(times[0], times[2]) + " of " + seconds(times[2]));

    Progress unasked;
    Slurm slurm = connectTo(box.cluster("big"), box.services(), unasked);
    const qint64 before = slurm.connection().bytesReceived();
    const qint64 text = slurm.snapshot()->text.size();
    const qint64 wire = slurm.connection().bytesReceived() - before;
    report("bytes on the wire per refresh",
           grouped(wire) + ", " + ratio(static_cast<double>(wire), static_cast<double>(text)) + " of " + grouped(text));
}

} // namespace

void benchSlurm(const QStringList& parts)
{
    Sandbox box;
    qputenv("HPCDECK_NODE_PACKAGES", "sview,xvfb,xauth");
    must({"create", "host", "--provider", "local", "--var", "compute_node_count=0", "--yes"});
    // hpcdeck and its peers log in the same way.
    must(Command{"ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", box.path("key")}});
    asRoot("host", "echo " + shellQuote(readText(box.path("key.pub"))) + " >>/etc/ssh/admin_keys/simpladmin");
    const Access head = box.cluster("host").access;
    box.write("known", QString("[127.0.0.1]:%1 %2\n").arg(head.port).arg(head.headKey).toUtf8());
    box.write("config", QString("HostName 127.0.0.1\nPort %1\nUser simpladmin\nIdentityFile \"%2/key\"\nUserKnownHostsFile \"%2/known\"\n")
                            .arg(head.port)
                            .arg(box.path())
                            .toUtf8());
    resize(10'000);

    // The window must watch the one cluster alone, so it gets a home of its own.
    const auto inOwnHome = [&](const std::function<void()>& work) {
        qputenv("HPCDECK_HOME", box.path("watcher").toUtf8());
        work();
        qputenv("HPCDECK_HOME", box.path("home").toUtf8());
    };
    const auto attachBig = [&] { must({"attach", "big", "big", "-F", box.path("config")}); };
    attachBig();
    inOwnHome(attachBig);

    if (parts.contains("commands")) {
        benchCommands(box);
    }
    double start = 0;
    inOwnHome([&] { start = windowStart().first; });
    report("window start to the full node map", seconds(start));
    if (parts.contains("sview")) {
        const double sview = asRoot("host", sviewScript).toDouble() / 100;
        report("  against sview", ratio(start, sview) + " of " + seconds(sview));
    }
    if (parts.contains("window")) {
        inOwnHome([] { report("longest stall of the UI thread", must(probe("stalls")).trimmed()); });
    }
    if (parts.contains("terminal")) {
        inOwnHome([&] { benchTerminal(box); });
    }
    if (parts.contains("memory")) {
        inOwnHome([] { report("memory over 1,000 refreshes", must(probe("memory")).trimmed()); });
    }
    for (const int nodes : parts.contains("scale") ? QList{1000, 10'000, 50'000} : QList<int>()) {
        resize(nodes);
        inOwnHome([nodes] {
            const auto [time, megabytes] = windowStart();
            report(counted(nodes, "node"), QString("map after %1, %2 MB; nodes --json %3")
                                               .arg(seconds(time))
                                               .arg(megabytes)
                                               .arg(seconds(race({hpcdeckCommand({"nodes", "big", "--json"})}, 3)[0])));
        });
    }
}

} // namespace hpcdeck
