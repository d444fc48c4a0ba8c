#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QScopeGuard>

namespace hpcdeck {

// One cluster, first without accounting and then with it.
class HistoryTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QHash<QString, QString> m_ids; // By the jobs' names.

    // As the consumer.
    QString submit(const QString& name, const QString& options, const QString& command)
    {
        return m_ids[name] = asConsumer("c", "sbatch --parsable -J " + shellQuote(name) + ' ' + options +
                                                 " --wrap " + shellQuote(command));
    }
    static QJsonValue page(const QString& id) { return json({"job", "show", "c", id}); }
    QString storyOf(const QString& name) const { return page(m_ids[name])["story"].toString(); }
    static QJsonValue ended(const QString& filter) { return json({"history", "c", filter}); }
    bool becomes(const QString& name, const QString& state, int seconds = 60) const
    {
        return eventually([&] { return asRoot("c", "squeue -h -t all -o %T -j " + m_ids[name]) == state; },
                          seconds);
    }
    static bool queueEmpties()
    {
        return eventually([] { return asRoot("c", "squeue -h").isEmpty(); }, 120);
    }
    static QJsonValue findingOfKind(const QString& kind)
    {
        for (const QJsonValue finding : QJsonDocument::fromJson(cli({"health", "c", "--json"}).out).array()) {
            if (finding["kind"] == kind) {
                return finding;
            }
        }
        return {};
    }

    // The names end with `round`. Two of them are left running on the third node, which the caller takes
    // away.
    void submitOneOfEach(const QString& round)
    {
        submit("late" + round, "-t 1 -n 2 -w simpl-compute-1 --mem 3G", "srun -n1 sleep 999");
        submit("lost" + round, "-w simpl-compute-3 --no-requeue", "sleep 999");
        submit("again" + round, "-w simpl-compute-3", "sleep 999");
        submit("a|b\n<i>" + round, "", "echo begun; exit 3");
        submit("sweep" + round, "-a 1-4 -o 'out-%A_%3a.%N'",
               "echo task $SLURM_ARRAY_TASK_ID; [ $SLURM_ARRAY_TASK_ID != 2 ]");
        submit("unwanted" + round, "", "sleep 999");
        QVERIFY(becomes("unwanted" + round, "RUNNING") && becomes("again" + round, "RUNNING"));
        asConsumer("c", "scancel " + m_ids["unwanted" + round]);
    }

    void checkStories(const QString& round)
    {
        QVERIFY(becomes("late" + round, "TIMEOUT", 150) && becomes("lost" + round, "NODE_FAIL", 120));
        const QString failed = "a|b\n<i>" + round;
        VERIFY_HAS(storyOf(failed), "It failed with exit code 3");
        QCOMPARE(page(m_ids[failed])["name"], failed);
        QCOMPARE(must({"job", "output", "c", m_ids[failed]}), "begun\n");
        VERIFY_HAS(must({"job", "script", "c", m_ids[failed]}), "echo begun; exit 3\n");
        VERIFY_HAS(storyOf("late" + round), "It reached its time limit of 1 min");
        VERIFY_HAS(storyOf("unwanted" + round), "It was cancelled");
        VERIFY_HAS(storyOf("lost" + round), "It lost its node simpl-compute-3");
        VERIFY_HAS(storyOf("again" + round), "It was requeued, as its last run lost a node");
        QCOMPARE(storyOf("sweep" + round), "An array of 4 tasks: 3 completed, 1 failed.");
        QCOMPARE(must({"job", "output", "c", m_ids["sweep" + round] + "_2"}), "task 2\n");

        QCOMPARE(each(ended("name:sweep" + round), "explanation"), QStringList("3 completed, 1 failed"));
        QCOMPARE(json({"history", "c", "name:sweep" + round, "--arrays", "tasks"}).toArray().size(), 4);
        const QJsonValue firstRun = ended("name:again" + round)[0];
        QCOMPARE(firstRun["state"], "NODE_FAIL");
        VERIFY_HAS(page(firstRun["run"].toString())["story"].toString(), "It was put back in the queue.");
        asConsumer("c", "scancel --me");
        QVERIFY(eventually([&] {
            return each(ended("name:again" + round), "state") == QStringList({"CANCELLED", "NODE_FAIL"});
        }));
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=3", "--yes"});
    }

    // Only a console can see that a run was lost before its job was requeued.
    void eachEndHasItsStoryWithoutAccounting()
    {
        submitOneOfEach("1");
        Terminal console({"tui", "c"});
        console.press({}, "1 overview");
        console.press(":history\r", "keeps no accounting");
        crash(m_box.cluster("c"), "nodes/simpl-compute-3");
        QVERIFY(eventually([&] { return console.screen().count("✕ node") == 2; }, 150));
        console.press(':' + m_ids["lost1"].toUtf8(), "What became of job");
        console.press("\r", "That is no fault of the job's");
        checkStories("1");
        VERIFY_HAS(cli({"history", "c"}).err, "keeps no accounting");
        VERIFY_HAS(must({"job", "show", "c", "9999"}, 1), "forgets a job some minutes after its end");
        QCOMPARE(json({"shares", "c"}), QJsonArray());
    }

    void outputIsShownOrExplained()
    {
        const auto outputOf = [this](const QString& options, const QString& command, int exitCode = 0) {
            asConsumer("c", "sbatch --parsable --wait " + options + " --wrap " + shellQuote(command) +
                                " >id; true");
            m_ids["last"] = asConsumer("c", "cat id");
            return must({"job", "output", "c", m_ids["last"]}, exitCode);
        };
        QCOMPARE(
            outputOf("-o 'a b $(id)'", R"(printf '\033[31mred\033[0m\n10%%\r100%%\n\033]0;x\a\0\377\n')"),
            "red\n100%\n\\x1b]0;x\\x07\\x00\ufffd\n");
        VERIFY_HAS(outputOf("-o /tmp/own", "echo x", 1), "local disk of simpl-compute-");

        QVERIFY(outputOf("-o large --open-mode append",
                         "echo Needle; seq 300000; truncate -s 5G large; echo; echo end")
                    .endsWith("\nend\n"));
        asConsumer("c", "truncate -s 2M large");
        QCOMPARE(must({"job", "output", "c", m_ids["last"], "--search", "needle"}), "1:Needle\n");

        // Its owner cannot have it show what they may not read.
        asConsumer("c", "ln -sf /etc/shadow large");
        VERIFY_HAS(must({"job", "output", "c", m_ids["last"]}, 1), "may not read");
    }

    void outputIsFollowedUntilTheJobEnds()
    {
        submit("talker", "", "echo one; until [ -e go ]; do sleep 0.2; done; echo two");
        QVERIFY(eventually([&] { return cli({"job", "output", "c", m_ids["talker"]}).out == "one\n"; }));
        Server follow(hpcdeckCommand({"job", "output", "c", m_ids["talker"], "--follow"}),
                      m_box.path("followed"));
        Terminal console({"tui", "c"});
        console.press({}, "1 overview");
        console.press(":jobs\r", "talker");
        console.press("\r", "It has run for");
        console.press("o", "followed");
        asConsumer("c", "touch go");
        console.press({}, " two");
        console.press("/ON\r", "1:one");
        QVERIFY(eventually([&] { return follow.exitCode() == 0; }, 60));
        QCOMPARE(readText(m_box.path("followed")), "one\ntwo\n");
    }

    void anUpgradeAddsAccountingAndKeepsWhatWasSeen()
    {
        must({"recover", "c", "--yes"});
        const QJsonValue plan = json({"upgrade", "c", "--accounting", "--yes"});
        QCOMPARE(each(plan, "title").filter("Compute node"), QStringList());
        QVERIFY(eventually([] { return conditionsOf("c") == QStringList(3, "idle"); }, 60));
        QCOMPARE(each(ended("name:lost1"), "state"), QStringList("NODE_FAIL"));
        QVERIFY(!cli({"history", "c"}).err.contains("no accounting"));
        QCOMPARE(asRoot("c", "ss -Hltn 'sport = 3306'; stat -c %a /etc/slurm/slurmdbd.conf"), "600");
        QCOMPARE(each(json({"audit", "c"}), "kind"), QStringList(2, "last-login"));
    }

    void eachEndHasItsStoryWithAccounting()
    {
        submitOneOfEach("2");
        must({"node", "down", "c", "simpl-compute-3", "--reason", "smoke", "--yes"});
        QVERIFY(eventually([&] { return page(m_ids["late2"])["memory_mb_used"].toInt() > 0; }, 60));
        checkStories("2");
        VERIFY_HAS(storyOf("unwanted2"), "cancelled by its owner");
        const QJsonValue late = page(m_ids["late2"]);
        QCOMPARE(each(late["steps"], "id"), QStringList({"batch", "0"}));
        VERIFY_HAS(late["hints"][0].toString(), "It asked for 3.0 GiB of memory, and used");
        VERIFY_HAS(late["hints"][1].toString(), "It asked for 2 CPUs");
        must({"node", "resume", "c", "simpl-compute-3", "--yes"});
    }

    void aSuspendedOrResizedJobCountsForWhatItHeld()
    {
        asRoot("c", "sacctmgr -i add account physics; sacctmgr -i add account paused,shrunk parent=physics\n"
                    "sacctmgr -i add user simpl_user account=paused,shrunk");
        submit("paused", "-A paused -n 2", "sleep 999");
        submit("shrunk", "-A shrunk -N 2", "sleep 999");
        const auto recorded = [&](const QString& name, const QString& field) {
            return asRoot("c", "SLURM_TIME_FORMAT=%s sacct -XDnP -o " + field + " -j " + m_ids[name])
                .split('\n');
        };
        QVERIFY(eventually([&] { return recorded("shrunk", "ElapsedRaw").last().toInt() >= 3; }, 60));
        asRoot("c", "cd /tmp; scontrol suspend " + m_ids["paused"] +
                        "; scontrol update NumNodes=1 JobId=" + m_ids["shrunk"]);
        QVERIFY(eventually([&] { return recorded("paused", "Suspended").last() >= "00:00:03"; }));
        QCOMPARE(page(m_ids["shrunk"])["state"], "RUNNING");
        asConsumer("c", "scancel " + m_ids["shrunk"]);
        QVERIFY(eventually([&] { return recorded("shrunk", "End").last().toLongLong() > 0; }));

        const QStringList ends = recorded("shrunk", "End");
        const qint64 shrunk = 2 * recorded("shrunk", "ElapsedRaw").first().toLongLong() +
                              ends[1].toLongLong() - ends[0].toLongLong();
        const qint64 paused = recorded("paused", "CPUTimeRAW").last().toLongLong();
        QStringList rows;
        for (const QJsonValue use :
             json({"usage", "c", "--since", "1h", "--by", "account", "account:physics"}).toArray()) {
            rows << QString("%1 %2 %3")
                        .arg(use["name"].toString())
                        .arg(use["jobs"].toInt())
                        .arg(qRound(use["total_cpu_hours"].toDouble() * 3600));
        }
        rows.sort();
        QCOMPARE(rows, QStringList({QString("paused 1 %1").arg(paused),
                                    QString("physics 0 %1").arg(paused + shrunk),
                                    QString("shrunk 1 %1").arg(shrunk)}));
        QCOMPARE(each(json({"jobs", "c", "account:physics", "state:suspended"}), "name"),
                 QStringList("paused"));
        asConsumer("c", "scancel " + m_ids["paused"]);
    }

    void anArrayWithARequeuedTaskIsOneRowThatItsTasksAnswerFor()
    {
        submit("retry", "-a 1-3 -o /dev/null",
               "[ $SLURM_ARRAY_TASK_ID != 3 ] || exit 7; [ $SLURM_ARRAY_TASK_ID$SLURM_RESTART_COUNT != 2 ] "
               "|| sleep 999");
        const QString task = m_ids["task"] = m_ids["retry"] + "_2";
        QVERIFY(eventually([&] { return page(task)["elapsed_seconds"].toInt() > 1; }, 60));
        asRoot("c", "scontrol requeue " + task);
        QVERIFY(becomes("task", "PENDING"));
        asRoot("c", "scontrol update StartTime=now JobId=" + task);
        QVERIFY(eventually(
            [] {
                return each(ended("name:retry exit=7"), "explanation") ==
                       QStringList("2 completed, 1 failed");
            },
            150));
        QCOMPARE(page(ended("name:retry")[0]["run"].toString())["story"],
                 "An array of 3 tasks: 2 completed, 1 failed.");
    }

    void aRunawayIsNamedAndNotCounted()
    {
        asRoot("c", "mariadb slurm_acct_db -e 'UPDATE simpl_job_table SET id_job = 9000, state = 1, time_end "
                    "= 0, time_submit = time_submit - 432000, "
                    "time_eligible = time_submit, time_start = time_submit WHERE id_job = " +
                        m_ids["unwanted2"] + '\'');
        const auto mend = qScopeGuard([] {
            asRoot("c", "mariadb slurm_acct_db -e 'DELETE FROM simpl_job_table WHERE id_job = 9000'");
        });
        QVERIFY(eventually([] { return page("9000")["state"] == "RUNAWAY"; }));
        VERIFY_HAS(page("9000")["story"].toString(), "It is a runaway");
        VERIFY_HAS(findingOfKind("runaway-jobs")["message"].toString(), "Job 9000 is a runaway");
        const Output usage = cli({"usage", "c", "--since", "110h", "--until", "100h", "--json"});
        VERIFY_HAS(usage.err, "Job 9000 is a runaway");
        VERIFY_HAS(usage.err, "From 20");
        QCOMPARE(usage.out.trimmed(), "[]");
    }

    void aJobThatTheControllerHasForgottenKeepsItsOutputAndScript()
    {
        const auto withMinJobAge = [](const QString& edit) {
            asRoot("c", "sed -i '" + edit + "' /etc/slurm/slurm.conf; service slurmctld restart");
        };
        asConsumer("c", R"(printf '#!/bin/sh\necho own; [ -z "$2" ] || echo result >"$2"\n' >a.sh)");
        QStringList writers;
        for (const char* line :
             {"sbatch --parsable a.sh -o result.txt", "sbatch --parsable -o 'my run.log' a.sh",
              "sbatch --parsable --wrap 'echo own' -o after.log",
              "SBATCH_OUTPUT=env.log sbatch --parsable a.sh"}) {
            writers << asConsumer("c", line);
        }
        submit("killed", "", "exit 137");
        QVERIFY(eventually([] { return ended("name:killed")[0]["exit_code"] == 137; }, 60));
        submit("unseen", "", "exit 137");
        withMinJobAge("$aMinJobAge=2");
        const QString task = m_ids["sweep2"] + "_2";
        QVERIFY(eventually([&] { return asRoot("c", "squeue -h -t all").isEmpty(); }, 90));
        QCOMPARE(must({"job", "output", "c", task}), "task 2\n");
        VERIFY_HAS(must({"job", "script", "c", task}), "echo task $SLURM_ARRAY_TASK_ID");
        VERIFY_HAS(page(task)["story"].toString(), "exit code 1");

        for (const QString& id : writers.first(3)) {
            QCOMPARE(must({"job", "output", "c", id}), "own\n");
        }
        const Output byEnvironment = cli({"job", "output", "c", writers.last()});
        QVERIFY2(byEnvironment.out == "own\n" || byEnvironment.err.contains("It is not known where"),
                 byEnvironment.err);

        QCOMPARE(page(m_ids["killed"])["exit_code"], 137);
        QCOMPARE(each(ended("exit=137"), "name"), QStringList({"unseen", "killed"}));
        QCOMPARE(page(m_ids["unseen"])["explanation"], ended("name:unseen")[0]["explanation"]);
        VERIFY_HAS(storyOf("unseen"), QRegularExpression("exit code (9 or )?137"));
        withMinJobAge("/^MinJobAge/d");
    }

    void useIsSummedWithItsWaste()
    {
        const QJsonValue use = json({"usage", "c", "--since", "1h", "simpl_user"})[0];
        QVERIFY(use["idle_cpu_hours"].toDouble() * 3600 > 100 &&
                use["failed_cpu_hours"].toDouble() * 3600 >= 240);
        VERIFY_HAS(must({"usage", "c", "--since", "1h", "--by", "account", "--csv"}), "\r\nmain,");
        QCOMPARE(each(json({"shares", "c", "user:simpl_user", "!account:physics"}), "parent"),
                 QStringList("main"));
    }

    void aLimitIsListedBeforeAnyJobAndWhileItIsNotEnforced()
    {
        asRoot("c", "sacctmgr -i add qos short MaxJobsPerUser=5 MaxTRESPerAccount=mem=4G");
        const QJsonValue limits = json({"limits", "c", "qos:short"});
        QCOMPARE(each(limits, "name"), QStringList({"MaxJobsPU", "MaxTRESPA"}));
        QCOMPARE(each(limits, "limit"), QStringList({"5", "4096"}));
        QCOMPARE(limits[0]["enforced"], false);
    }

    void aWaitingJobHasItsNumbers()
    {
        asRoot("c", R"sh(
sacctmgr -i modify qos normal set MaxTRESPerUser=cpu=1 Priority=5 >/dev/null
printf '%s\n' AccountingStorageEnforce=limits,qos PriorityWeightQOS=700 >>/etc/slurm/slurm.conf
service slurmctld restart)sh");
        submit("first", "-t 10", "sleep 999");
        submit("second", "", "true");
        submit("third", "", "true");
        submit("after", "-d afterok:" + m_ids["first"], "true");
        QVERIFY(eventually(
            [&] { return page(m_ids["third"])["waiting"]["reason"] == "QOSMaxCpuPerUserLimit"; }, 90));

        const QJsonValue waiting = page(m_ids["third"])["waiting"];
        QCOMPARE(waiting["place"], 2);
        QCOMPARE(waiting["priority_parts"], QJsonObject({{"qos", 700}}));
        VERIFY_HAS(must({"job", "show", "c", m_ids["third"]}),
                   "CPUs in use: 1 of 1, for QOS normal, user simpl_user");
        VERIFY_HAS(must({"job", "show", "c", m_ids["after"]}),
                   "It needs that to end well, and that is running.");
        QCOMPARE(each(json({"limits", "c", "full>=100"}), "name"), QStringList("MaxTRESPU"));
        QCOMPARE(json({"limits", "c", "qos:short"})[0]["enforced"], true);
        submit("held", "-H", "true");
        submit("next", "-d afterok:" + m_ids["held"], "true");
        submit("last", "-d afterok:" + m_ids["next"], "true");
        QVERIFY(eventually(
            [&] { return storyOf("last").contains("job " + m_ids["held"] + ", which is held"); }, 60));
        QVERIFY(json({"scheduler", "c", "part:backfill"}).toArray().size() >= 6);
        asRoot("c", "scancel -u simpl_user; sacctmgr -i modify qos normal set MaxTRESPerUser=cpu=-1");
    }

    void aBrokenArrayIsNoNodesFault()
    {
        submit("broken", "-a 1-12 -w simpl-compute-1 -o /dev/null", "false");
        asRoot("c", "for node in 2 3 2 3; do srun -D /tmp -J fine -w simpl-compute-$node true; done");
        QVERIFY(queueEmpties() && eventually([] { return ended("name:broken")[0]["tasks"] == 12; }));
        QCOMPARE(findingOfKind("failing-jobs"), QJsonValue());
    }

    void aNodeThatFailsEveryJobIsFound()
    {
        asRoot("c", "mv /usr/bin/true /usr/bin/true.gone", "simpl-compute-2");
        const auto mend = qScopeGuard([] {
            cli({"ssh", "c", "--admin", "--node", "simpl-compute-2", "--",
                 "sudo mv /usr/bin/true.gone /usr/bin/true"});
        });
        // The earlier tests have failed many jobs, so the other nodes first get some that end well.
        asRoot("c", R"sh(cd /tmp
for round in $(seq 12); do srun -J fine -N 2 -w 'simpl-compute-[1,3]' true; done
for user in simpl_user simpladmin; do
  for node in 1 2 2 2 2 3; do
    sudo -u $user srun -J work -w simpl-compute-$node /usr/bin/true 2>/dev/null || :
  done
done)sh");
        QVERIFY2(eventually([] { return findingOfKind("failing-jobs")["subject"] == "simpl-compute-2"; }, 60),
                 cli({"history", "c", "--arrays", "tasks"}).out);
        VERIFY_HAS(findingOfKind("failing-jobs")["evidence"].toString(), "simpl_user, simpladmin");

        Terminal console({"tui", "c"});
        console.press({}, "jobs fail there far more often");
        console.press("\r", "State=DRAIN");
        console.press("y", "▲ drained");
        QCOMPARE(findingOfKind("failing-jobs"), QJsonValue());
    }

    void aUserWhoFloodsTheControllerIsNamed()
    {
        m_box.services().lastSeen.setCounts("c", {});
        const Server flood(
            hpcdeckCommand({"ssh", "c", "--", "until [ -e enough ]; do scontrol ping; done >/dev/null"}),
            m_box.path("flood.log"));
        const bool isNamed =
            eventually([] { return findingOfKind("request-flood")["subject"] == "simpl_user"; }, 90);
        asConsumer("c", "touch enough");
        QVERIFY(isNamed);
    }

    void aDatabaseThatHangsHoldsUpNoLiveView()
    {
        must({"set", "--cluster", "c", "timeout", "15"});
        asRoot("c", "pkill -STOP slurmdbd");
        Terminal console({"tui", "c"});
        console.press({}, "1 overview");
        console.press(":history\r", "Slurm is being asked for the rest");
        QVERIFY(eventually([] { return cli({"ssh", "c", "--", "pgrep -x sacct"}).ok(); }));
        console.press(":nodes\r", "simpl-compute-3");
        asRoot("c", "scontrol update NodeName=simpl-compute-3 State=DRAIN Reason=meanwhile");
        console.press({}, "meanwhile");
        QVERIFY(cli({"ssh", "c", "--", "pgrep -x sacct"}).ok());

        asRoot("c", "pkill -CONT slurmdbd; service slurmdbd stop");
        const Output history = cli({"history", "c"});
        QCOMPARE(history.exitCode, 1);
        VERIFY_HAS(history.out, "sweep2");
        VERIFY_HAS(history.err, "The accounting database is down");
        QCOMPARE(findingOfKind("accounting")["subject"], "slurmdbd");
        must({"user", "add", "c", "bob", "--yes"});
    }

    // The job's record reaches the database long after its end.
    void neitherAJobThatEndedMeanwhileNorANewUserIsLost()
    {
        asConsumer("c", "srun -J meanwhile true");
        QVERIFY(json({"scheduler", "c", "slurmdbd"})[0]["value"].toInt() > 0);
        asRoot("c", "setsid --wait service slurmdbd start");
        QVERIFY(eventually(
            [] {
                return cli({"history", "c", "name:meanwhile"}).out.contains("completed");
            },
            90));
        QVERIFY(eventually([] { return must({"shares", "c"}).contains("bob"); }, 60));
    }

    // sreport has only whole hours that have passed. Jobs cross both ends of these.
    void totalsAgreeWithSreport()
    {
        asRoot("c", "set -- 200 3\n" + readText(fixture("../support/past_jobs.sh")));
        const QStringList lines = asRoot("c", R"sh(
export TZ=UTC0
from=$(date -d '-60 hours' +%FT%H:00:00) until=$(date -d '-36 hours' +%FT%H:00:00)
sacctmgr -i rollup $from $until >/dev/null
printf '%s\n' ${from}Z ${until}Z
sreport -n -P -t seconds cluster AccountUtilizationByUser start=$from end=$until format=login,used |
  awk -F'|' '/^(simpl|bob)/ { used[$1] += $2 } END { for (user in used) print user "|" used[user] }')sh")
                                      .split('\n');

        QStringList ours;
        for (const QJsonValue use :
             json({"usage", "c", "--since", lines[0], "--until", lines[1]}).toArray()) {
            ours << use["name"].toString() + '|' +
                        QString::number(qRound(use["cpu_hours"].toDouble() * 3600));
        }
        QStringList theirs = lines.mid(2);
        ours.sort();
        theirs.sort();
        QCOMPARE(theirs.size(), 3);
        QCOMPARE(ours, theirs);
    }

    void accountingOutlivesAStopKnowsNewUsersAndCanBeTurnedOff()
    {
        submit("stopped", "", "sleep 999");
        QVERIFY(becomes("stopped", "RUNNING"));
        must({"stop", "c", "--busy-nodes", "requeue", "--yes"});
        const Output start = cli({"start", "c", "--yes"});
        QVERIFY2(start.ok(), start.err);
        VERIFY_HAS(start.err, "Waiting for the accounting database");
        QVERIFY(eventually(
            [] { return ended("name:stopped")[0]["explanation"] == "the cluster was stopped"; }, 90));
        VERIFY_HAS(storyOf("stopped"), "It was requeued, as the cluster was stopped.");
        asConsumer("c", "scancel --me");
        must({"user", "add", "c", "ada", "--yes"});
        QVERIFY(eventually([] { return must({"shares", "c"}).contains("ada"); }, 60));
        asRoot("c", "cd /tmp; sudo -u ada srun -J first-of-ada true");
        QVERIFY(eventually([] { return ended("name:first-of-ada")[0]["account"] == "main"; }, 60));

        must({"change", "c", "--var", "accounting=false", "--yes"});
        QCOMPARE(asRoot("c", "pgrep -c 'slurmdbd|mariadbd' || srun -D /tmp echo runs"), "0\nruns");
        const Output history = cli({"history", "c"});
        VERIFY_HAS(history.out, "first-of-ada");
        VERIFY_HAS(history.err, "keeps no accounting");
    }

    void noScriptOrOutputIsStored()
    {
        QByteArray runs;
        for (const store::Database::Row& row :
             m_box.services().database.query("SELECT runs FROM ended_jobs WHERE count > 0")) {
            runs += qUncompress(row[0].toByteArray()).replace('\0', "");
        }
        QVERIFY(runs.contains("sweep2"));
        QVERIFY(!runs.contains("begun"));
        QCOMPARE(run({"grep", {"-rl", "echo begun", m_box.path("home/data")}}).out, "");
    }
};

SUITE(HistoryTest, "history")

} // namespace hpcdeck

#include "history_test.moc"
