#include "tests/support/samples.h"

#include "models/tables/registry.h"
#include "services/slurm/slurm.h"

namespace hpcdeck {

QByteArray nodeText(const QByteArray& name, const QByteArrayList& lines)
{
    QByteArrayList all{"CPUAlloc=0 CPUEfctv=8 CPUTot=8 CPULoad=0.10",
                       "AvailableFeatures=(null)",
                       "Gres=(null)",
                       "NodeAddr=" + name + " NodeHostName=" + name + " Version=22.05.8",
                       "OS=Linux 6.1.0 #1 SMP ",
                       "RealMemory=64000 AllocMem=0 FreeMem=60000 Sockets=2 Boards=1",
                       "State=IDLE ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A",
                       "Partitions=main ",
                       "BootTime=2026-03-01T09:00:00 SlurmdStartTime=2026-03-01T09:00:10",
                       "CfgTRES=cpu=8,mem=64000M,billing=8",
                       "AllocTRES=",
                       "CurrentWatts=0 AveWatts=0"};
    for (const QByteArray& line : lines) {
        const auto same = std::find_if(all.begin(), all.end(), [&](const QByteArray& other) {
            return other.startsWith(line.first(line.indexOf('=') + 1));
        });
        (same == all.end() ? all.emplace_back() : *same) = line;
    }
    return "NodeName=" + name + " Arch=x86_64 CoresPerSocket=4 \n   " + all.join("\n   ") + "\n\n";
}

QByteArray manyNodesText(int count)
{
    QByteArray text;
    for (int index = 0; index < count; ++index) {
        const bool gpu = index >= count - count / 10;
        QByteArrayList lines = gpu ? QByteArrayList{"Gres=gpu:a100:4", "Partitions=gpu"} : QByteArrayList();
        if (index % 97 == 5) {
            lines << "State=IDLE+DRAIN"
                  << "Reason=Kill task failed [root@2026-03-01T10:00:00]";
        } else if (index % 251 == 7) {
            lines << "State=DOWN+NOT_RESPONDING"
                  << "Reason=Not responding [slurm@2026-03-01T10:00:00]";
        } else if (index % 5 != 0) {
            lines << "State=ALLOCATED"
                  << "CPUAlloc=8 CPUTot=8 CPULoad=7.9";
        }
        text += nodeText((gpu ? "gpu" : "c") + QByteArray::number(index + 1).rightJustified(5, '0'), lines);
    }
    return text;
}

QByteArray jobText(const QByteArray& id, const QByteArray& state, const QByteArray& reason,
                   const QByteArray& name, const QByteArray& nodes, const QByteArray& resources)
{
    return id + "|ada|~(null)|~" + state + "|main|~" + reason + "|~" + nodes +
           "|(null)|0:00|1:00:00|1|2|100|2026-03-01T10:00:00|N/A|2026-03-01T10:30:00|" + resources +
           "|N/A|~N/A|~N/A|~2|" + name + "|~\n";
}

slurm::SharedSnapshot snapshotOf(const QByteArray& nodes, const QByteArray& jobs,
                                 const QByteArray& partitions)
{
    return snapshotOf({{&slurm::queries::nodes(), nodes},
                       {&slurm::queries::partitions(), partitions},
                       {&slurm::queries::jobs(), jobs}});
}

slurm::SharedSnapshot snapshotOf(const QList<std::pair<const slurm::Query*, QByteArray>>& answers)
{
    const auto part = [](const QByteArray& name, const QByteArray& text) {
        return "\n~|~ " + name + '\n' + text + "\n~|~ 0\n\n~|~\n";
    };
    // An hour after the times in the samples.
    QByteArray whole = part("clock", "1772362800");
    slurm::Queries queries;
    for (const auto& [query, text] : answers) {
        whole += part(query->name.toUtf8(), text);
        queries << query;
    }
    return slurm::readSnapshot(whole, "~|~", queries);
}

tables::SharedTable tableCalled(const QString& name, const slurm::SharedSnapshot& snapshot)
{
    return tables::viewCalled(name)->table->fromSnapshot(snapshot);
}

} // namespace hpcdeck
