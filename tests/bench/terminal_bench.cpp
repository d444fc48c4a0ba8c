#include "terminal_bench.h"
#include "measure.h"

#include "tests/support/terminal.h"

#include <QThread>

namespace hpcdeck {
namespace {

// The median, and the time within which 99 of 100 keys are answered.
std::pair<double, double> timesOf(Terminal& terminal, const QByteArrayList& keys)
{
    QList<double> times;
    for (int round = 0; round < 300; ++round) {
        times << terminal.timeAnswerTo(keys[round % keys.size()]);
        QThread::msleep(30);
    }
    std::sort(times.begin(), times.end());
    return {times[times.size() / 2], times[times.size() * 99 / 100 - 1]};
}

} // namespace

void benchTerminal(const Sandbox& box)
{
    const QByteArray pageDown = "\x1b[6~";
    Terminal pager(Command{"less", {"-S", box.write("nodes.txt", must({"nodes", "big"}).toUtf8())}});
    pager.resize(50, 160);
    pager.shows("c00001");
    const double peer = timesOf(pager, {" ", "j", "j"}).first;

    Terminal console({"tui", "big"});
    console.resize(50, 160);
    console.press("", "Nodes in service");
    const auto measure = [&](const QString& what, const QByteArrayList& keys) {
        const auto [median, slow] = timesOf(console, keys);
        report("a key in " + what, QString("%1 ms, 99 of 100 within %2 ms; %3 of less's %4 ms")
                                       .arg(median, 0, 'f', 1)
                                       .arg(slow, 0, 'f', 1)
                                       .arg(ratio(median, peer))
                                       .arg(peer, 0, 'f', 2));
    };
    console.press("2", "10,000 nodes");
    measure("the table of nodes", {pageDown, "j", "j"});
    console.press("/", "clear");
    measure("its filter", {"c", "0", "1", "\x7f", "\x7f", "\x7f"});
    console.press("\r2", "idle");
    measure("the map", {"j", "l", "k"});

    // Most tenths of a second fall between two refreshes.
    QList<double> tenths;
    for (double before = processorMs(console.processId()); tenths.size() < 200; console.output()) {
        QThread::msleep(100);
        const double now = processorMs(console.processId());
        tenths << std::max(now - std::exchange(before, now), 0.0);
    }
    const double all = std::accumulate(tenths.begin(), tenths.end(), 0.0);
    std::sort(tenths.begin(), tenths.end());
    report("processor, with no key pressed", QString("%1% between refreshes, %2% with them")
                                                 .arg(tenths[100], 0, 'f', 2)
                                                 .arg(all / 200, 0, 'f', 1));
}

} // namespace hpcdeck
