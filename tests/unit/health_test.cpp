#include "models/live/watch.h"
#include "services/slurm/actions.h"
#include "services/slurm/health.h"
#include "services/slurm/waiting.h"
#include "services/workflows/node_checks.h"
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
        QCOMPARE(messages(diagnose(
                     *snapshotOf(nodeText("n1") + nodeText("n2", {"State=IDLE+CLOUD+POWERED_DOWN"}), jobText("1", "PENDING", "Priority")))),
                 QStringList());
    }

    void groupsByCauseWithTheWorstFirst()
    {
        const QList<Finding> findings = diagnose(*snapshotOf(manyNodesText(1000)));
        QCOMPARE(messages(findings),
                 QStringList({"not-responding 4 nodes: not responding", "drained 11 nodes: Kill task failed (drained)"}));
        QCOMPARE(findings[0].subject, "c[00008,00259,00510,00761]");
        VERIFY_HAS(findings[1].advice, "Reboot");
        VERIFY_HAS(findings[1].evidence, "set by root");
    }

    void findsEachKind()
    {
        const auto kindWith = [](const QByteArrayList& lines, const QByteArray& jobs = {}, const QByteArray& partitions = {}) {
            return diagnose(*snapshotOf(nodeText("a1") + nodeText("a2") + nodeText("n1", lines), jobs, partitions)).value(0).kind;
        };
        QCOMPARE(kindWith({"State=DOWN", "Reason=fan"}), "down");
        QCOMPARE(kindWith({"State=IDLE+DRAIN+INVALID_REG", "Reason=Low RealMemory"}), "invalid-registration");
        QCOMPARE(kindWith({"CPUAlloc=0 CPUTot=8 CPULoad=30"}), "high-load");
        QCOMPARE(kindWith({"State=ALLOCATED", "CPUAlloc=8 CPUTot=8 CPULoad=0.01"}), "low-load");
        QCOMPARE(kindWith({"RealMemory=64000 AllocMem=0 FreeMem=100"}), "low-memory");
        QCOMPARE(kindWith({"NodeAddr=n1 Version=21.08.5"}), "mixed-versions");
        QCOMPARE(kindWith({"State=IDLE+COMPLETING"}, jobText("1", "COMPLETING", "None", "j", "n1")), "stuck-completing");
        QCOMPARE(kindWith({}, jobText("1", "PENDING", "DependencyNeverSatisfied")), "never-starts");
        QCOMPARE(kindWith({}, {}, "PartitionName=p State=DRAIN\n"), "partition-not-up");
    }

    void explainsWhyAJobWaits()
    {
        const auto why = [](const QByteArray& reason) {
            const SharedSnapshot snapshot =
                snapshotOf({}, jobText("1", "PENDING", reason), "PartitionName=main MaxTime=00:30:00 State=UP\n");
            return whyWaiting(snapshot->jobs[0], *snapshot);
        };
        VERIFY_HAS(why("PartitionTimeLimit").text, "1:00:00, and its partition allows 00:30:00");
        QVERIFY(why("QOSMaxCpuPerJobLimit").isHopeless && !why("QOSMaxJobsPerUserLimit").isHopeless && !why("AssocGrpCpuLimit").isHopeless);
        VERIFY_HAS(why("ReqNodeNotAvail, Reserved for maintenance").text, "maintenance");
        VERIFY_HAS(why("SomethingNew").text, "SomethingNew");
    }

    void readsANodesOwnAnswer()
    {
        QCOMPARE(messages(readNodeCheck("motd\n@clock 1\n@disk 40 /\n", 2)), QStringList());
        QCOMPARE(messages(readNodeCheck("@home\n@disk 99 /var\n@cloud-init x\n", -400)),
                 QStringList({"home /home is not mounted, or hangs", "disk the disk of /var is full",
                              "cloud-init cloud-init reported errors", "clock the clock differs from the head's"}));
    }

    void anActionNamesOnlyWhatWasMeant()
    {
        QCOMPARE(Action::onNodes("drain", {"n2", "n1"}, "x").words,
                 QStringList({"scontrol", "update", "NodeName=n[1-2]", "State=DRAIN", "Reason=x"}));
        QCOMPARE(Action::onJobs("hold", {"12_[5-9%2]", "13+1"}).words.last(), "12_[5-9],13+1");
        QCOMPARE(errorOf([] { Action::onNodes("resume", {"ALL"}); }).kind(), Error::Kind::Input);
        QCOMPARE(errorOf([] { Action::onNodes("drain", {"n1"}); }).field(), "reason");
        QCOMPARE(errorOf([] { Action::onJobs("cancel", {"--user=ada"}); }).kind(), Error::Kind::Input);
    }

    void aWatchSparesTheController()
    {
        using namespace std::chrono_literals;
        QCOMPARE(Watch::pauseAfter(50ms, true, 0), 2s);
        QCOMPARE(Watch::pauseAfter(50ms, false, 0), 15s);
        QCOMPARE(Watch::pauseAfter(5s, true, 0), 20s);
        QCOMPARE(Watch::pauseAfter(0s, true, 3), 4s);
        QCOMPARE(Watch::pauseAfter(0s, true, 100), 60s);
    }
};

SUITE(HealthTest, "health")

} // namespace hpcdeck

#include "health_test.moc"
