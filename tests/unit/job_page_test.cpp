#include "models/details/job_details.h"
#include "services/jobs/story.h"
#include "services/jobs/wait.h"
#include "services/slurm/runs/output_path.h"
#include "services/slurm/runs/remembered.h"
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

        const QString script =
            "#!/bin/sh\n#SBATCH -o first\n#SBATCH --output=\"a b\" # -o no\n\nsrun x\n#SBATCH -o late\n";
        QCOMPARE(slurm::sbatchOption('o', "output", "sbatch job.sh", script), "a b");
        QCOMPARE(slurm::sbatchOption('o', "output", "sbatch -ogiven --wrap cc -o a.out", script), "given");
        QCOMPARE(slurm::sbatchOption('e', "error", "sbatch --exclusive job.sh", script), "");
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
            return details::detailsOf(jobs::dossierOf(jobs::JobName::of(key), {}, records), {}).story;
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
