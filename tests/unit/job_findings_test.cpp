#include "services/jobs/failing_nodes.h"
#include "services/monitor/gpu_check.h"
#include "services/monitor/scheduler_findings.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class JobFindingsTest : public QObject {
    Q_OBJECT

    // "ada sim n1 F5" is five failed jobs of that name, and "ada 7_ n1 C2" two completed tasks of array 7.
    // The latest come first.
    static QList<slurm::Run> runsOf(const QString& text)
    {
        QList<slurm::Run> runs;
        for (const QString& group : text.split(", ")) {
            const QStringList words = group.split(' ');
            for (int count = words[3].sliced(1).toInt(); count > 0; --count) {
                const QString id =
                    (words[1].endsWith('_') ? words[1] : QString()) + QString::number(runs.size());
                const QHash<QChar, QString> states{{'F', "FAILED"}, {'C', "COMPLETED"}, {'T', "TIMEOUT"}};
                runs << slurm::Run{.id = id,
                                   .name = words[1],
                                   .user = words[0],
                                   .state = states[words[3][0]],
                                   .nodeList = words[2],
                                   .nodes = 1,
                                   .start = 1};
            }
        }
        return runs;
    }
    static QString joined(const QList<Finding>& findings, QString Finding::*field)
    {
        QStringList texts;
        for (const Finding& finding : findings) {
            texts << finding.*field;
        }
        return texts.join(' ');
    }

private Q_SLOTS:
    void aNodeIsBlamedOnlyForWhatIsItsOwn_data()
    {
        QTest::addColumn<QString>("runs");
        QTest::addColumn<QString>("blamed");
        const QString others = ", cy ok n2 C4, cy ok n3 C4, cy ok n4 C4";
        QTest::newRow("two users") << "ada a n1 F3, bob b n1 F3" + others << "n1";
        QTest::newRow("two such nodes")
            << "ada a n1 F3, bob b n1 F3, ada a n5 F3, bob b n5 F3" + others << "n1 n5";
        QTest::newRow("arrays that work elsewhere")
            << "ada 1_ n1 F3, bob 2_ n1 F3, ada 1_ n2 C2, bob 2_ n3 C2" + others << "n1";
        QTest::newRow("a broken array elsewhere")
            << "ada a n1 F3, bob b n1 F3, dee 1_ n2 F200" + others << "n1";
        QTest::newRow("after a long good time") << "ada a n1 F3, bob b n1 F3, cy ok n1 C24" + others << "n1";
        QTest::newRow("one broken array") << "ada 1_ n1 F25" + others << "";
        QTest::newRow("and a stray failure") << "bob b n1 F1, ada a n1 F25" + others << "";
        QTest::newRow("two broken arrays") << "ada 1_ n1 F9, bob 2_ n1 F9" + others << "";
        QTest::newRow("work that fails anywhere")
            << "ada a n1 F4, bob b n1 F4, ada a n2 F1, bob b n3 F1" + others << "";
        QTest::newRow("an outage") << "ada a n[1-3] F4, bob b n[1-3] F4" + others << "";
        QTest::newRow("time limits") << "ada a n1 T5, bob b n1 T5" + others << "";
        QTest::newRow("it works again") << "cy ok n1 C3, ada a n1 F5, bob b n1 F5" + others << "";
        QTest::newRow("nothing to compare") << "ada a n1 F5, bob b n1 F5"
                                            << "";
    }

    void aNodeIsBlamedOnlyForWhatIsItsOwn()
    {
        const QFETCH(QString, runs);
        const QFETCH(QString, blamed);
        QCOMPARE(joined(jobs::findFailingNodes(runsOf(runs)), &Finding::subject), blamed);
    }

    void badLuckAmongManyNodesIsNoFinding()
    {
        QRandomGenerator random(17);
        QStringList runs;
        for (int run = 0; run < 30'000; ++run) {
            runs << QString("u%1 j%2 n%3 %4")
                        .arg(random.bounded(3))
                        .arg(run)
                        .arg(run % 1000)
                        .arg(random.bounded(4) == 0 ? "F1" : "C1");
        }
        QCOMPARE(joined(jobs::findFailingNodes(runsOf(runs.join(", "))), &Finding::subject), "");
        runs.prepend("u0 a n7 F7, u1 b n7 F7");
        QCOMPARE(joined(jobs::findFailingNodes(runsOf(runs.join(", "))), &Finding::subject), "n7");
    }

    void theSchedulersTroublesAreTold()
    {
        const auto kindsFor = [](const QByteArray& lines, qint64 requests, const store::Counts& earlier) {
            const QByteArray report = "sdiag output at Tue Dec 29 08:50:01 2026 (1100)\n" + lines +
                                      "\nRemote Procedure Call statistics by user\n\troot (0) count:999999 "
                                      "ave_time:1 total_time:1\n"
                                      "\tada (1000) count:" +
                                      QByteArray::number(requests) + " ave_time:1 total_time:1\n\n";
            return joined(monitor::findingsOnScheduler(slurm::queries::parseStatistics(report), earlier),
                          &Finding::kind);
        };
        const store::Counts earlier{1000, 30, {{"ada", 5000}}};
        const QByteArray main =
            "Main schedule statistics (microseconds):\n\tLast cycle:   2100000\n\tMean cycle:   ";
        const QByteArray backfill =
            "Backfilling stats\n\tLast cycle: 30000123\n\tLast queue length: 900\n\tLast depth cycle: ";
        QCOMPARE(kindsFor(main + "1500000\n", 0, {}), "slow-scheduler");
        QCOMPARE(kindsFor(main + "900\n", 0, {}), "");
        QCOMPARE(kindsFor(backfill + "100\n", 0, {}), "slow-scheduler");
        QCOMPARE(kindsFor(backfill + "900\n", 0, {}), "");
        QCOMPARE(kindsFor("DBD Agent queue size: 45\n", 0, earlier), "accounting-queue");
        QCOMPARE(kindsFor("DBD Agent queue size: 25\n", 0, earlier), "");
        QCOMPARE(kindsFor("DBD Agent queue size: 45\n", 0, {}), "");
        QCOMPARE(kindsFor("DBD Agent queue size: 4500\n", 0, {}), "accounting-queue");
        QCOMPARE(kindsFor({}, 7000, earlier), "request-flood");
        QCOMPARE(kindsFor({}, 6900, earlier), "");
        const store::Counts justNow{1090, 0, {{"ada", 5000}}};
        QCOMPARE(kindsFor({}, 5230, justNow), "");
        QCOMPARE(kindsFor({}, 6200, justNow), "request-flood");
        QCOMPARE(kindsFor({}, 7'000'000, {}), "");
    }

    // Written from nvidia-smi's manual: no real GPU has been asked.
    void gpusAreCountedAndTheirErrorsTold()
    {
        const auto found = [](const QByteArray& lines, QString Finding::*field) {
            return joined(monitor::findingsOnGpus("@gpus 2\n@gpu 0, 0, No, 41\n" + lines), field);
        };
        QCOMPARE(found("@gpu 1, [N/A], [N/A], 35\n", &Finding::kind), "");
        QCOMPARE(found({}, &Finding::evidence), "nvidia-smi lists 1 of 2.");
        QCOMPARE(found("@gpu 1, 2, No, 35\n", &Finding::evidence), "GPU 1 has 2 uncorrected memory errors.");
        QCOMPARE(found("@gpu 1, 0, Yes, 35\n", &Finding::kind), "gpu-error");
        QCOMPARE(found("@gpu 1, [GPU requires reset], [N/A], [Unknown Error]\n", &Finding::kind),
                 "gpu-error");
        QCOMPARE(found("@gpu Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error\n",
                       &Finding::kind),
                 "gpu-missing gpu-error");
        QCOMPARE(monitor::findingsOnGpus("@clock 1\n").size(), 0);
    }
};

SUITE(JobFindingsTest, "job_findings")

} // namespace hpcdeck

#include "job_findings_test.moc"
