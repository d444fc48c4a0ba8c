#include "load_bench.h"

#include "measure.h"
#include "services/core/text.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QScopeGuard>

namespace hpcdeck {
namespace {

// Slurm's commands reach the controller through the head's loopback, which nothing else uses.
constexpr auto countersScript = R"sh(
cat /sys/class/net/lo/statistics/rx_bytes
awk '{ print $14 + $15 }' /proc/"$(pgrep -ox slurmctld)"/stat
sdiag | awk '$1 == "simpladmin" { sub(/.*count:/, ""); count = $1 } END { print count + 0 }'
)sh";

// Each in a minute.
struct Load {
    double bytes = 0;
    double processorSeconds = 0;
    double requests = 0;
    double slowestChange = 0; // Seconds until it was on screen.

    QString text() const
    {
        return QString("%1 MB, %2 requests, %3 s of CPU")
            .arg(bytes / 1e6, 0, 'f', 2)
            .arg(requests, 0, 'f', 0)
            .arg(processorSeconds, 0, 'f', 2);
    }
};

QStringList counters()
{
    return asRoot("host", countersScript).split('\n');
}

// Each change drains one more node. Without a terminal, nobody waits to see it.
Load measureLoad(Terminal* terminal, int minutes, bool withChanges)
{
    static int drained = 37;
    Load load;
    const QStringList before = counters();
    for (int turn = 0; turn < minutes * 10; ++turn) {
        const QDeadlineTimer next(std::chrono::seconds(6));
        if (withChanges) {
            asRoot("host",
                   QString("scontrol update state=drain reason=fan nodename=c0%1").arg(9000 + ++drained));
        }
        if (withChanges && terminal != nullptr) {
            const double seconds = timeOf([&] { terminal->press({}, QString(" %1 drained").arg(drained)); });
            load.slowestChange = std::max(load.slowestChange, seconds);
        }
        waitUntil("the next change is due", [&] {
            return (terminal == nullptr || !terminal->output().isEmpty()) && next.hasExpired();
        });
    }
    const QStringList after = counters();
    load.bytes = (after[0].toDouble() - before[0].toDouble()) / minutes;
    load.processorSeconds = (after[1].toDouble() - before[1].toDouble()) / 100 / minutes;
    load.requests = (after[2].toDouble() - before[2].toDouble()) / minutes;
    return load;
}

// When nothing changes, and with changes.
std::pair<Load, Load> loadInUse(Command console)
{
    console.environment.insert("TERM", "xterm");
    console.environment.insert("LC_ALL", "C.UTF-8");
    Terminal terminal(console);
    terminal.resize(50, 200);
    terminal.press({}, " drained");
    report("a console's first minute", measureLoad(&terminal, 1, false).text());
    const Load quiet = measureLoad(&terminal, 1, false);
    return {quiet, measureLoad(&terminal, 1, true)};
}

// The same for a loop that asks for the nodes and the queue as often as the console refreshes.
std::pair<Load, Load> loadOfPolling(const Sandbox& box)
{
    const QString loop =
        "while scontrol show node >/dev/null && squeue >/dev/null && echo polled; do sleep 3; done";
    const QString log = box.path("poll.log");
    const Server poll({"ssh", {"-F", box.path("config"), "big", loop}}, log);
    waitUntil(
        "Slurm is polled", [&] { return readFile(log).contains("polled"); }, 60);
    const Load quiet = measureLoad(nullptr, 1, false);
    return {quiet, measureLoad(nullptr, 1, true)};
}

Load loadDetached(const Sandbox& box)
{
    const auto tmux = [&](const QStringList& words) {
        return run({"tmux", QStringList{"-f", "/dev/null", "-S", box.path("tmux")} + words});
    };
    tmux({"new-session", "-d", "-x", "200", "-y", "50", "-e", "HPCDECK_HOME=" + box.path("watcher"),
          hpcdeckCommand({}).program, "tui", "big"});
    const auto end = qScopeGuard([&] { tmux({"kill-server"}); });
    // Its pace has slowed once its view is this old.
    if (!eventually([&] { return tmux({"capture-pane", "-p"}).out.contains("updated 10 s ago"); }, 90)) {
        throw Error("The console did not slow down in a detached tmux.", {}, {});
    }
    return measureLoad(nullptr, 2, true);
}

} // namespace

void benchLoad(const Sandbox& box)
{
    Command ours = hpcdeckCommand({"tui", "big"});
    ours.environment.insert("HPCDECK_HOME", box.path("watcher"));

    const auto [peerQuiet, peerBusy] = loadOfPolling(box);
    const auto [quiet, busy] = loadInUse(ours);
    const Load detached = loadDetached(box);
    const auto compare = [](const QString& what, const Load& load, const Load& peer) {
        report(what, load.text());
        report("  against a plain poll", ratio(load.bytes, peer.bytes) + " of " + peer.text());
    };
    compare("a minute in use, with no change", quiet, peerQuiet);
    compare("with ten changes", busy, peerBusy);
    report("  slowest change to the screen", seconds(busy.slowestChange));
    compare("the same, detached", detached, peerBusy);
}

} // namespace hpcdeck
