#include "history_bench.h"

#include "measure.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/slurm/runs/sacct.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QCoreApplication>

namespace hpcdeck {
namespace {

void benchLoads(Sandbox& box, const Command& ssh)
{
    const qint64 now = QDateTime::currentSecsSinceEpoch();
    Command sacct = ssh;
    sacct.arguments << "TZ=UTC0 SLURM_TIME_FORMAT=%s sacct -a -D -n " +
                           shellCommand(slurm::endedBetween(now - 2'592'000, now) + slurm::runFormat("|"));
    const Command history = hpcdeckCommand({"history", "big", "--since", "30d", "--json"});

    QList<double> first;
    QList<double> peer;
    for (int round = 0; round < 3; ++round) {
        box.services().database.query("DELETE FROM ended_jobs");
        peer << timeOf([&] { must(sacct); });
        first << timeOf([&] { must(history); });
    }
    std::sort(first.begin(), first.end());
    std::sort(peer.begin(), peer.end());
    const double later = race({history}, 3).first();
    const qint64 bytes =
        box.services().database.query("SELECT sum(length(runs)) FROM ended_jobs")[0][0].toLongLong();
    report("history --json, of " + grouped(must(history).count("\"run\":")), seconds(first[1]));
    report("  against sacct over ssh", ratio(first[1], peer[1]) + " of " + seconds(peer[1]));
    report("  a later one", ratio(later, peer[1]) + " of that, " + seconds(later));
    report("  in the store", grouped(bytes) + " bytes");
}

void benchLogs()
{
    QList<Command> commands;
    for (const char* size : {"300K", "5G"}) {
        const QString job = asConsumer("host", QString("sbatch --parsable --wait --open-mode append --wrap "
                                                       "'truncate -s %1 /dev/stdout; seq 50000'")
                                                   .arg(size));
        commands << hpcdeckCommand({"job", "output", "host", job});
    }
    const QList<double> times = race(commands, 7);
    report("the end of a 5 GB log", seconds(times[1]) + ", " + ratio(times[1], times[0]) + " of a small one");
}

} // namespace

void benchHistory()
{
    Sandbox box;
    must({"create", "host", "--provider", "local", "--var", "compute_node_count=1", "--var",
          "accounting=true", "--yes"});
    asRoot("host", "set -- 100000 29\n" + readText(fixture("../support/past_jobs.sh")));
    const QString config = sshConfigFor(box, "host");
    must({"attach", "big", "big", "-F", config});
    benchLoads(box, {"ssh", {"-F", config, "big"}});

    // The window must watch the one cluster alone.
    Command attach = hpcdeckCommand({"attach", "big", "big", "-F", config});
    Command window{QCoreApplication::applicationFilePath(), {"probe", "history"}};
    for (Command* command : {&attach, &window}) {
        command->environment.insert("HPCDECK_HOME", box.path("watcher"));
    }
    must(attach);
    report("  in the window", must(window).trimmed());
    benchLogs();
}

} // namespace hpcdeck
