#include "services/core/error.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/typed_values.h"
#include "services/workflows/act.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// What local nodes cannot show: GPUs, and large arrays.
class ImpactTest : public QObject {
    Q_OBJECT

    static slurm::Impact impactOn(const QByteArray& jobs, const slurm::ActionSet& set, const QString& verb,
                                  const QStringList& targets)
    {
        const slurm::SharedSnapshot now =
            snapshotOf(nodeText("g1", {"Gres=gpu:4"}) + nodeText("g2", {"Gres=gpu:2"}) +
                           nodeText("g3", {"Gres=gpu:8", "State=DOWN"}),
                       jobs);
        return slurm::impactOf(slurm::makeAction(set, verb, targets, {{"reason", "fan"}}, *now).effect, *now);
    }
    static QString outcomeOf(const std::function<QString()>& read)
    {
        try {
            return read();
        } catch (const Error& error) {
            return error.summary() + ' ' + error.advice();
        }
    }

private Q_SLOTS:
    void onlyWhatIsInServiceIsLost()
    {
        const auto asking = [](const QByteArray& id, const QByteArray& gpus) {
            return jobText(id, "PENDING", "Resources", "job", {}, "cpu=2,node=1,gres/gpu=" + gpus);
        };
        const slurm::Impact impact = impactOn(asking("1", "2") + asking("2", "4") + asking("3", "8"),
                                              slurm::nodeActions(), "drain", {"g1", "g3"});
        VERIFY_HAS(impact.sentences.join(' '), "Partition main loses 8 of 16 CPUs and 4 of 6 GPUs.");
        QCOMPARE(impact.stranded, QStringList("2"));
    }

    void anArraysTasksAreCounted()
    {
        const auto ended = [](const QStringList& ids) {
            return impactOn(jobText("4_[1-9]", "PENDING", "Priority"), slurm::jobActions(), "cancel", ids)
                .jobsEnded;
        };
        QCOMPARE(ended({"4"}), 9);
        QCOMPARE(ended({"4_[1-9]"}), 9);
        QCOMPARE(ended({"4_[2-4]", "4_7"}), 4);
        QCOMPARE(ended({"4_12"}), 0);
    }

    void aNodeKeepsOnlyAReasonThatLasts_data()
    {
        QTest::addColumn<QByteArray>("state");
        QTest::addColumn<QByteArray>("reason");
        QTest::addColumn<QString>("drain");
        QTest::addColumn<QString>("reboot");
        const auto row = [](const char* state, const char* reason, const QString& drain,
                            const QString& reboot) {
            QTest::addRow("%s %s", state, reason)
                << QByteArray(state) << QByteArray(reason) << drain << reboot;
        };
        const QString asap = "reboot ASAP NextState=RESUME Reason=fan";
        row("IDLE+DRAIN", "bad DIMM", "", "reboot");
        row("IDLE+DRAIN", "bad DIMM : reboot issued", "", "update Reason=bad DIMM, reboot");
        row("DOWN", "bad DIMM", "update State=DRAIN Reason=bad DIMM", "reboot NextState=DOWN");
        row("IDLE", "stale", "update State=DRAIN Reason=fan", asap);
        row("DOWN+NOT_RESPONDING", "Not responding", "update State=DRAIN Reason=fan", asap);
        row("IDLE+DRAIN", "rolling maintenance", "update State=DRAIN Reason=fan", "reboot");
        row("IDLE+DRAIN", "being removed by hpcdeck", "update State=DRAIN Reason=fan", "reboot");
        row("IDLE+DRAIN", "rolling maintenance: its check failed",
            "update State=DRAIN Reason=fan; rolling maintenance: its check failed", "reboot");
        row("MIXED+DRAIN+REBOOT_REQUESTED NextState=RESUME", "kernel",
            "cancel_reboot, update State=DRAIN Reason=fan, reboot", "");
        row("DOWN+DRAIN+REBOOT_ISSUED NextState=RESUME", "kernel : reboot issued",
            "update State=RESUME, update State=DRAIN Reason=fan", "");
    }

    void aNodeKeepsOnlyAReasonThatLasts()
    {
        const QFETCH(QByteArray, state);
        const QFETCH(QByteArray, reason);
        const slurm::SharedSnapshot now = snapshotOf(nodeText("n1", {"State=" + state, "Reason=" + reason}));
        for (const char* verb : {"drain", "reboot"}) {
            QStringList lines;
            for (const QStringList& words :
                 slurm::makeAction(slurm::nodeActions(), verb, {"n1"}, {{"reason", "fan"}}, *now).commands) {
                lines << words.sliced(1).join(' ').remove(" NodeName=n1").remove(" n1");
            }
            QTEST(lines.join(", "), verb);
        }
    }

    void yesDoesNotEndAJobByItsLimit()
    {
        slurm::Snapshot now;
        now.jobs << slurm::Job{.id = "7", .state = "RUNNING", .elapsed = "2:00:00"};
        const auto doubtOf = [&](const QString& limit) {
            return slurm::makeAction(slurm::jobActions(), "set", {"7"}, {{"time_limit", limit}}, now).doubt;
        };
        QVERIFY(doubtOf("90m"));
        QVERIFY(!doubtOf("3h"));
    }

    void aLimitIsReadAsSlurmReadsIt()
    {
        const auto read = [](const QString& text) {
            return outcomeOf([&] { return slurm::timeLimitFrom(text, "the limit"); });
        };
        QCOMPARE(read("90"), "01:30:00");
        QCOMPARE(read("2:30"), "00:03:00");
        QCOMPARE(read("1-2"), "1-02:00:00");
        QCOMPARE(read(" 36H "), "1-12:00:00");
        VERIFY_HAS(read("+10m"), "Write the whole limit");
        QCOMPARE(read("1h30m"), "01:30:00");
        QCOMPARE(read("7 days"), "7-00:00:00");
        VERIFY_HAS(read("1M"), "ambiguous");
    }

    void aLimitWithOneColonIsSaidInWordsAndNeedsAReader_data()
    {
        QTest::addColumn<QString>("action");
        QTest::addColumn<QString>("input");
        QTest::newRow("a job") << "job set"
                               << "time_limit";
        QTest::newRow("a partition's longest") << "partition set"
                                               << "max_time";
        QTest::newRow("a partition's default") << "partition set"
                                               << "default_time";
        QTest::newRow("a new reservation") << "reservation create"
                                           << "duration";
        QTest::newRow("a changed reservation") << "reservation change"
                                               << "duration";
        QTest::newRow("a window") << "node reserve"
                                  << "duration";
    }

    void aLimitWithOneColonIsSaidInWordsAndNeedsAReader()
    {
        const QFETCH(QString, action);
        const QFETCH(QString, input);
        const auto set =
            *std::find_if(slurm::actionSets().begin(), slurm::actionSets().end(),
                          [&](const slurm::ActionSet* one) { return action.startsWith(one->noun); });
        workflows::ActionRequest request{
            set, action.section(' ', 1), {"7"}, {{input, "36:00"}, {"start", "2d"}}};
        const workflows::Proposal proposal{
            slurm::makeAction(*set, request.verb, request.targets, request.values)};
        const Question review = workflows::reviewOf(proposal, {});
        QCOMPARE(review.detail.count(": 36 minutes."), 1);
        VERIFY_HAS(review.warnings.join(' '), "as minutes and seconds");
        workflows::requireSound(request, {});
        request.isUnattended = true;
        QCOMPARE(errorOf([&] { workflows::requireSound(request, {}); }).advice(), "Write 36h or 36m.");
        request.values[input] = "36:00:00";
        workflows::requireSound(request, {});
    }
};

SUITE(ImpactTest, "impact")

} // namespace hpcdeck

#include "impact_test.moc"
