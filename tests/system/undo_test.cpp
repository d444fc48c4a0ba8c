#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/workflows/act.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QProcess>
#include <QRandomGenerator>

#include <csignal>

namespace hpcdeck {

class UndoTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_running;
    QStringList m_waiting;

    // All that an action can change, as Slurm's own commands show it. Slurm 24.11 keeps the reason of a
    // resumed node.
    static QString slurm()
    {
        return asRoot("c", R"sh(
scontrol show node | awk '/^NodeName/ { print $1 }
  / State=/ { out = /DRAIN|DOWN/; sub(/\+NOT_RESPONDING/, ""); print $1 }
  / Reason=/ && out { sub(/ \[.*/, ""); print }'
scontrol -o show partition; scontrol -o show reservation
squeue -h -r -S i -o '%i %T %P %l %r' | sed -E '/JobHeld/!s/ [^ ]*$//'
! scontrol show config | grep -q priority/basic || squeue -h -r -S i -o '%i %Q')sh");
    }
    static QString reasonOf(int node) { return json({"nodes", "c"})[node - 1]["reason"].toString(); }
    static QStringList agreed(const QString& words) { return QProcess::splitCommand(words) << "--yes"; }

    // Agrees to each question, with that choice where it has it. The script runs while the first is open.
    struct Reviewer : Progress {
        Answer ask(const Question& question) override
        {
            if (!meanwhile.isEmpty()) {
                asRoot("c", std::exchange(meanwhile, {}));
            }
            return {true, {}, question.choices.isEmpty() ? QString() : choice};
        }

        QString meanwhile;
        QString choice;
    };

    // With no request it is an undo.
    slurm::Report review(const workflows::ActionRequest& request, const QString& meanwhile,
                         const QString& choice = {})
    {
        Reviewer reviewer;
        reviewer.meanwhile = meanwhile;
        reviewer.choice = choice;
        const Cluster cluster = m_box.cluster("c");
        slurm::Slurm slurm = cluster::connectTo(cluster, m_box.services(), reviewer);
        const workflows::Proposal proposal =
            request.set != nullptr ? workflows::propose(request, slurm, reviewer)
                                   : workflows::proposeUndo(cluster, 0, slurm, m_box.services(), reviewer);
        return workflows::reviewAndAct(
            proposal, cluster, [&](const auto& work) { work(slurm); }, m_box.services(), reviewer);
    }

    // Kills it once Slurm has its first change, and before it hears of that.
    void cutOff(const QString& action) const
    {
        asRoot("c", R"sh(rm -f /tmp/sent; touch /tmp/stall
install /dev/stdin /usr/local/bin/scontrol <<'END'
#!/bin/sh
/usr/bin/scontrol "$@" || exit
case $1 in update | hold | delete) touch /tmp/sent; while [ -e /tmp/stall ]; do sleep 0.1; done ;; esac
END)sh");
        Server acting(hpcdeckCommand(agreed(action)), m_box.path("log"));
        asRoot("c", "timeout 60 sh -c 'until [ -e /tmp/sent ]; do sleep 0.1; done'");
        acting.signalAll(SIGKILL);
        waitUntil("it has ended", [] { return !each(json({"log", "c"}), "result").contains("running"); });
        // The wrapper stays, as sudo may have just found it for the action's next command.
        asRoot("c", "rm /tmp/stall; while pgrep -f '^/bin/sh /usr/local/bin/scontrol'; do sleep 0.1; done");
    }

    QString randomAction(QRandomGenerator& random) const
    {
        const auto oneOf = [&](const QStringList& all) { return all[random.bounded(all.size())]; };
        const QString idle = oneOf({"simpl-compute-2", "simpl-compute-3", "simpl-compute-[2-3]"});
        const QString reason =
            " --reason r" + QString::number(random.bounded(100)) + oneOf({" --no-keep-reasons", ""});
        const QString job = oneOf(m_waiting);
        const QString reservation = oneOf({"a", "b"});
        return oneOf(
            {"node drain c " + oneOf({idle, "simpl-compute-[1-3]"}) + reason, "node down c " + idle + reason,
             "node resume c " + oneOf({idle, "simpl-compute-[1-3]"}),
             "node reboot c simpl-compute-1" + reason, "job hold c " + job, "job release c " + job,
             "job set c " + job + oneOf({" time_limit=90", " TimeLimit=1-2 partition=other", " priority=77"}),
             "job set c " + m_running + " time_limit=" + oneOf({"5h", "unlimited"}),
             "partition " + oneOf({"up", "drain", "down", "inactive"}) + " c other",
             "partition set c other " +
                 oneOf({"max_time=30d", "max_nodes=2 min_nodes=1", "default_time=1h", "priority_tier=5"}),
             "reservation create c " + reservation + " start=9d duration=2h nodes=" + idle +
                 oneOf({"", " users=simpl_user"}),
             "reservation change c " + reservation +
                 oneOf({" start=11d", " duration=5h", " nodes=simpl-compute-3"}),
             "reservation delete c " + reservation});
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=3", "--yes"});
        // So that a time which is taken for the wrong zone shows.
        asRoot("c", "echo JST-9 >/etc/timezone; ln -sf /usr/share/zoneinfo/Asia/Tokyo /etc/localtime; "
                    "scontrol create PartitionName=other Nodes=ALL DefaultTime=10");
        m_running =
            asConsumer("c", "sbatch --parsable -w simpl-compute-1 -t 60 --no-requeue --wrap 'sleep 9999'");
        m_waiting << asConsumer("c", "sbatch --parsable -b now+99days -t 20 -N3 --wrap true")
                  << asConsumer("c",
                                "sbatch --parsable -b now+99days -t 30 -w simpl-compute-2 -H --wrap true")
                  << asConsumer("c", "sbatch --parsable -b now+99days -t 40 -a 1-3 --wrap true");
        QVERIFY(eventually([] { return !json({"jobs", "c", "state:running"}).toArray().isEmpty(); }));
    }

    void aDryRunTellsTheImpactAndChangesNothing()
    {
        const QString before = slurm();
        const QJsonValue drain =
            json({"node", "drain", "c", "simpl-compute-[1-2]", "--reason", "fan", "--dry-run"});
        QCOMPARE(drain["nodes"], QJsonArray({"simpl-compute-1", "simpl-compute-2"}));
        QCOMPARE(drain["jobs"], QJsonArray({m_running}));
        QCOMPARE(drain["users"], QJsonArray({"simpl_user"}));
        QCOMPARE(drain["empty_at"].toString(), asRoot("c", "TZ=UTC0 squeue -h -o %eZ -j " + m_running));
        QCOMPARE(each(drain["partitions"], "cpus"), QStringList({"4", "4"}));
        QStringList stranded = drain["never_start"].toVariant().toStringList();
        stranded.sort();
        QCOMPARE(stranded, m_waiting.first(2));
        VERIFY_HAS(drain["command"].toString(), "State=DRAIN");

        VERIFY_HAS(must({"node", "down", "c", "simpl-compute-1", "--reason", "x", "--dry-run"}),
                   "Warning: It ends job ");
        VERIFY_HAS(must({"job", "cancel", "c", m_waiting[2], "--dry-run"}), "It ends 3 jobs");
        VERIFY_HAS(must({"job", "cancel", "c", m_running, "--dry-run"}), "It cannot be undone");
        const QString limit = must({"partition", "set", "c", "main", "max_time=35", "--dry-run"});
        VERIFY_HAS(limit, "1 waiting job could not start");
        VERIFY_HAS(limit, "partitions.sh keep main MaxTime");
        QVERIFY(!limit.contains("forgets this when it restarts"));
        QCOMPARE(
            json({"reservation", "create", "c", "soon", "start=10m", "duration=1h", "--dry-run"})["jobs"],
            QJsonArray({m_running}));
        QCOMPARE(json({"reservation", "create", "c", "late", "start=2h", "duration=1h", "--dry-run"})["jobs"],
                 QJsonArray());
        QCOMPARE(slurm(), before);
        QVERIFY(!each(json({"log", "c"}), "operation").join(' ').contains("node"));
    }

    void aReservationIsAtTheTimeThatWasMeant()
    {
        must(agreed("reservation create c firmware --start 2036-07-01T09:30+02:00 --duration 4h"));
        const QJsonValue made = json({"reservations", "c"})[0];
        QCOMPARE(made["start"].toString() + made["end"].toString(),
                 "2036-07-01T07:30:00Z2036-07-01T11:30:00Z");
        QCOMPARE(made["nodes"], 3);
        VERIFY_HAS(made["flags"].toString(), "MAINT");
        VERIFY_HAS(must(agreed("reservation change c firmware --start 2020-01-01"), 2), "in the past");
        VERIFY_HAS(must(agreed("reservation create c firmware duration=1h"), 2), "already");
        VERIFY_HAS(must(agreed("job set c 1 time=5"), 2), "time_limit");
        must(agreed("undo c"));
        QCOMPARE(json({"reservations", "c"}), QJsonArray());
    }

    void aWindowSaysThatJobsWithoutALimitWaitAndOffersOne()
    {
        const QString window = "reservation create c window start=2d duration=1h";
        const QString dryRun = must(QProcess::splitCommand(window) << "--dry-run");
        VERIFY_HAS(dryRun,
                   "a job that gives no --time cannot start on these nodes: in partition main it gets no");
        QVERIFY(!dryRun.contains("partition other"));
        VERIFY_HAS(must(agreed("reservation create c window start=2d duration=02:00"), 2), "is ambiguous");

        asRoot("c", "scontrol create PartitionName=open Nodes=simpl-compute-3; "
                    "scontrol update PartitionName=main MaxTime=1-0");
        const slurm::ActionValues values{{"start", "2d"}, {"duration", "1h"}};
        QVERIFY(!review({&slurm::reservationActions(), "create", {"window"}, values}, {}, "l").failure());
        QCOMPARE(asConsumer("c", "timeout 60 srun -p open hostname"), "simpl-compute-3");
        must(agreed("undo c"));
        QCOMPARE(json({"reservations", "c"}), QJsonArray());
        asRoot("c", "scontrol update PartitionName=main MaxTime=UNLIMITED; "
                    "timeout 30 sh -c 'until scontrol delete PartitionName=open; do sleep 0.2; done'");
    }

    void aDeletedReservationComesBackAsItWas_data()
    {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("action");
        for (const char* options :
             {"Flags=REPLACE NodeCnt=2", "Flags=DAILY NodeCnt=2", "Flags=WEEKLY,STATIC_ALLOC NodeCnt=1",
              "Flags=MAINT,IGNORE_JOBS Nodes=ALL", "Flags=PART_NODES Nodes=ALL PartitionName=other",
              "Flags=MAGNETIC,PURGE_COMP=10:00,NO_HOLD_JOBS_AFTER_END MaxStartDelay=5:00 "
              "Nodes=simpl-compute-2",
              "Flags=DAILY Nodes=simpl-compute-2 StartTime=now"}) {
            QTest::newRow(options) << options << "delete c kept";
        }
        QTest::newRow("a count is changed") << "NodeCnt=2"
                                            << "change c kept nodes=simpl-compute-3";
        QTest::newRow("all are changed") << "Nodes=ALL"
                                         << "change c kept nodes=simpl-compute-3";
        QTest::newRow("users are added") << "Nodes=ALL"
                                         << "change c kept users=simpl_user,root";
    }

    void aDeletedReservationComesBackAsItWas()
    {
        const QFETCH(QString, options);
        const QFETCH(QString, action);
        asRoot("c",
               "scontrol create ReservationName=kept StartTime=now+9days Duration=60 Users=root " + options);
        const auto remove = qScopeGuard([] { asRoot("c", "scontrol delete ReservationName=kept || true"); });
        // Where Slurm picks the nodes, it may pick others.
        const auto shown = [] {
            return asRoot("c", "scontrol -o show reservation | sed '/SPEC_NODES/!s/ Nodes=[^ ]*//'");
        };
        const QString before = shown();
        must(agreed("reservation " + action));
        QVERIFY(shown() != before);
        must(agreed("undo c"));
        QCOMPARE(shown(), before);
    }

    void theReviewSaysWhereAReservationCannotComeBack()
    {
        for (const char* options :
             {"Flags=TIME_FLOAT StartTime=now+9days", "Flags=DAILY StartTime=$(date -d '-570 sec' +%FT%T)"}) {
            asRoot("c", "scontrol create ReservationName=gone Duration=60 Users=root Nodes=simpl-compute-2 " +
                            QString(options));
            VERIFY_HAS(cli(agreed("reservation delete c gone")).err, "It cannot be undone");
        }
    }

    void neitherYesNorAnUndoCutsAJobShortByItsReservation()
    {
        must(agreed(
            "reservation create c own duration=1h users=simpl_user nodes=simpl-compute-2 flags=OVERLAP"));
        must(agreed("reservation change c own duration=5h"));
        const QString job = asConsumer("c", "sbatch --parsable --reservation=own -t 120 --wrap 'sleep 999'");
        QVERIFY(eventually([&] { return asConsumer("c", "squeue -h -o %T -j " + job) == "RUNNING"; }, 60));
        QCOMPARE(each(json(agreed("undo c")), "result"), QStringList("left"));
        VERIFY_HAS(must(agreed("reservation change c own duration=1h"), 2), "may run past its new end");
        QCOMPARE(json({"reservation", "change", "c", "own", "duration=1h", "--dry-run"})["jobs_ended"], 1);
        must(agreed("reservation change c own duration=3h"));
        asRoot("c", "scancel " + job +
                        "; timeout 30 sh -c 'until scontrol delete ReservationName=own; do sleep 0.2; done'");
    }

    void olderReasonsAreKeptUnlessOverwritten()
    {
        must(agreed("node drain c simpl-compute-2 --reason \"bad DIMM\""));
        must(agreed("node drain c simpl-compute-[2-3] --reason firmware"));
        QCOMPARE(reasonOf(2) + ',' + reasonOf(3), "bad DIMM,firmware");
        must(agreed("node drain c simpl-compute-[2-3] --reason other --no-keep-reasons"));
        QCOMPARE(reasonOf(2) + ',' + reasonOf(3), "other,other");
        must(agreed("undo c"));
        QCOMPARE(reasonOf(2) + ',' + reasonOf(3), "bad DIMM,firmware");
        must(agreed("node down c simpl-compute-3 --reason other --keep-reasons"));

        must({"run", "c", "simpl-compute-[2-3]", "--", "sudo touch /run/before"});
        must(agreed("node reboot c simpl-compute-[2-3] --reason kernel"));
        QVERIFY(eventually(
            [] {
                return cli({"run", "c", "simpl-compute-[2-3]", "--", "test ! -e /run/before"}).ok();
            },
            90));
        QVERIFY(eventually([] { return reasonOf(2) + ',' + reasonOf(3) == "bad DIMM,firmware"; }, 90));
        QCOMPARE(conditionsOf("c").mid(1), QStringList({"drained", "down"}));
        must(agreed("node resume c simpl-compute-[2-3]"));
    }

    void aDrainWhileARebootWaitsOutlastsIt()
    {
        const QString job =
            asConsumer("c", "sbatch --parsable -N2 -w simpl-compute-[2-3] -t 9 --wrap 'sleep 999'");
        QVERIFY(eventually([] { return conditionsOf("c") == QStringList(3, "mixed"); }));
        must({"run", "c", "simpl-compute-[2-3]", "--", "sudo touch /run/before"});
        must(agreed("node reboot c simpl-compute-2"));
        asRoot("c", "scontrol update NodeName=simpl-compute-2 State=DRAIN Reason=theirs; "
                    "scontrol reboot ASAP NextState=RESUME simpl-compute-3");
        must(agreed("node drain c simpl-compute-3 --reason ours"));
        asRoot("c", "scancel " + job);
        QVERIFY(eventually(
            [] {
                return cli({"run", "c", "simpl-compute-[2-3]", "--", "test ! -e /run/before"}).ok();
            },
            90));
        QVERIFY(eventually([] { return reasonOf(2) + ',' + reasonOf(3) == "theirs,ours"; }, 90));
        QCOMPARE(conditionsOf("c").mid(1), QStringList(2, "drained"));
        must(agreed("node resume c simpl-compute-[2-3]"));
    }

    void whatHappensDuringAReviewIsNotLost()
    {
        const QString drain = "scontrol update NodeName=simpl-compute-1 State=DRAIN Reason=";
        const auto request = [](const QString& verb, const QString& node = "simpl-compute-1") {
            return workflows::ActionRequest{&slurm::nodeActions(), verb, {node}, {{"reason", "ours"}}};
        };
        QVERIFY(!review(request("drain"), drain + "first").failure());
        QCOMPARE(reasonOf(1), "first");
        VERIFY_HAS(errorOf([&] { review(request("resume"), drain + "second"); }).text(),
                   "Its reason is “second”");
        must(agreed("node resume c simpl-compute-1"));

        QVERIFY(!review(request("reboot"), drain + "third").failure());
        QCOMPARE(reasonOf(1), "third");
        must(agreed("node resume c simpl-compute-1"));

        must(agreed("node drain c simpl-compute-1 --reason ours"));
        QCOMPARE(nameOf(review({}, drain + "fourth").outcomes.first().result), "left");
        QCOMPARE(reasonOf(1), "fourth");
        must(agreed("node resume c simpl-compute-1"));

        const QString startJob =
            "sbatch -J late -D /tmp -o /dev/null -t 9 -w simpl-compute-2 --wrap 'sleep 999'; "
            "timeout 60 sh -c 'until squeue -h -t R -n late | grep .; do sleep 0.2; done'";
        VERIFY_HAS(errorOf([&] { review(request("down", "simpl-compute-2"), startJob); }).text(),
                   "has started there meanwhile");
        asRoot("c", "scancel -n late; while squeue -h -n late | grep .; do sleep 0.2; done");

        must(agreed("node down c simpl-compute-2 --reason fan"));
        must(agreed("node resume c simpl-compute-2"));
        QVERIFY(!review({}, startJob).failure());
        QCOMPARE(conditionsOf("c")[1] + ' ' + reasonOf(2), "draining fan");
        asRoot("c", "scancel -n late; while squeue -h -n late | grep .; do sleep 0.2; done");
        must(agreed("node resume c simpl-compute-2"));
    }

    void anActionThatIsCutOffIsTheOneToUndo()
    {
        asRoot("c",
               "scontrol create ReservationName=kept StartTime=now+9days Duration=60 Users=root Nodes=ALL");
        must(agreed("node drain c simpl-compute-2 --reason \"bad DIMM\""));
        const QString before = slurm();
        for (const QString& action :
             QStringList{"node drain c simpl-compute-3 --reason fan", "node resume c simpl-compute-2",
                         "job hold c " + m_waiting[0], "partition set c other max_time=9d",
                         "reservation delete c kept"}) {
            cutOff(action);
            QVERIFY2(slurm() != before, qPrintable(action));
            VERIFY_HAS(cli(agreed("undo c")).err, "The action was interrupted");
            QCOMPARE(slurm(), before);
        }

        // This undo takes two commands, and the node is in service between them.
        must(agreed("node down c simpl-compute-2 --reason fan"));
        cutOff("undo c");
        QVERIFY(eventually([&] { return slurm() == before; }));
        QCOMPARE(each(json(agreed("undo c")), "result"), QStringList("already"));
        QCOMPARE(slurm(), before);
        asRoot("c", "rm /usr/local/bin/scontrol");
        must(agreed("undo c"));
        must(agreed("reservation delete c kept"));
    }

    void whatSomeoneHasChangedSinceIsLeftAndNamed()
    {
        must(agreed("node drain c simpl-compute-[2-3] --reason ours"));
        asRoot("c", "scontrol update NodeName=simpl-compute-3 State=DRAIN Reason=theirs");
        const QJsonValue outcomes = json(agreed("undo c"));
        QCOMPARE(each(outcomes, "name") + each(outcomes, "result"),
                 QStringList({"simpl-compute-2", "simpl-compute-3", "changed", "left"}));
        QCOMPARE(reasonOf(3), "theirs");
        must(agreed("node resume c simpl-compute-3"));

        must(agreed("job cancel c " + asConsumer("c", "sbatch --parsable -H --wrap true")));
        VERIFY_HAS(must(agreed("undo c"), 1), "cannot be undone: a cancelled job cannot be brought back");
    }

    // Half of the actions stay, so that the next start from somewhere else.
    void anyActionAndItsUndoLeaveSlurmAsItWas()
    {
        QRandomGenerator random(16);
        int undone = 0;
        for (int round = 0; round < 60; ++round) {
            const QString action = randomAction(random);
            const QString before = slurm();
            const Output done = cli(agreed(action));
            if (done.exitCode == 2) {
                continue;
            }
            undone += slurm() == before ? 0 : 1;
            const Output undo = cli(agreed("undo c"));
            QVERIFY2(undo.ok(), qPrintable(action + '\n' + done.err + undo.err));
            QStringList strange = slurm().split('\n');
            const QStringList was = before.split('\n');
            const bool isSame = strange == was;
            strange.removeIf([&](const QString& line) { return was.contains(line); });
            QVERIFY2(isSame, qPrintable(action + '\n' + undo.err + "It now shows:\n" + strange.join('\n')));
            if (random.bounded(2) == 0) {
                cli(agreed(action));
            }
        }
        QVERIFY(undone >= 30);
    }
};

SUITE(UndoTest, "undo")

} // namespace hpcdeck

#include "undo_test.moc"
