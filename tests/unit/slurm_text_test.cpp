#include "services/core/files.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class SlurmTextTest : public QObject {
    Q_OBJECT

    slurm::SharedSnapshot m_snapshot;

    const slurm::Node& nodeWith(const QByteArrayList& lines)
    {
        m_snapshot = snapshotOf(nodeText("n1", lines));
        return m_snapshot->nodes.at(0);
    }

    static QString field(const slurm::Node& node, const QString& name)
    {
        const auto fields = slurm::fieldsOf(node.record);
        return QHash<QString, QString>(fields.begin(), fields.end()).value(name);
    }

private Q_SLOTS:
    void keepsAReasonWholeAndItsStampApart()
    {
        const slurm::Node& node = nodeWith({"Reason=epilog job=7 host=x failed [root@2026-03-01T10:00:00]"});
        QCOMPARE(node.reason, "epilog job=7 host=x failed");
        QCOMPARE(node.reasonBy, "root");
        QCOMPARE(node.reasonAt, QDateTime({2026, 3, 1}, {10, 0}, Qt::UTC));
        QCOMPARE(field(node, "job"), QString());
        QCOMPARE(nodeWith({"Reason=see [a@b] [ada@example.org@2026-03-01T10:00:00]"}).reason, "see [a@b]");
    }

    void aReasonsSecondLineIsNoField()
    {
        const slurm::Node& node = nodeWith(
            {"State=DOWN", "Reason=first [root@2026-03-01T10:00:00]\n          State=IDLE", "Comment=after"});
        QCOMPARE(node.reason, "first\nState=IDLE");
        QCOMPARE(node.state, "DOWN");
        QCOMPARE(node.comment, "after");
    }

    void freeTextStaysWhole()
    {
        const slurm::Node& node =
            nodeWith({"Comment=a=b c State=DOWN\nNodeName=forged", R"(Extra={"a": "b c"})"});
        QCOMPARE(m_snapshot->nodes.size(), 1);
        QCOMPARE(node.comment, "a=b c State=DOWN\nNodeName=forged");
        QCOMPARE(field(node, "OS"), "Linux 6.1.0 #1 SMP");
        QCOMPARE(field(node, "Extra"), R"({"a": "b c"})");
    }

    void readsStates()
    {
        for (const auto& [text, condition] : QList<std::pair<QByteArray, slurm::Condition>>{
                 {"IDLE+CLOUD+POWERED_DOWN", slurm::Condition::PoweredDown},
                 {"IDLE+CLOUD+POWERED_DOWN+NOT_RESPONDING", slurm::Condition::PoweredDown},
                 {"MIXED+PLANNED", slurm::Condition::Mixed},
                 {"ALLOCATED+DRAIN", slurm::Condition::Draining},
                 {"IDLE+DRAIN", slurm::Condition::Drained},
                 {"IDLE*", slurm::Condition::Down},
                 {"IDLE+DRAIN+INVALID_REG", slurm::Condition::Down},
                 {"DOWN+REBOOT_ISSUED", slurm::Condition::Rebooting},
                 {"IDLE+RESERVED", slurm::Condition::Reserved},
                 {"MIXED+MAINTENANCE+RESERVED", slurm::Condition::Maintenance},
                 {"MIXED+CLOUD+POWERING_UP", slurm::Condition::PoweringUp},
                 {"FUTURE", slurm::Condition::PoweredDown}}) {
            QVERIFY2(nodeWith({"State=" + text}).condition == condition, text);
        }
        QCOMPARE(nodeWith({"State=IDLE+CLOUD+NEW_IN_2030"}).flags, QStringList({"CLOUD", "NEW_IN_2030"}));
    }

    void whatIsAbsentIsNotZero()
    {
        m_snapshot =
            snapshotOf(nodeText("n1", {"CPUAlloc=0 CPUTot=8 CPULoad=N/A", "RealMemory=1 FreeMem=N/A"})
                           .replace("   Partitions=main \n", ""));
        const slurm::Node& node = m_snapshot->nodes.at(0);
        QVERIFY(!node.load && !node.memoryFreeMb && !node.gpus && !node.gpusAllocated &&
                node.partitions.isEmpty());
    }

    void countsEachGpuOnce()
    {
        QCOMPARE(nodeWith({"Gres=gpu:a100:2(S:2,7),vis:no_consume:1"}).gpus, 2);
        QCOMPARE(nodeWith({"Gres=gpu:v100:2,gpu:t4:1,gpumem:16G"}).gpus, 3);
        QCOMPARE(nodeWith({"CfgTRES=cpu=8,gres/gpu=8,gres/gpu:a100=8"}).gpus, 8);
        QCOMPARE(nodeWith({"CfgTRES=cpu=8,gres/gpu=8", "AllocTRES=cpu=1,gres/gpu=3,gres/gpu:a100=3"})
                     .gpusAllocated,
                 3);
        QCOMPARE(nodeWith({"Gres=gpu:4", "GresUsed=gpu:(null):2(IDX:0,3)"}).gpusAllocated, 2);
        const slurm::Node partlyTracked =
            nodeWith({"Gres=gpu:a100:2,gpu:v100:14", "CfgTRES=cpu=8,gres/gpu:a100=2", "AllocTRES=cpu=1",
                      "GresUsed=gpu:a100:0(IDX:N/A),gpu:v100:5(IDX:2-6)"});
        QCOMPARE(partlyTracked.gpus, 16);
        QCOMPARE(partlyTracked.gpusAllocated, 5);
        QCOMPARE(nodeWith({"Gres=gpu:2,shard:8", "GresUsed=gpu:0,shard:(null):2(1/4,1/4)"}).gpusAllocated, 2);
        QCOMPARE(nodeWith({"Gres=gpu:2,shard:8", "GresUsed=gpu:0,shard:2"}).gpusAllocated, 1);
    }

    // As the controllers of local clusters gave them, but for the kernel's name.
    void readsRecordedAnswers_data()
    {
        QTest::addColumn<QString>("release");
        for (const char* release : {"22.05", "24.11", "26.05"}) {
            QTest::newRow(release) << release;
        }
    }
    void readsRecordedAnswers()
    {
        QFETCH(QString, release);
        const auto answer = [&](const slurm::Query& query) {
            return std::pair(&query, readFile(fixture("slurm/" + release + '/' + query.name + ".txt")));
        };
        m_snapshot = snapshotOf({answer(slurm::queries::nodes()), answer(slurm::queries::partitions()),
                                 answer(slurm::queries::jobs()), answer(slurm::queries::reservations())});
        QCOMPARE(m_snapshot->nodes.size(), 2);
        const slurm::Node& busy = *m_snapshot->node("simpl-compute-1");
        VERIFY_HAS(busy.version, release);
        QCOMPARE(busy.condition, slurm::Condition::Mixed);
        QCOMPARE(busy.memoryAllocatedMb, 10);
        const slurm::Node& drained = *m_snapshot->node("simpl-compute-2");
        QCOMPARE(drained.condition, slurm::Condition::Drained);
        QCOMPARE(drained.reason, "fan=2 is loud");
        QCOMPARE(drained.reasonBy, "root");
        QCOMPARE(drained.comment, "ticket 7");
        QCOMPARE(m_snapshot->partition("main")->cpusAllocated, 1);
        QCOMPARE(m_snapshot->usage.pending, 10);
        QCOMPARE(m_snapshot->jobs.value(1).name, "a b|c");
        QCOMPARE(m_snapshot->jobs.value(1).memoryMb, 10);
        QCOMPARE(m_snapshot->reservations.value(0).nodeList, "simpl-compute-2");
    }

    // These controllers keep no accounts, so only what each job asked for tells its GPUs.
    void readsRecordedGpuJobs_data() { readsRecordedAnswers_data(); }
    void readsRecordedGpuJobs()
    {
        QFETCH(QString, release);
        const slurm::SharedSnapshot snapshot =
            snapshotOf({}, readFile(fixture("slurm/" + release + "/gpu_jobs.txt")));
        QMap<QString, int> gpus;
        for (const slurm::Job& job : snapshot->jobs) {
            gpus[job.name] = job.gpus;
        }
        QCOMPARE(gpus, (QMap<QString, int>{
                           {"none", 0}, {"one", 1}, {"per-job", 5}, {"per-node", 6}, {"per-task", 4}}));
    }

    // Debian has neither, so these follow slurm_sprint_node_table in their source.
    void readsOtherReleases()
    {
        const QByteArray v2108 = "NodeName=old1 CoresPerSocket=1 \n   CPUAlloc=2 CPUTot=4 CPULoad=N/A\n   "
                                 "Gres=(null)\n   NodeAddr=old1 NodeHostName=old1 \n"
                                 "   RealMemory=100 AllocMem=0 FreeMem=N/A Sockets=4 Boards=1\n   "
                                 "State=MIXED*+DRAIN ThreadsPerCore=1\n   CapWatts=n/a\n"
                                 "   ExtSensorsJoules=n/s ExtSensorsWatts=0 ExtSensorsTemp=n/s\n   Reason=x "
                                 "[root@2021-09-01T00:00:00]\n   Comment=(null)\n\n";
        const QByteArray v2311 = nodeText("mid1", {"LastBusyTime=2026-03-01T09:00:00 ResumeAfterTime=None",
                                                   "InstanceId=i-1 InstanceType=big"})
                                     .chopped(1) +
                                 "\n   ReservationName=r1\n\n";
        m_snapshot = snapshotOf(v2108 + v2311);
        QCOMPARE(m_snapshot->nodes.size(), 2);
        QCOMPARE(m_snapshot->node("old1")->fullState(), "MIXED+DRAIN+NOT_RESPONDING");
        QCOMPARE(m_snapshot->node("old1")->comment, QString());
        QCOMPARE(field(*m_snapshot->node("mid1"), "ReservationName"), "r1");
    }

    void aNodeInThreePartitionsCountsOnce()
    {
        QByteArray partitions;
        for (const QByteArray name : {"a", "b", "c"}) {
            partitions += "PartitionName=" + name + "\n   Hidden=" + (name == "c" ? "YES" : "NO") +
                          "\n   State=UP TotalCPUs=8 TotalNodes=1\n\n";
        }
        m_snapshot = snapshotOf(nodeText("n1", {"Partitions=a,b,c", "CPUAlloc=2 CPUTot=8"}), {}, partitions);
        QCOMPARE(m_snapshot->usage.cpus, 8);
        QCOMPARE(m_snapshot->usage.cpusAllocated, 2);
        QVERIFY(m_snapshot->partition("c")->hidden);
        QCOMPARE(m_snapshot->partition("c")->cpusAllocated, 2);
    }

    void aJobsNameIsOneField()
    {
        const QByteArray name = "a b|c\n7|d <b> =1+1 \x1b[31m \xff";
        m_snapshot = snapshotOf({}, jobText("1", "RUNNING", "None", name) +
                                        jobText("12_[5-999%4]", "PENDING", "Priority") +
                                        jobText("13+1", "PENDING", "None"));
        QCOMPARE(m_snapshot->jobs.size(), 3);
        QCOMPARE(m_snapshot->jobs[0].name, QString::fromUtf8(name));
        QCOMPARE(m_snapshot->jobs[1].tasks, 995);
        QCOMPARE(m_snapshot->jobs[2].id, "13+1");
        QCOMPARE(m_snapshot->usage.pending, 996);
        QCOMPARE(slurm::tasksInJobId("9_[1,4-10:3%2]"), 4);
    }

    void refusesWhatIsCutOffOrGarbled()
    {
        const QByteArray node = nodeText("n1");
        for (const QByteArray& text :
             {node.first(200), node + "NodeName=n2 Arch=x\n", QByteArray("Segmentation fault\n")}) {
            VERIFY_HAS(errorOf([&] { snapshotOf(text); }).text(), "cannot be read");
        }
        VERIFY_HAS(errorOf([&] { snapshotOf(node, jobText("1", "RUNNING", "None").first(30)); }).text(),
                   "cannot be read");
        QVERIFY(snapshotOf("No nodes in the system\n")->nodes.isEmpty());
    }
};

SUITE(SlurmTextTest, "slurm_text")

} // namespace hpcdeck

#include "slurm_text_test.moc"
