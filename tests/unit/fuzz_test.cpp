#include "models/details/job_details.h"
#include "models/forms/input_tree.h"
#include "models/tables/export.h"
#include "models/tables/filter.h"
#include "models/tables/filter_help.h"
#include "services/catalog/hcl.h"
#include "services/catalog/source.h"
#include "services/core/moment.h"
#include "services/core/yaml.h"
#include "services/credentials/roster.h"
#include "services/jobs/history.h"
#include "services/jobs/output_file.h"
#include "services/maintenance/node_shells.h"
#include "services/monitor/audit.h"
#include "services/monitor/gpu_check.h"
#include "services/report/capacity.h"
#include "services/report/facts.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/job_states.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/health.h"
#include "services/slurm/host_list.h"
#include "services/slurm/policy/policy.h"
#include "services/slurm/queries/head.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/queries/shares.h"
#include "services/slurm/queries/statistics.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/sacct.h"
#include "services/slurm/runs/submission.h"
#include "services/tofu/events.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"
#include "ui/terminal/screen/line_editor.h"

#include <QRandomGenerator>

namespace hpcdeck {

class FuzzTest : public QObject {
    Q_OBJECT

    // Each parser gets damaged copies of a sound input. It may refuse one with an Error, and must do nothing
    // worse. HPCDECK_FUZZ_ROUNDS makes it run longer.
    static void fuzz(const QByteArray& sound, const std::function<void(const QByteArray&)>& parse)
    {
        static const QByteArrayList splinters{
            "\n", "\n\n", "=",     " ",    "[",  "]",           "(",          ")",     "-", ",", "\"", "${",
            "}",  "{",    "<<E\n", "\xff", "|~", "99999999999", "2147483647", "\n   ", "%", "@", "/*", "\\"};
        const int rounds = std::max(3000, qEnvironmentVariableIntValue("HPCDECK_FUZZ_ROUNDS"));
        QRandomGenerator random(7);
        int read = 0;
        for (int round = 0; round < rounds; ++round) {
            QByteArray input = sound;
            for (int damage = random.bounded(1, 5); damage > 0; --damage) {
                const qsizetype at = random.bounded(input.size() + 1);
                const QByteArray piece = random.bounded(2) == 0
                                             ? splinters[random.bounded(splinters.size())]
                                             : sound.mid(random.bounded(sound.size()), random.bounded(12));
                input.replace(at, std::min<qsizetype>(random.bounded(6), input.size() - at), piece);
            }
            read += succeeds([&] { parse(input); }) ? 1 : 0;
        }
        QVERIFY(read > 0);
    }

    static void useAll(const slurm::SharedSnapshot& snapshot)
    {
        slurm::diagnose(*snapshot);
        for (const slurm::Node& node : snapshot->nodes) {
            slurm::fieldsOf(node.record);
        }
        for (const tables::SharedTable& table :
             {tableCalled("nodes", snapshot), tableCalled("jobs", snapshot),
              tableCalled("partitions", snapshot)}) {
            const QByteArray text = tables::toPlainText(*table, tables::allRows(*table), false);
            QCOMPARE(text.count('\n'), table->rowCount() + 1);
        }
    }

private Q_SLOTS:
    void requests()
    {
        fuzz("\nRemote Procedure Call statistics by user\n\troot (   0) count:7  ave_time:134  "
             "total_time:940\n\n",
             [](const QByteArray& text) { slurm::queries::parseStatistics(text); });
    }

    void runsOfJobs()
    {
        const auto showAll = [](const QString& id, const jobs::FromController& controller,
                                const QList<slurm::Run>& runs) {
            const jobs::JobRecord jobRecord = jobs::jobRecordOf({id}, controller, jobs::FromRecords{runs});
            if (jobRecord.isKnown()) {
                details::jsonOf(jobRecord, {});
            }
            jobs::foldArrays(runs);
        };
        fuzz("5_1|9|ada|a|p|q|CANCELLED by 7|0:15|90|91|92|99|7|5|1|2|cpu=2,mem=1G|00:01.5||n[1-2]|x|1|1G|\n"
             "5_1.0|9.0|||||FAILED|1:0|92|92|92|99|7||1|2|cpu=2|1-00:00:01|cpu=00:00:01,mem=12K|n1|s|1||\n"
             "5_[2-4]|5|ada|a|p|q|CANCELLED|0:0|90|90|None|99|0|5|1|2||00:00:00||None assigned|x|2|0?|\n",
             [&](const QByteArray& text) { showAll("5", {}, slurm::parseRuns(text, "|", true)); });
        fuzz("7|7|ada|a|p|q|PENDING|768|90|90|N/A|N/A|0:00|5:00|1-2|2|cpu=2,mem=1G|gres:gpu:1|N/A|N/A|2|"
             "n[1-2]|x|/w|%3j-%N|"
             "|n1|1|Dependency|afterok:3_*(failed)|r|n1|9|1|\n",
             [&](const QByteArray& text) { showAll("7", {.jobs = slurm::parseRemembered(text, "|")}, {}); });
    }

    void submissions()
    {
        fuzz("sbatch -Hoa b -J x --err=e --wrap cc -o y\n#!/bin/sh\n#SBATCH -o 'a b' -e c\\ d # no\n",
             [](const QByteArray& text) {
                 const slurm::Submission submission{QString(text).section('\n', 0, 0),
                                                    QString(text).section('\n', 1), "x"};
                 QVERIFY(!slurm::guessOutput(slurm::Stream::Errors, submission).patterns.isEmpty());
             });
        fuzz("5_1|90|1-00:00:07|\n", [](const QByteArray& text) { slurm::parseSuspensions(text, "|"); });
    }

    void sharesLimitsAndStatistics()
    {
        const auto tabulate = [](const QString& name, const slurm::Query& query) {
            return [name, &query](const QByteArray& text) {
                const tables::SharedTable table = tableCalled(name, snapshotOf({{&query, text}}));
                tables::toPlainText(*table, tables::allRows(*table), true);
            };
        };
        fuzz("root||||0.0|812|1.0|\n main|||1|0.5|812|1.0|\n  main|ada|p|parent|0.5|812|1.0|0.33\n",
             tabulate("shares", slurm::queries::shares()));
        fuzz("QOS=a(1) GrpWall=9(1.50) MaxTRESPJ=mem=2 User Limits= ada(1)={MaxTRESPU=cpu=N(8),mem=40(2)}\n"
             "AccountingStorageEnforce = none\n|Name|\n|a|5|||cpu=3,mem=4G||||||\n",
             tabulate("limits", slurm::queries::limits()));
        fuzz("sdiag output at x (1)\nMain schedule statistics:\n\tLast cycle: 42\n\nRemote Procedure Call "
             "statistics by user\n\n",
             tabulate("scheduler", slurm::queries::statistics()));
    }

    void policiesAndRosters()
    {
        const QByteArray policy =
            "option|AccountingStorageType|slurmdbd\noption|AccountingStorageTRES|cpu,mem\ncluster|c\n"
            "qos|normal|1|0|2||cpu=4,mem=1.50G\nassoc|root||||1|||||||||||||||1\nassoc|a|||root|parent|3\n"
            "assoc|b|||a|2\nassoc|b|ada|p||1|||||||||||||||+1\nuser|ada|b|None\njob|7|normal|ada|PD\n";
        const auto edit = [](const QByteArray& text, const QString& key, const QString& value) {
            slurm::makeAction(slurm::associationActions(), "set", {"b"}, {{key, value}},
                              *snapshotOf({{&slurm::queries::policy(), text}}));
        };
        fuzz(policy, [&](const QByteArray& text) { edit(text, "parent", "root"); });
        fuzz("cpu=8, mem=1.5GiB,cpus=none", [&](const QByteArray& text) { edit(policy, "grp_tres", text); });
        fuzz("+normal,-long", [&](const QByteArray& text) { edit(policy, "qos", text); });
        fuzz("Class;;\nName;Key;Account\n\"Ada\";;physics\nbob;\"\";\n",
             [](const QByteArray& text) { credentials::parseRoster(text, "c.csv"); });
        fuzz("2021-03-01T00:00:00|Unknown|cpu=4,gres/"
             "gpu=1|0|\n2021-03-01T01:00:00|2021-03-01T02:00:00|cpu=2|1|n1\n",
             [](const QByteArray& text) {
                 store::ClusterFacts facts;
                 report::addEvents(facts, text);
                 report::capacityOf(facts, {1'614'556'800, 1'617'235'200});
             });
    }

    void outputOfJobsAndGpus()
    {
        fuzz("\x1b[31ma\x1b[0m\r\nb\rc\n",
             [](const QByteArray& text) { QVERIFY(!jobs::textOfOutput(text).contains('\x1b')); });
        fuzz("@gpus 2\n@gpu 0, 1, No, 41\n", [](const QByteArray& text) { monitor::findingsOnGpus(text); });
    }

    void disks()
    {
        fuzz("disk home 4096 1265554 1186448 1169000 327680 298114\nbehind n1\nfault Permission denied\n"
             R"(power 99 {"at": 9, "budget": 5, "troubles": {"n1": "x"}, "groups": {"g": {"per_hour": 1}}})",
             [](const QByteArray& text) { slurm::queries::head().parse({text}); });
    }

    void audits()
    {
        fuzz("@account ada 2002\n@key ada SHA256:x /home/ada/k a (RSA)\n@sudo ada (ALL) ALL\n@password ada "
             "changed\n@end\n",
             [](const QByteArray& text) {
                 monitor::readAudit(text, {"admin", {"ada"}}, "lab");
             });
    }

    void moments()
    {
        fuzz("2036-10-26T02:30:00+01:00", [](const QByteArray& text) { futureMoment(text); });
        for (const char* sound : {"2036-10-26T02:30:00.250+01:00", "next friday at 8:30pm utc",
                                  "now-1.5h 30m", "3 months, 2 days ago", "1 March 2036 noon", "2036/12"}) {
            fuzz(sound, [](const QByteArray& text) {
                const QDateTime start = pastMoment(text);
                // What is read can be stored, and read again.
                QCOMPARE(pastMoment(start.toString(Qt::ISODate)).toSecsSinceEpoch(),
                         start.toSecsSinceEpoch());
                QVERIFY(endOfPastMoment(text) >= start);
            });
        }
        fuzz("1y 2mo 1.5d 12h30m",
             [](const QByteArray& text) { QVERIFY(secondsInSpan(text).value_or(0) >= 0); });
        fuzz("1-12:30:05", [](const QByteArray& text) { slurm::timeLimitFrom(text, "limit"); });
    }

    void reasonsAndAnswers()
    {
        fuzz("bad DIMM; rolling maintenance: its check failed : reboot issued", [](const QByteArray& text) {
            const QString reason = slurm::reasonAsGiven(text);
            const auto [others, failure] = slurm::splitRollFailure(reason);
            QVERIFY(reason.startsWith(others) && reason.endsWith(failure));
        });
        fuzz("m\xc3\xaa"
             "me \xf0\x9f\x99\x82 \xfe\n",
             [](const QByteArray& text) {
                 QVERIFY(
                     !maintenance::NodeAnswer{.output = text}.text().contains(QChar::ReplacementCharacter));
             });
    }

    void privacy()
    {
        fuzz("PrivateData  = jobs,usage\nSlurmUser  = slurm(64030)\nAccount = 1000\nAdminLevel=None\n",
             [](const QByteArray& text) { slurm::queries::privacy().parse({text}); });
    }

    void jobStates()
    {
        fuzz("7_[0-6:2%1]|7|PENDING|0|0|5:00|main|JobHeldUser\n",
             [](const QByteArray& text) { slurm::parseJobStates({text}); });
    }

    void nodes()
    {
        fuzz(nodeText("n1",
                      {"Gres=gpu:a:2(S:0,1),shard:8", "GresUsed=gpu:a:1(IDX:0),shard:a:2(0/4,2/4)",
                       "State=DOWN+DRAIN", "Reason=a [u@2026-03-01T10:00:00]\n          b", "Comment=c"}) +
                 nodeText("n2"),
             [](const QByteArray& text) { useAll(snapshotOf(text)); });
    }

    void jobsAndPartitions()
    {
        fuzz(jobText("12_[5-99%4]", "PENDING", "Resources") +
                 jobText("1", "COMPLETING", "None", "j", "n[1-3]"),
             [](const QByteArray& text) { useAll(snapshotOf({}, text)); });
        fuzz("PartitionName=p\n   Nodes=n[1-3] MaxNodes=2\n   State=UP TotalCPUs=8\n\n",
             [](const QByteArray& text) { useAll(snapshotOf({}, {}, text)); });
    }

    void hostLists()
    {
        fuzz("n[08-11,20],gpu[1-2]-ib,r[1-2]n[3-4]", [](const QByteArray& text) {
            const QStringList names = slurm::expandHostList(text);
            const QStringList back =
                names.size() > 2000 ? names : slurm::expandHostList(slurm::foldHostList(names));
            QCOMPARE(QSet<QString>(back.begin(), back.end()), QSet<QString>(names.begin(), names.end()));
        });
    }

    void filters()
    {
        const tables::SharedTable table = tableCalled("nodes", snapshotOf(manyNodesText(10)));
        fuzz("state:drain !\"a b\" c[1-5] user:x gpus>0 mem>=1.5G partition:a,", [&](const QByteArray& text) {
            tables::completionsOf(text, *table);
            tables::Filter(text).doubtAbout(*table);
            tables::Filter(text).rowsOf(*table);
        });
    }

    void hcl()
    {
        fuzz("variable \"a\" {\n  description = <<-E\n  {x}\n  E\n  default = { a = [\"${b(\"}\")}\"] } # "
             "c\n  validation { x = 1 }\n}\n",
             [](const QByteArray& text) { catalog::hcl::parse(text, "f"); });
    }

    void typesAndTheirItems()
    {
        fuzz("map(object({ a = optional(list(string), [\"x,\"]) # c\n \"b\" : tuple([number, any]), c = "
             "optional(object({}), {d = 1}) }))",
             [](const QByteArray& text) {
                 const forms::InputTree tree(
                     {.inputs = {{.name = "a", .type = catalog::Type::parse(text), .required = true}}},
                     {{"a", QJsonObject{{"k", QJsonObject()}}}});
                 QVERIFY(tree.rows().size() >= 2);
             });
    }

    void sourcesAndYaml()
    {
        fuzz("git::https://example.org/a.git//b/c?ref=v1&depth=1",
             [](const QByteArray& text) { catalog::Source::parse(text); });
        fuzz("a: &x {b: [1, \"2\"]}\nc:\n  <<: *x\n  d: |\n    e\n",
             [](const QByteArray& text) { parseYaml(text, "f"); });
    }

    void keys()
    {
        fuzz("j\x1b[A\x1bOB\x1b[200~p\x1b[201~\xc3\xa9\x1b[1;5C\x1b[<0;12;3M\x1b\r",
             [](const QByteArray& bytes) {
                 terminal::KeyReader reader;
                 terminal::LineEditor editor;
                 for (const terminal::Key& key : reader.read(bytes.first(bytes.size() / 2)) +
                                                     reader.read(bytes.sliced(bytes.size() / 2))) {
                     editor.take(key, true);
                 }
                 editor.draw(5);
             });
    }

    void tofuEvents()
    {
        fuzz(
            R"({"type":"diagnostic","diagnostic":{"severity":"error","summary":"Invalid value for variable",)"
            R"("detail":"var.a","snippet":{"code":"a = 1"}}})",
            [](const QByteArray& text) { tofu::TofuEvents::of(text).failure({}, {}); });
    }
};

SUITE(FuzzTest, "fuzz")

} // namespace hpcdeck

#include "fuzz_test.moc"
