#include "maintenance_bench.h"

#include "measure.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/host_list.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"

namespace hpcdeck {
namespace {

// Four jobs run on each of 9,000 nodes, and the others wait.
QByteArray busyQueueText(int count)
{
    QByteArray text;
    for (int index = 0; index < count; ++index) {
        const QByteArray id = QByteArray::number(index + 1);
        const QByteArray node = 'c' + QByteArray::number(index % 9000 + 1).rightJustified(5, '0');
        text +=
            index < 36'000 ? jobText(id, "RUNNING", "None", "job", node) : jobText(id, "PENDING", "Priority");
    }
    return text;
}

} // namespace

void benchRun()
{
    Sandbox box;
    qputenv("HPCDECK_NODE_PACKAGES", "pdsh");
    must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var", "compute_node_count=32",
          "--yes"});
    qunsetenv("HPCDECK_NODE_PACKAGES");
    const store::Access access = box.cluster("c").access;
    const QString key = box.newKey("own");
    asRoot("c", "cd ~simpladmin; mkdir -p .ssh; echo " + shellQuote(readText(key)) +
                    " >.ssh/id_ed25519; echo " + readText(key + ".pub").trimmed() +
                    " >.ssh/authorized_keys; echo '* " + access.nodeKey +
                    "' >.ssh/known_hosts; chmod -R go= .ssh; chown -R simpladmin .ssh");
    box.write("known", ("* " + access.headKey + '\n').toUtf8());
    const QString nodes = "simpl-compute-[1-32]";
    const Command pdsh{"ssh",
                       {"-F", "none", "-i", key, "-oUserKnownHostsFile=known", "-p",
                        QString::number(access.port), "simpladmin@127.0.0.1",
                        "pdsh -S -R ssh -w '" + nodes + "' uname -r"},
                       box.path()};
    const QList<double> times = race({hpcdeckCommand({"run", "c", nodes, "--", "uname -r"}), pdsh}, 5);
    report("a command on 32 nodes",
           seconds(times[0]) + ", " + ratio(times[0], times[1]) + " of pdsh's " + seconds(times[1]));
}

void benchImpact()
{
    const QByteArray nodes = manyNodesText(10'000);
    const QByteArray jobs = busyQueueText(100'000);
    const QByteArray partitions = "PartitionName=main\n   State=UP TotalNodes=9000\n\n"
                                  "PartitionName=gpu\n   State=UP TotalNodes=1000\n\n";
    slurm::SharedSnapshot now;
    const double reading = timeOf([&] { now = snapshotOf(nodes, jobs, partitions); });
    for (const QString list : {"c[00001-00016]", "c[00001-09000],gpu[09001-10000]"}) {
        QList<double> times;
        slurm::Impact impact;
        for (int round = 0; round < 5; ++round) {
            times << timeOf([&] {
                const slurm::Action action = slurm::makeAction(
                    slurm::nodeActions(), "down", slurm::expandHostList(list), {{"reason", "power"}}, *now);
                impact = slurm::impactOf(action.effect, *now);
            });
        }
        std::sort(times.begin(), times.end());
        report("the impact of setting " + counted(impact.nodes.size(), "node") + " down",
               QString("%1 ms, %2 of reading the answer's %3; %4 ended and %5 stranded")
                   .arg(qRound(times[2] * 1000))
                   .arg(ratio(times[2], reading), seconds(reading), counted(impact.jobsEnded, "job"),
                        grouped(impact.stranded.size())));
    }
}

} // namespace hpcdeck
