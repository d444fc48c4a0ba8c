#include "services/monitor/node_checks.h"
#include "services/monitor/pace.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/health.h"
#include "services/slurm/waiting.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class HealthTest : public QObject {
    Q_OBJECT

    static QStringList messages(const QList<Finding>& findings)
    {
        QStringList texts;
        std::transform(findings.begin(), findings.end(), std::back_inserter(texts),
                       [](const Finding& finding) { return finding.kind + ' ' + finding.message; });
        return texts;
    }

private Q_SLOTS:
    void aSoundClusterHasNoFinding()
    {
        QCOMPARE(messages(slurm::diagnose(
                     *snapshotOf(nodeText("n1") + nodeText("n2", {"State=IDLE+CLOUD+POWERED_DOWN"}),
                                 jobText("1", "PENDING", "Priority")))),
                 QStringList());
    }

    void groupsByCauseWithTheWorstFirst()
    {
        const QList<Finding> findings = slurm::diagnose(*snapshotOf(manyNodesText(1000)));
        QCOMPARE(messages(findings), QStringList({"not-responding 4 nodes: not responding",
                                                  "drained 11 nodes: Kill task failed (drained)"}));
        QCOMPARE(findings[0].subject, "c[00008,00259,00510,00761]");
        VERIFY_HAS(findings[1].advice, "Reboot");
        VERIFY_HAS(findings[1].evidence, "set by root");
    }

    void aNodeThatIsOffHasNoLoad()
    {
        QCOMPARE(snapshotOf(nodeText("n1", {"State=IDLE", "CPULoad=3"}))->node("n1")->load, 3.0);
        QVERIFY(!snapshotOf(nodeText("n1", {"State=IDLE+POWERED_DOWN", "CPULoad=3"}))->node("n1")->load);
    }

    void findsEachKind()
    {
        const auto kindWith = [](const QByteArrayList& lines, const QByteArray& jobs = {},
                                 const QByteArray& partitions = {}) {
            return slurm::diagnose(
                       *snapshotOf(nodeText("a1") + nodeText("a2") + nodeText("n1", lines), jobs, partitions))
                .value(0)
                .kind;
        };
        QCOMPARE(kindWith({"State=DOWN", "Reason=fan"}), "down");
        QCOMPARE(kindWith({"State=IDLE+DRAIN+INVALID_REG", "Reason=Low RealMemory"}), "invalid-registration");
        QCOMPARE(kindWith({"CPUAlloc=0 CPUTot=8 CPULoad=30"}), "high-load");
        QCOMPARE(kindWith({"State=ALLOCATED", "CPUAlloc=8 CPUTot=8 CPULoad=0.01"}), "low-load");
        QCOMPARE(kindWith({"RealMemory=64000 AllocMem=0 FreeMem=100"}), "low-memory");
        QCOMPARE(kindWith({"NodeAddr=n1 Version=21.08.5"}), "mixed-versions");
        QCOMPARE(kindWith({"State=IDLE+COMPLETING"}, jobText("1", "COMPLETING", "None", "j", "n1")),
                 "stuck-completing");
        QCOMPARE(kindWith({}, jobText("1", "PENDING", "DependencyNeverSatisfied")), "never-starts");
        QCOMPARE(kindWith({}, {}, "PartitionName=p State=DRAIN\n"), "partition-not-up");
    }

    void aUsersImpossibleJobAndAPowerDownAreNoProblems()
    {
        const auto findingOf = [](const QByteArray& state, const QByteArray& jobs = {}) {
            return slurm::diagnose(
                       *snapshotOf(nodeText("n1", {"State=" + state, "Reason=POWER_DOWN_ASAP"}), jobs))
                .value(0);
        };
        const Finding job = findingOf("IDLE", jobText("1", "PENDING", "QOSMaxCpuPerJobLimit"));
        QCOMPARE(job.kind, "never-starts");
        QVERIFY(!job.isProblem());
        for (const char* state : {"ALLOCATED+DRAIN+POWER_DOWN", "IDLE+CLOUD+DRAIN+POWER_DOWN"}) {
            QCOMPARE(findingOf(state).kind, "powering-down");
            QVERIFY(!findingOf(state).isProblem() && !findingOf(state).advice.contains("resume"));
        }
        QVERIFY(findingOf("ALLOCATED+DRAIN+POWER_DOWN+NOT_RESPONDING").isProblem());
        QVERIFY(findingOf("IDLE+DRAIN+POWERED_DOWN").isProblem());
    }

    void nodesThatAJobHasLongWaitedForAreStuckPoweringUp()
    {
        const QByteArray starting = "State=ALLOCATED+CLOUD+NOT_RESPONDING+POWERING_UP";
        const QByteArray job =
            jobText("1", "CONFIGURING", "None", "j", "n1").replace("N/A", "2026-03-01T10:40:00");
        const slurm::SharedSnapshot snapshot =
            snapshotOf(nodeText("n1", {starting}) + nodeText("n2", {starting}), job);
        QCOMPARE(
            messages(slurm::diagnose(*snapshot)),
            QStringList({"stuck-powering-up 1 node: stuck powering up", "powering-up 1 node: powering up"}));
        QVERIFY(!snapshot->nodes.first().isInService());
    }

    void aJobIsNotGivenUpJustAfterItsPartitionHasGrown()
    {
        const auto isHopeless = [](const QByteArray& reason, const QByteArray& slurmdStart,
                                   const QByteArray& size) {
            const slurm::SharedSnapshot snapshot =
                snapshotOf(nodeText("n1", {"BootTime=None SlurmdStartTime=2026-03-01T" + slurmdStart}),
                           jobText("1", "PENDING", reason), "PartitionName=main State=UP " + size + '\n');
            return slurm::whyWaiting(snapshot->jobs[0], *snapshot).isHopeless;
        };
        QVERIFY(!isHopeless("PartitionConfig", "10:59:00", "TotalNodes=1"));
        QVERIFY(isHopeless("PartitionConfig", "10:30:00", "TotalNodes=1"));
        QVERIFY(!isHopeless("PartitionNodeLimit", "09:00:00", "TotalNodes=1"));
        QVERIFY(isHopeless("PartitionNodeLimit", "10:59:00", "TotalNodes=4 TotalCPUs=32 MinNodes=2"));
    }

    void aCloudsRefusalIsToldToTheJobAndTheOperator_data()
    {
        QTest::addColumn<QString>("reason");
        QTest::addColumn<QString>("told");
        QTest::addColumn<QString>("advice");
        QTest::newRow("AWS, capacity") << "(Code:InsufficientInstanceCapacity)Failure when resuming nodes"
                                       << "has no capacity for n[1-2] (InsufficientInstanceCapacity)."
                                       << "no free machine";
        QTest::newRow("AWS, quota")
            << "(Code:VcpuLimitExceeded)Temporarily disabling node due to insufficient capacity"
            << "has no quota left for n[1-2] (VcpuLimitExceeded)."
            << "quota is used up";
        QTest::newRow("AWS, too many requests") << "(Code:RequestLimitExceeded)Failure when resuming nodes"
                                                << "has refused the order for n[1-2] (RequestLimitExceeded)."
                                                << "ResumeProgram";
        QTest::newRow("Google, capacity") << "GCP Error: ZONE_RESOURCE_POOL_EXHAUSTED: The zone is full"
                                          << "has no capacity for n[1-2] (ZONE_RESOURCE_POOL_EXHAUSTED)."
                                          << "no free machine";
        QTest::newRow("Google, quota") << "GCP Error: Quota 'C2_CPUS' exceeded. Limit: 8.0"
                                       << "has no quota left for n[1-2]."
                                       << "quota is used up";
        QTest::newRow("an operator's own") << "no capacity in the rack"
                                           << "down, drained or reserved."
                                           << "cannot reach slurmd";
    }

    void aCloudsRefusalIsToldToTheJobAndTheOperator()
    {
        QFETCH(QString, reason);
        QFETCH(QString, told);
        QFETCH(QString, advice);
        const QByteArrayList down{"State=DOWN+CLOUD+POWERED_DOWN+NOT_RESPONDING",
                                  "Reason=" + reason.toUtf8()};
        const slurm::SharedSnapshot snapshot =
            snapshotOf(nodeText("n1", down) + nodeText("n2", down) + nodeText("n3"),
                       jobText("1", "PENDING", "ReqNodeNotAvail") + jobText("2", "PENDING", "JobHeldUser"),
                       "PartitionName=main State=UP\n");
        const QString why = slurm::whyWaiting(snapshot->jobs[0], *snapshot).text;
        QVERIFY2(why.endsWith(told), qPrintable(why));
        QVERIFY(!slurm::whyWaiting(snapshot->jobs[1], *snapshot).text.contains("cloud"));
        const QList<Finding> findings = slurm::diagnose(*snapshot);
        const auto ofNodes = std::ranges::find(findings, "n[1-2]", &Finding::subject);
        QVERIFY(ofNodes != findings.end());
        VERIFY_HAS(ofNodes->advice, advice);
    }

    void explainsWhyAJobWaits()
    {
        const auto why = [](const QByteArray& reason) {
            const slurm::SharedSnapshot snapshot = snapshotOf(
                {}, jobText("1", "PENDING", reason), "PartitionName=main MaxTime=00:30:00 State=UP\n");
            return slurm::whyWaiting(snapshot->jobs[0], *snapshot);
        };
        VERIFY_HAS(why("PartitionTimeLimit").text, "1:00:00, and its partition allows 00:30:00");
        QVERIFY(why("QOSMaxCpuPerJobLimit").isHopeless && !why("QOSMaxJobsPerUserLimit").isHopeless &&
                !why("AssocGrpCpuLimit").isHopeless);
        VERIFY_HAS(why("ReqNodeNotAvail, Reserved for maintenance").text, "maintenance");
        QVERIFY(why("MaxMemPerLimit").isHopeless && !why("MaxPoweredUpNodes").text.contains("QOS"));
        QVERIFY(why("Job's QOS not permitted to use this partition (main allows a not b)").isHopeless);
        VERIFY_HAS(why("AssocGrpWallLimit").text, "used up");
        VERIFY_HAS(why("SomethingNew").text, "SomethingNew");
    }

    void readsANodesOwnAnswer()
    {
        QCOMPARE(messages(monitor::readNodeCheck("motd\n@clock 1\n@disk 40 /\n", 2)), QStringList());
        QCOMPARE(messages(monitor::readNodeCheck("@home\n@disk 99 /var\n@cloud-init x\n", -400)),
                 QStringList({"home /home is not mounted, or hangs", "disk the disk of /var is full",
                              "cloud-init cloud-init reported errors",
                              "clock the clock differs from the head's"}));
    }

    void anActionNamesOnlyWhatWasMeant()
    {
        QCOMPARE(slurm::makeAction(slurm::nodeActions(), "drain", {"n2", "n1"}, {{"reason", "x"}})
                     .commands.first(),
                 QStringList({"scontrol", "update", "NodeName=n[1-2]", "State=DRAIN", "Reason=x"}));
        QCOMPARE(
            slurm::makeAction(slurm::jobActions(), "hold", {"12_[5-9%2]", "13+1"}).commands.first().last(),
            "12_[5-9],13+1");
        QCOMPARE(errorOf([] { slurm::makeAction(slurm::nodeActions(), "resume", {"ALL"}); }).kind(),
                 Error::Kind::Input);
        QCOMPARE(errorOf([] { slurm::makeAction(slurm::nodeActions(), "drain", {"n1"}); }).field(), "reason");
        QCOMPARE(errorOf([] { slurm::makeAction(slurm::jobActions(), "cancel", {"--user=ada"}); }).kind(),
                 Error::Kind::Input);
    }

    void aWatchSparesTheController()
    {
        using namespace std::chrono_literals;
        using monitor::Attention;
        const auto pause = monitor::pauseBeforeRefresh;
        QCOMPARE(pause({Attention::InUse}), 3s);
        QCOMPARE(pause({Attention::InUse, 1s}), 2s);
        QCOMPARE(pause({Attention::Untouched}), 15s);
        QCOMPARE(pause({Attention::Elsewhere}), 30s);
        QCOMPARE(pause({Attention::Hidden}), 60s);
        QCOMPARE(pause({monitor::attentionOffScreen(50)}), 30s);
        QCOMPARE(pause({monitor::attentionOffScreen(51)}), 60s);
        QCOMPARE(pause({Attention::Hidden, 600s}), 600s);
        QCOMPARE(pause({.attention = Attention::InUse, .lastTook = 5s}), 20s);
        QCOMPARE(pause({.failures = 3}), 4s);
        QCOMPARE(pause({.failures = 100}), 60s);
        QCOMPARE(monitor::pauseToWholeSecond(3s, QTime(9, 0, 0, 300)), 2720ms);
        QCOMPARE(monitor::pauseToWholeSecond(3s, QTime(9, 0, 0, 800)), 3220ms);
    }
};

SUITE(HealthTest, "health")

} // namespace hpcdeck

#include "health_test.moc"
