#include "models/details/job_details.h"
#include "services/jobs/story.h"
#include "services/jobs/wait.h"
#include "services/slurm/runs/output_path.h"
#include "services/slurm/runs/remembered.h"
#include "services/slurm/runs/sacct.h"
#include "services/slurm/runs/submission.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class JobPageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anExitReadsTheSameInEachReleasesWriting()
    {
        for (const auto& [raw, parted, words] : {std::tuple{"768", "3:0", "exit code 3"},
                                                 {"139", "0:11", "signal 11 (segmentation fault)"},
                                                 {"4021", "0:53", "could not open its output"},
                                                 {"4294967294", "", ""}}) {
            QCOMPARE(jobs::exitInWords(slurm::Exit::in(raw)), words);
            QCOMPARE(jobs::exitInWords(slurm::Exit::in(parted)), words);
        }
    }

    void gpusAskedForEachTaskAreCounted()
    {
        const QByteArray line =
            "7|7|ada|a|p|q|FAILED|768|90|90|91|95|0:04|5:00|1|3|cpu=3|N/A|N/A|gres:gpu:2|3|"
            "n1|x|/w|o||n1|1|None||||9|0|\n";
        QCOMPARE(slurm::parseRemembered(line, "|").value(0).run.gpus, 6);
    }

    void aPatternNamesTheFileThatSlurmWrites()
    {
        const slurm::Run task{
            .id = "12_3", .number = 15, .name = "sim", .user = "ada", .nodeList = "n[08-09]"};
        const auto path = [&](const QString& pattern) { return slurm::outputPathOf(pattern, task, {"/w"}); };
        QCOMPARE(path({}), "/w/slurm-12_3.out");
        QCOMPARE(path("/w/slurm-15.out"), "/w/slurm-12_3.out");
        QCOMPARE(path("%x-%A_%3a.%j.%N.%u.100%%.%q"), "/w/sim-12_003.15.n08.ada.100%.%q");
        QCOMPARE(path("/o/\\%j"), "/o/%j");
    }

    void aSubmissionIsReadAsSbatchReadsIt_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("guesses"); // A ! marks one that is certain.
        const QString plain = "#!/bin/sh\n";
        const QString wrap = "#!/bin/sh\n# This script was created by sbatch --wrap.\n\ncc -o a.out\n";
        QTest::newRow("the script's own option") << "sbatch a.sh -o result.txt" << plain << "";
        QTest::newRow("after values") << "sbatch -n 2 -J my job --hold a.sh -o result.txt" << plain << "";
        QTest::newRow("blanks") << "sbatch -o my run.log a.sh" << plain << "my run.log a.sh|my run.log|my";
        QTest::newRow("after a command") << "sbatch --wrap cc -o a.out -o log" << wrap << "!log";
        QTest::newRow("inside a command") << "sbatch --wrap=cc -o a.out" << wrap << "";
        QTest::newRow("a command that is not kept") << "sbatch --wrap cc x.c -o log"
                                                    << ""
                                                    << "|log";
        QTest::newRow("short forms") << "sbatch -Hofirst --outp=last --exclusive a.sh" << plain << "!last";
        QTest::newRow("another option's value") << "sbatch --comment -o --nice a.sh" << plain << "";
        QTest::newRow("directives") << "sbatch a.sh"
                                    << "#!/bin/sh\n#SBATCH -o first\n#SBATCH -H --output=\"a b\"\\#c # -o "
                                       "no\n\nsrun x\n#SBATCH -o late\n"
                                    << "a b#c";
    }

    void aSubmissionIsReadAsSbatchReadsIt()
    {
        const QFETCH(QString, line);
        const QFETCH(QString, script);
        const QFETCH(QString, guesses);
        const slurm::OutputGuess guess = slurm::guessOutput(slurm::Stream::Output, {line, script, "my job"});
        QCOMPARE((guess.isCertain ? "!" : "") + guess.patterns.join('|'), guesses);
    }

    void stepsThatRanSideBySideHeldTheirMemoryTogether()
    {
        const auto peakOf = [](const QList<std::pair<qint64, qint64>>& times) {
            QByteArray text = "1|1|ada|a|p|q|COMPLETED|0:0|100|100|100|200|100|5|1|1|cpu=1,mem=1700M|00:00:"
                              "00||n1|x|1|1700M|\n";
            for (const auto& [start, end] : times) {
                text += QString("1.0|1.0|||||COMPLETED|0:0|%1|%1|%1|%2|1||1|1||01:00.000|mem=358M|n1|s|1||\n")
                            .arg(start)
                            .arg(end)
                            .toUtf8();
            }
            const slurm::Run run = slurm::parseRuns(text, "|").value(0);
            return QString::number(run.used.memoryKb / 1024) +
                   (jobs::hintsFor(run).isEmpty() ? "" : ", a hint");
        };
        QCOMPARE(peakOf({{100, 190}, {100, 190}, {101, 191}, {101, 195}}), "1432");
        QCOMPARE(peakOf({{100, 120}, {120, 120}, {120, 120}, {120, 190}}), "358, a hint");
        QCOMPARE(peakOf({{100, 190}, {110, 120}, {130, 130}, {150, 160}}), "716");
    }

    void aLimitIsBlamedOnlyWhereItWasReached()
    {
        const auto wordsFor = [](qint64 limit, qint64 beforeResize = 0) {
            const slurm::Run run{
                .state = "TIMEOUT", .elapsed = 70, .limit = limit, .beforeResize = beforeResize};
            return jobs::glanceAt(run) + ". " + jobs::storyOf(run);
        };
        VERIFY_HAS(wordsFor(60), "reached its limit of 1 min. It reached its time limit of 1 min");
        VERIFY_HAS(wordsFor(600, 540), "It reached its time limit of 10 min");
        for (const qint64 limit : {36'000, 0}) {
            VERIFY_HAS(wordsFor(limit), "Slurm ended it after 1 min 10 s");
            QVERIFY(!wordsFor(limit).contains("reached"));
        }
    }

    void aJobIsNotBlamedForWhatItWasGivenUnasked()
    {
        const auto hintsOf = [](const QByteArray& given, const QByteArray& asked) {
            const QByteArray text =
                "1|1|ada|a|p|q|COMPLETED|0:0|100|100|100|200|100|5|1|" + given + "||00:00:00||n1|x|" + asked +
                "||\n1.0|1.0|||||COMPLETED|0:0|100|100|100|200|100||1|1||01:30.000||n1|s|1||\n";
            return jobs::hintsFor(slurm::parseRuns(text, "|").value(0)).join(' ');
        };
        QCOMPARE(hintsOf("2", "1"), "");
        QCOMPARE(hintsOf("4", "3"),
                 "It asked for 3 CPUs, and used 30% of their time, which 1 could have done.");
    }

    void aWaitForAnotherJobIsFollowedToItsCause()
    {
        const auto waiting = [](const QString& id, const QString& dependency) {
            return slurm::Job{.id = id, .state = "PENDING", .reason = "Dependency", .dependency = dependency};
        };
        const slurm::Snapshot snapshot{
            .jobs = {{.id = "1", .state = "RUNNING"},
                     {.id = "2_[1-9]", .state = "PENDING", .reason = "JobHeldUser"},
                     waiting("3", "afterok:1(unfulfilled),afterok:2_4(unfulfilled)"),
                     waiting("4", "afterany:1(unfulfilled)"),
                     waiting("5", "afterok:6(unfulfilled)"),
                     waiting("6", "afterok:5(unfulfilled)")}};
        const auto standingOf = [&](const QString& id) {
            return jobs::dependenciesOf({.dependency = "afterok:" + id + "(unfulfilled)"}, snapshot)
                .value(0)
                .standing;
        };
        VERIFY_HAS(standingOf("2"), "is held. Its owner has put it on hold.");
        VERIFY_HAS(standingOf("3"), "waits for job 2_[1-9], which is held. Its owner");
        QCOMPARE(standingOf("4"), "waits for job 1, which is running.");
        QCOMPARE(jobs::reasonInWords(waiting("7", "singleton(unfulfilled)"), snapshot),
                 "It waits for job 1, which is running.");
        VERIFY_HAS(standingOf("5"), "is pending.");
        VERIFY_HAS(jobs::reasonInWords(waiting("7", "afterok:3(unfulfilled)"), snapshot),
                   "It waits for job 3, which waits for job 2_[1-9], which is held.");
    }

    void aLimitIsListedBeforeItsFirstJobAndSaysWhetherItIsEnforced()
    {
        const auto rowsWith = [](const QByteArray& enforcement) {
            QStringList rows;
            const QByteArray text =
                "QOS=short(2) GrpJobs=N(0) Account Limits=No Accounts User Limits=No Users\n"
                "AccountingStorageEnforce = " +
                enforcement + "\n|Name|MaxJobsPU|\n|short|5|||mem=4G|||7||||\n";
            for (const slurm::queries::Limit& limit : slurm::queries::parseLimits(text).limits) {
                rows << QString("%1: %2 %3 %4")
                            .arg(limit.owner(), limit.name, limit.amount(limit.most.value_or(0)),
                                 limit.isEnforced ? "yes" : "no");
            }
            return rows;
        };
        QCOMPARE(rowsWith("associations,limits"),
                 QStringList({"QOS short, each user: MaxJobsPU 5 yes",
                              "QOS short, each user: MaxTRESPU 4.0 GiB yes",
                              "QOS short, each account: MaxSubmitJobsPA 7 yes"}));
        QCOMPARE(rowsWith("associations,qos").value(0), "QOS short, each user: MaxJobsPU 5 no");
    }

    void aReasonLeadsToItsLimit()
    {
        const jobs::FromController told{
            .limits = slurm::queries::parseLimits(
                "ClusterName=c Account=physics UserName= Partition= ParentAccount=root(1) "
                "GrpTRES=cpu=64(60),gres/gpu=4(4) MaxJobs=9(3)\n"
                "ClusterName=c Account=optics UserName= Partition= ParentAccount=physics(2) "
                "GrpTRES=cpu=100(8) GrpTRESMins=cpu=900(899)\n"
                "ClusterName=c Account=other UserName= Partition= ParentAccount=root(1) GrpTRES=cpu=1(1)\n"
                "ClusterName=c Account=optics UserName=ada(1) Partition= ParentAccount= MaxJobs=2(2) "
                "MaxWallPJ=60 Comment=MaxJobs=1(1)\n"
                "QOS=low(2) GrpJobs=N(5) MaxTRESPJ=node=2 Account Limits= optics={MaxJobsPA=4(4) "
                "MaxTRESPA=cpu=N(8)} "
                "User Limits= bob(2)={MaxTRESPU=mem=9(9)} ada(1)={MaxJobsPU=N(2) "
                "MaxTRESPU=cpu=N(8),mem=4096(2048)}\n")};
        const auto limitsFor = [&](const QString& reason) {
            QStringList found;
            for (const auto& limit :
                 jobs::limitsHitBy({{.user = "ada", .account = "optics", .qos = "low"}, reason}, told)) {
                found << limit.owner() + ": " + limit.amount(limit.most.value_or(0));
            }
            return found.join("; ");
        };
        QCOMPARE(limitsFor("AssocGrpCpuLimit"), "account physics: 64; account optics: 100");
        QCOMPARE(limitsFor("AssocGrpGRES"), "account physics: 4");
        QCOMPARE(limitsFor("AssocGrpCPUMinutesLimit"), "account optics: 900");
        QCOMPARE(limitsFor("AssocMaxJobsLimit"), "account optics, user ada: 2");
        QCOMPARE(limitsFor("AssocMaxWallDurationPerJobLimit"), "account optics, user ada: 60 min");
        QCOMPARE(limitsFor("MaxJobsPerAccount"), "QOS low, account optics: 4");
        QCOMPARE(limitsFor("QOSMaxMemoryPerUser"), "QOS low, user ada: 4.0 GiB");
        QCOMPARE(limitsFor("QOSMaxNodePerJobLimit"), "QOS low: 2");
    }

    void anIdThatIsUsedAgainIsAnotherJob()
    {
        const jobs::FromRecords records{{
            {.id = "7_1",
             .number = 8,
             .name = "old",
             .user = "bob",
             .state = "FAILED",
             .submitted = 10,
             .start = 10,
             .end = 11},
            {.id = "7_2",
             .number = 7,
             .name = "old",
             .user = "bob",
             .state = "FAILED",
             .submitted = 10,
             .start = 10,
             .end = 11},
            {.id = "7",
             .number = 7,
             .name = "older",
             .user = "bob",
             .state = "NODE_FAIL",
             .submitted = 5,
             .start = 5,
             .end = 6},
            {.id = "7",
             .number = 7,
             .name = "new",
             .user = "ada",
             .state = "COMPLETED",
             .submitted = 90,
             .start = 90,
             .end = 95,
             .elapsed = 5},
        }};
        const auto storyOf = [&](const QString& key) {
            return details::detailsOf(jobs::jobRecordOf(jobs::JobName::of(key), {}, records), {}).story;
        };
        QCOMPARE(storyOf("7"), "It ended well after 5 s.");
        QCOMPARE(storyOf("7@10"), "An array of 2 tasks: 2 failed.");
        QVERIFY(!storyOf("7@5").contains("queue"));
    }

    void aHintSaysWhatWouldHaveDone()
    {
        slurm::Run run{.state = "COMPLETED",
                       .cpus = 16,
                       .memoryMb = 65'536,
                       .elapsed = 600,
                       .limit = 1200,
                       .used = {900, 3 << 20}};
        QCOMPARE(jobs::hintsFor(run),
                 QStringList(
                     {"It asked for 64.0 GiB of memory, and used 3.0 GiB. With less, it could start sooner.",
                      "It asked for 16 CPUs, and used 9% of their time, which 2 could have done."}));
        run.used = {};
        QCOMPARE(jobs::hintsFor(run), QStringList());
    }
};

SUITE(JobPageTest, "job_page")

} // namespace hpcdeck

#include "job_page_test.moc"
