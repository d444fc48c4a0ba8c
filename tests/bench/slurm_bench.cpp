#include "slurm_bench.h"

#include "load_bench.h"
#include "measure.h"
#include "services/cluster/login.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "terminal_bench.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QCoreApplication>

namespace hpcdeck {
namespace {

// Nodes in the cloud state need no slurmd. The jobs stay from one size to the next.
constexpr auto resizeScript = R"sh(
pkill slurmctld; while pgrep slurmctld; do sleep 0.1; done
sed -i -E '/^(NodeName|PartitionName|MaxNodeCount|SlurmdTimeout|PrivateData|Suspend|Resume|DefMem)/d' \
  /etc/slurm/slurm.conf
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
for job in $(seq $((1000 - $(squeue -h | wc -l)))); do
  sbatch -D /tmp --begin=now+1day -n 8 --wrap true
done >/dev/null
)sh";

// Prints the milliseconds until sview was last busy, once it has rested for two seconds.
constexpr auto sviewScript = R"sh(
Xvfb :9 -screen 0 1280x720x24 >/dev/null 2>&1 & screen=$!
until [ -e /tmp/.X11-unix/X9 ]; do sleep 0.1; done
now() { date +%s%3N; }
started=$(now) busy=$(now) before=0
DISPLAY=:9 sview >/dev/null 2>&1 & sview=$!
while [ $(($(now) - busy)) -lt 2000 ]; do
  sleep 0.25
  ticks=$(awk '{ print $14 + $15 }' /proc/$sview/stat)
  [ $((ticks - before)) -le 2 ] || busy=$(now)
  before=$ticks
done
echo $((busy - started))
kill $sview $screen
)sh";

// The controller's state is in memory, as two files for each job would take a disk many minutes.
constexpr auto manyJobsScript = R"sh(
pkill slurmctld; while pgrep slurmctld; do sleep 0.1; done
mount -t tmpfs -o uid=slurm,mode=755 tmpfs /var/lib/slurm/slurmctld
printf '%s\n' MaxJobCount=200000 SchedulerParameters=defer >>/etc/slurm/slurm.conf
slurmctld -i
until scontrol ping | grep -q UP; do sleep 0.2; done
gcc -o /tmp/submit /tmp/submit.c -lslurm
/tmp/submit 50000 & /tmp/submit 50000; wait
)sh";

void resize(int nodes)
{
    asRoot("host", QString(resizeScript).arg(nodes, 5, 10, QChar('0')));
}

Command probe(const QString& task)
{
    return {QCoreApplication::applicationFilePath(), {"probe", task}};
}

struct Start {
    double fresh = 0;      // Seconds from starting the process to the map as Slurm has it now.
    double remembered = 0; // To the map as it was last seen.
    int megabytes = 0;
};

// The median of three. Each starts from what an earlier one has left.
Start windowStart()
{
    must(probe("start"));
    QList<Start> runs;
    for (int round = 0; round < 3; ++round) {
        const auto started = static_cast<double>(QDateTime::currentMSecsSinceEpoch());
        const QStringList figures = must(probe("start")).simplified().split(' ');
        runs << Start{(figures[1].toDouble() - started) / 1000, (figures[0].toDouble() - started) / 1000,
                      figures[2].toInt()};
    }
    std::sort(runs.begin(), runs.end(), [](const Start& a, const Start& b) { return a.fresh < b.fresh; });
    return runs[1];
}

void benchManyJobs(const Sandbox& box)
{
    resize(200);
    asRoot("host", "echo " + shellQuote(readText(fixture("submit.c"))) + " >/tmp/submit.c" + manyJobsScript);
    const slurm::Query& query = slurm::queries::jobs();
    const QString squeue = shellCommand(QStringList(query.program) + query.options + query.request)
                               .replace(slurm::Query::separator, "|");
    const Command peer{"ssh", {"-F", box.path("config"), "big", squeue}};
    const QList<double> times = race({hpcdeckCommand({"jobs", "big", "--json"}), peer}, 9);
    report("jobs --json, of " + grouped(must(peer).count('\n')), seconds(times[0]));
    report("  against squeue over ssh", ratio(times[0], times[1]) + " of " + seconds(times[1]));
    Command window = probe("jobs");
    window.environment.insert("HPCDECK_HOME", box.path("watcher"));
    report("  in the window", must(window).trimmed());
}

// From the end of its first round, for three more.
void benchWatch(const Sandbox& box)
{
    Command command = hpcdeckCommand({"watch"});
    command.environment.insert("HPCDECK_HOME", box.path("fleet"));
    command.arguments =
        QStringList{"-c", R"(echo $$ >"$0"; exec "$1" watch)", box.path("watch.pid"), command.program};
    command.program = "sh";
    const qint64 started = QDateTime::currentSecsSinceEpoch();
    const Server watch(command, box.path("watch.log"));
    const store::Database store(box.path("fleet/data/hpcdeck.db"));
    if (!eventually(
            [&] { return store.query("SELECT 1 FROM last_health WHERE time >= ?", {started}).size() == 100; },
            300)) {
        throw Error("The watch did not reach every cluster.", readText(box.path("watch.log")), {});
    }
    const int pid = readText(box.path("watch.pid")).toInt();
    const double before = processorMs(pid);
    const std::chrono::milliseconds span = std::chrono::minutes(3);
    Progress().pause(span);
    const QString status = readFile(QString("/proc/%1/status").arg(pid));
    report("watch on 100 clusters", QString("%1% of a core, %2 MB")
                                        .arg((processorMs(pid) - before) / span.count() * 100, 0, 'f', 2)
                                        .arg(status.section("VmHWM:", 1).section("kB", 0, 0).toInt() / 1024));
}

// Each is the same small cluster, under a name and on a connection of its own.
void benchFleet(const Sandbox& box, const QStringList& parts)
{
    for (int index = 0; index < 100; ++index) {
        Command attach =
            hpcdeckCommand({"attach", QString("c%1").arg(index), "big", "-F", box.path("config")});
        attach.environment.insert("HPCDECK_HOME", box.path("fleet"));
        must(attach);
    }
    if (parts.contains("fleet")) {
        Command window = probe("fleet");
        window.environment.insert("HPCDECK_HOME", box.path("fleet"));
        report("100 clusters, idle", must(window).trimmed());
    }
    if (parts.contains("watch")) {
        benchWatch(box);
    }
}

void benchCommands(Sandbox& box)
{
    const auto ssh = [&](const QString& command) {
        return Command{"ssh", {"-F", box.path("config"), "big", command}};
    };
    const QList<double> times = race({hpcdeckCommand({"nodes", "big", "--json"}), ssh("sinfo -N -l; squeue"),
                                      ssh("scontrol -a show node; scontrol -a show partition")},
                                     7);
    report("hpcdeck nodes --json", seconds(times[0]));
    report("  against ssh 'sinfo -N -l; squeue'", ratio(times[0], times[1]) + " of " + seconds(times[1]));
    report("  against the bare scontrol commands", ratio(times[0], times[2]) + " of " + seconds(times[2]));

    if (const QString other = qEnvironmentVariable("HPCDECK_BENCH_PROGRAM"); !other.isEmpty()) {
        const QStringList words{"nodes", "big", "--json"};
        const QList<double> both = race({{other, words}, hpcdeckCommand(words)}, 15);
        report("  that of " + other, ratio(both[0], both[1]) + " of this build's, " + seconds(both[1]));
    }

    Progress unasked;
    slurm::Slurm slurm = cluster::connectTo(box.cluster("big"), box.services(), unasked);
    const qint64 before = slurm.connection().transport().bytesReceived();
    const slurm::SharedSnapshot snapshot = slurm.snapshot(unasked);
    qint64 text = 0;
    for (const slurm::QueryResult& result : snapshot->results) {
        text += result.text.size();
    }
    const qint64 wire = slurm.connection().transport().bytesReceived() - before;
    report("bytes on the wire per refresh", grouped(wire) + ", " +
                                                ratio(static_cast<double>(wire), static_cast<double>(text)) +
                                                " of " + grouped(text));
}

} // namespace

void benchSlurm(const QStringList& parts)
{
    Sandbox box;
    qputenv("HPCDECK_NODE_PACKAGES", "sview,xvfb,xauth,libslurm-dev");
    must({"create", "host", "--provider", "local", "--var", "accounting=false", "--var",
          "compute_node_count=0", "--yes"});
    sshConfigFor(box, "host");
    if (parts.contains("fleet") || parts.contains("watch")) {
        benchFleet(box, parts);
    }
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
    Start start;
    inOwnHome([&] { start = windowStart(); });
    report("window start to the full node map", seconds(start.fresh));
    report("  to the last known one",
           ratio(start.remembered, start.fresh) + " of that, " + seconds(start.remembered));
    if (parts.contains("sview")) {
        const double sview = asRoot("host", sviewScript).toDouble() / 1000;
        report("  against sview", ratio(start.fresh, sview) + " of " + seconds(sview));
    }
    if (parts.contains("load")) {
        benchLoad(box);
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
            const auto [time, remembered, megabytes] = windowStart();
            report(counted(nodes, "node"),
                   QString("map after %1, %2 MB; nodes --json %3")
                       .arg(seconds(time))
                       .arg(megabytes)
                       .arg(seconds(race({hpcdeckCommand({"nodes", "big", "--json"})}, 3)[0])));
        });
    }
    if (parts.contains("jobs")) {
        benchManyJobs(box);
    }
}

} // namespace hpcdeck
