#include "people_bench.h"

#include "measure.h"
#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include <QCoreApplication>

namespace hpcdeck {
namespace {

void benchImport(Sandbox& box, const QString& cluster, bool hasKeys)
{
    const auto rosterOf = [&](const QString& stem, int count) {
        QByteArray text = "name,key,account\n";
        for (int number = 1; number <= count; ++number) {
            const QString name = stem + QString::number(number);
            const QByteArray key = hasKeys ? readFile(box.newKey(name) + ".pub").trimmed() : QByteArray();
            text += name.toUtf8() + ',' + key + ",class\n";
        }
        return box.write(cluster + '-' + stem + ".csv", text);
    };
    const auto timeToImport = [&](const QString& roster) {
        return timeOf([&] { must({"user", "import", cluster, roster, "--yes"}); });
    };
    must({"create", cluster, "--provider", "local", "--yes"});
    QList<double> ones;
    for (const char* stem : {"a", "b", "c"}) {
        ones << timeToImport(rosterOf(stem, 1));
    }
    std::ranges::sort(ones);
    const double many = timeToImport(rosterOf("student", 200));
    report("200 imported users with " + cluster,
           seconds(many) + ", " + ratio(many, ones[1]) + " of one, " + seconds(ones[1]));
    must({"destroy", cluster, "--yes"});
}

void benchTree(Sandbox& box)
{
    asRoot("host", R"sh(sacctmgr -i add account "$(seq -s, -f a%g 50)" >/dev/null
for batch in $(seq 0 9); do
  accounts=$(seq -s, -f a%g $((batch * 5 + 1)) $((batch * 5 + 5)))
  sacctmgr -i add user "$(seq -s, -f "u$batch-%g" 100)" account="$accounts" >/dev/null
done
until [ "$(sshare -a -n | wc -l)" -gt 5050 ]; do sleep 0.2; done)sh");
    const QString config = sshConfigFor(box, "host");
    must({"attach", "big", "big", "-F", config});
    const QList<double> times = race(
        {hpcdeckCommand({"shares", "big", "--json"}), {"ssh", {"-F", config, "big", "sshare -a -P"}}}, 9);
    report("shares --json, of 5,000", seconds(times[0]) + ", " + ratio(times[0], times[1]) +
                                          " of sshare over ssh, " + seconds(times[1]));

    // The window must watch the one cluster alone.
    Command attach = hpcdeckCommand({"attach", "big", "big", "-F", config});
    attach.environment.insert("HPCDECK_HOME", box.path("watcher"));
    must(attach);
    for (const char* view : {"shares", "users"}) {
        Command window{QCoreApplication::applicationFilePath(), {"probe", view}};
        window.environment = attach.environment;
        report(QString("  %1 in the window").arg(view), must(window).trimmed());
    }
}

} // namespace

void benchPeople()
{
    Sandbox box;
    benchImport(box, "keys", true);
    benchImport(box, "passwords", false);
    must({"create", "host", "--provider", "local", "--var", "compute_node_count=0", "--yes"});
    benchTree(box);
}

} // namespace hpcdeck
