#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QProcess>
#include <QRandomGenerator>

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

    QString randomAction(QRandomGenerator& random) const
    {
        const auto oneOf = [&](const QStringList& all) { return all[random.bounded(all.size())]; };
        const QString idle = oneOf({"simpl-compute-2", "simpl-compute-3", "simpl-compute-[2-3]"});
        const QString reason =
            " --reason r" + QString::number(random.bounded(100)) + oneOf({"", " --keep-reasons"});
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
        must({"create", "c", "--provider", "local", "--var", "compute_node_count=3", "--yes"});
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
                   "Warning: It ends 1 job of 1 user");
        VERIFY_HAS(must({"job", "cancel", "c", m_waiting[2], "--dry-run"}), "It ends 3 jobs");
        VERIFY_HAS(must({"job", "cancel", "c", m_running, "--dry-run"}), "It cannot be undone");
        const QString limit = must({"partition", "set", "c", "main", "max_time=35", "--dry-run"});
        VERIFY_HAS(limit, "1 waiting job could not start");
        VERIFY_HAS(limit, "forgets this when it restarts");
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

    void olderReasonsAreOverwrittenUnlessKept()
    {
        must(agreed("node drain c simpl-compute-2 --reason \"bad DIMM\""));
        must(agreed("node drain c simpl-compute-[2-3] --reason firmware --keep-reasons"));
        QCOMPARE(reasonOf(2) + ',' + reasonOf(3), "bad DIMM,firmware");
        must(agreed("node drain c simpl-compute-[2-3] --reason other"));
        QCOMPARE(reasonOf(2) + ',' + reasonOf(3), "other,other");
        must(agreed("undo c"));
        QCOMPARE(reasonOf(2) + ',' + reasonOf(3), "bad DIMM,firmware");

        asRoot("c", "touch /run/before", "simpl-compute-2");
        must(agreed("node reboot c simpl-compute-2 --keep-reasons"));
        QVERIFY(eventually(
            [] {
                return cli({"run", "c", "simpl-compute-2", "--", "test ! -e /run/before"}).ok();
            },
            90));
        QVERIFY(eventually([] { return conditionsOf("c")[1] == "drained"; }, 90));
        VERIFY_HAS(reasonOf(2), "bad DIMM");
        must(agreed("node resume c simpl-compute-[2-3]"));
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
        VERIFY_HAS(must(agreed("undo c"), 1), "cannot be undone: a cancelled job is gone");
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
