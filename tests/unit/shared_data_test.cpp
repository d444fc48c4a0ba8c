#include "services/core/files.h"
#include "services/slurm/host_list.h"
#include "services/slurm/values.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"

#include <QRegularExpression>

namespace hpcdeck {

class SharedDataTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsRealPartitions()
    {
        for (const char* name : {"data/osc-partitions.txt", "data/meta-partitions.txt"}) {
            const QByteArray text = readFile(sharedFile(name)).trimmed() + '\n';
            const QList<slurm::Partition> partitions = snapshotOf({}, {}, text)->partitions;
            QCOMPARE(partitions.size(), text.count('\n'));
            for (qsizetype index = 0; index < partitions.size(); ++index) {
                const slurm::Partition& partition = partitions[index];
                const QString line = text.split('\n')[index];
                QVERIFY(line.startsWith("PartitionName=" + partition.name + ' '));
                VERIFY_HAS(line, QString(" State=%1 TotalCPUs=%2 TotalNodes=%3 ")
                                     .arg(partition.state)
                                     .arg(partition.cpus)
                                     .arg(partition.nodes));
                QCOMPARE(partition.isDefault, line.contains(" Default=YES"));
                QCOMPARE(slurm::expandHostList(partition.nodeList).size(), partition.nodes);
            }
        }
    }

    void readsRealGres()
    {
        const QRegularExpression gpus(R"((?:^|,)gpu:a100:(\d+))");
        const QStringList lines = readText(sharedFile("data/osc-gres.txt")).split('\n', Qt::SkipEmptyParts);
        QVERIFY(lines.size() > 20);
        for (const QString& line : lines) {
            for (const QString& gres : line.split(' ').mid(1, 2)) {
                const QRegularExpressionMatch expected = gpus.match(gres);
                QCOMPARE(slurm::gpusInGres(gres.toStdString()),
                         expected.hasMatch() ? std::optional(expected.captured(1).toInt()) : std::nullopt);
            }
        }
    }
};

SUITE(SharedDataTest, "shared_data")

} // namespace hpcdeck

#include "shared_data_test.moc"
