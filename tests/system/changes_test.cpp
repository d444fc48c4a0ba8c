#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>

namespace hpcdeck {

class ChangesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_password;

    static QStringList nodeNames() { return each(json({"nodes", "c"}), "name"); }
    static QString headInstance() { return asRoot("c", "cat /var/lib/cloud/data/instance-id"); }
    QString fileInHome() { return m_box.openSsh("c", m_password, "cat kept").out; }
    // It runs until the file "go" exists.
    static QString submit(const QString& options)
    {
        QString id = asConsumer("c", "rm -f go; sbatch --parsable -o /dev/null " + options +
                                         " --wrap 'until [ -e go ]; do sleep 0.2; done'");
        waitUntil("the job runs", [&] { return stateOf(id) == "RUNNING"; });
        return id;
    }
    static QString stateOf(const QString& job) { return asConsumer("c", "squeue -h -t all -o %T -j " + job); }
    static QStringList reservedNodes() { return each(json({"reservations", "c"}), "node_list"); }
    void expireSince(int hours)
    {
        m_box.services().store.update("c", [&](Cluster& cluster) {
            cluster.preferences.expires =
                QDateTime::currentDateTimeUtc().addSecs(-3600 * hours).toString(Qt::ISODate);
        });
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_box.haveCluster();
        m_password = m_box.password("c");
        must({"ssh", "c", "--", "printf mine >kept"});
    }

    void growsAndShrinksWithoutTouchingTheHead()
    {
        const QString head = headInstance();
        must({"reservation", "create", "c", "window", "start=9d", "duration=1h", "--yes"});
        must({"change", "c", "--var", "compute_node_count=4", "--yes"});
        QCOMPARE(nodeNames().size(), 4);
        QCOMPARE(reservedNodes(), QStringList("simpl-compute-[1-4]"));
        asRoot("c", "scontrol create ReservationName=pair Users=root Start=now+20days Duration=60 NodeCnt=2 "
                    "Flags=REPLACE");
        const QString job = submit("-t 60 -w simpl-compute-4 --no-requeue");

        const Output plan = cli({"change", "c", "--var", "compute_node_count=1", "--plan-only"});
        VERIFY_HAS(plan.out, "destroy\tCompute node simpl-compute-4");
        VERIFY_HAS(plan.err,
                   "1 running job will be waited for, unless you choose otherwise: " + job + " (simpl_user)");
        QCOMPARE(json({"drift", "c"}).toArray().size(), 0);

        const QString log = m_box.path("shrink.log");
        Server shrink(hpcdeckCommand({"change", "c", "--var", "compute_node_count=1", "--yes"}), log);
        QVERIFY2(eventually([&] { return readText(log).contains("Waiting for 1 job"); }, 60), readFile(log));
        asConsumer("c", "touch go");
        QVERIFY2(eventually([&] { return shrink.exitCode() == 0; }, 120), readFile(log));
        QCOMPARE(stateOf(job), "COMPLETED");
        QCOMPARE(nodeNames(), QStringList("simpl-compute-1"));
        // One that was booked by number has moved to the node that is left, and is not pinned to it.
        VERIFY_HAS(asRoot("c", "scontrol -o show reservation pair"),
                   QRegularExpression("Nodes=simpl-compute-1 NodeCnt=1 .* Flags=REPLACE "));
        must({"reservation", "delete", "c", "pair", "--yes"});
        must({"change", "c", "--var", "compute_node_count=0", "--yes"});
        QCOMPARE(nodeNames(), QStringList());
        must({"change", "c", "--var", "compute_node_count=2", "--yes"});
        QCOMPARE(reservedNodes(), QStringList("simpl-compute-[1-2]"));
        must({"reservation", "delete", "c", "window", "--yes"});
        QCOMPARE(headInstance(), head);
        QCOMPARE(fileInHome(), "mine");
        QVERIFY(QDir(m_box.cluster("c").deployment.folder + "/backups").entryList(QDir::Files).size() >= 4);
    }

    void aWaitThatRunsOutEndsNoJobAndOnlyItsOwnDrain()
    {
        const QString job = submit("-w simpl-compute-2 --no-requeue");
        must({"set", "busy_timeout", "1"});
        must({"node", "drain", "c", "simpl-compute-1", "--reason", "bad DIMM", "--yes"});
        for (const QStringList& command : QList<QStringList>{{"stop", "c"},
                                                             {"change", "c", "--var", "compute_node_count=0"},
                                                             {"node", "replace", "c", "simpl-compute-2"}}) {
            VERIFY_HAS(must(command + QStringList("--yes"), 1), "1 job is still running: " + job);
            QCOMPARE(conditionsOf("c"), QStringList({"drained", "mixed"}));
            QCOMPARE(statusName("c"), "ready");
        }
        QCOMPARE(json({"nodes", "c"})[0]["reason"], "bad DIMM");
        must({"node", "resume", "c", "simpl-compute-1", "--yes"});
        must({"set", "busy_timeout", ""});

        asRoot("c", "service slurmctld stop");
        VERIFY_HAS(must({"stop", "c", "--yes"}, 1), "Jobs may be running");
        asRoot("c", "setsid service slurmctld start");
        QVERIFY(eventually([&] { return succeeds([&] { stateOf(job); }); }));
        QCOMPARE(stateOf(job), "RUNNING");
        asRoot("c", "scancel " + job);
    }

    void anExpiryWaitsADayForJobsAndThenRequeuesThem()
    {
        const QString job = submit("-w simpl-compute-2");
        expireSince(23);
        const Output watched = cli({"watch", "--once"});
        VERIFY_HAS(watched.out + watched.err, "waits for its running jobs");
        QCOMPARE(conditionsOf("c"), QStringList({"drained", "draining"}));
        must({"set", "--cluster", "c", "expires", "30d"});
        must({"watch", "--once"});
        QCOMPARE(conditionsOf("c"), QStringList({"idle", "mixed"}));

        expireSince(25);
        must({"watch", "--once"});
        QCOMPARE(statusName("c"), "stopped");
        must({"start", "c", "--yes"});
        VERIFY_HAS(asConsumer("c", "scontrol show job " + job), "Restarts=1");
        asRoot("c", "scancel " + job);
        QCOMPARE(conditionsOf("c"), QStringList({"idle", "idle"}));
        must({"change", "c", "--var", "compute_node_count=1", "--yes"});
    }

    void aRefusedChangeLeavesNoTrace()
    {
        VERIFY_HAS(must({"change", "c", "--var", "compute_cpus=0", "--yes"}, 2), "compute_cpus");
        const QString said = must({"change", "c", "--var", "cluster_cidr=10.9.0.0/24", "--yes"}, 2);
        VERIFY_HAS(said, "The head node is replaced");
        VERIFY_HAS(said, "--consent replace-head");
        must({"tofu", "c", "--", "plan", "-detailed-exitcode"});
        QCOMPARE(statusName("c"), "ready");
    }

    void aDeadNodeIsDriftAndCanBeReplaced()
    {
        asRoot("c", "touch /old-disk", "simpl-compute-1");
        crash(m_box.cluster("c"), "nodes/simpl-compute-1");
        QCOMPARE(each(json({"drift", "c"}, 3), "subject"), QStringList("simpl-compute-1"));
        asRoot("c", "scontrol create ReservationName=one Users=root Start=now+9days Duration=60 NodeCnt=1");
        must({"node", "replace", "c", "simpl-compute-1", "--yes"});
        VERIFY_HAS(asRoot("c", "scontrol -o show reservation one"),
                   QRegularExpression("NodeCnt=1 .* Flags= "));
        must({"reservation", "delete", "c", "one", "--yes"});
        asRoot("c", "test ! -e /old-disk", "simpl-compute-1");
        QCOMPARE(must({"ssh", "c", "--", "srun -t 1 cat kept"}), "mine");
    }

    void afterARebootItIsStoppedAndRecoversWithItsHome()
    {
        crash(m_box.cluster("c"), "network");
        must({"vault", "stop"});
        QCOMPARE(statusName("c"), "stopped");
        VERIFY_HAS(must({"nodes", "c"}, 1), "hpcdeck recover c");
        must({"recover", "c", "--yes"});
        QCOMPARE(statusName("c"), "ready");
        const Output job = m_box.openSsh("c", m_password, "srun -t 1 cat kept");
        QVERIFY2(job.out == "mine", job.err);
    }

    // Slurm ends the jobs of a node that seems to have booted since its last word.
    void aNodeSaysThatItBootedBeforeItsSlurmdStarted()
    {
        const QString record = asRoot("c", "SLURM_TIME_FORMAT=%s scontrol show node simpl-compute-1");
        const auto times = QRegularExpression(R"(BootTime=(\d+) SlurmdStartTime=(\d+))").match(record);
        const qint64 seconds = times.captured(2).toLongLong() - times.captured(1).toLongLong();
        QVERIFY2(seconds > 0 && seconds < 300, qPrintable(record));
    }

    void aRecreatedHeadGetsThePasswordAgain()
    {
        const QString head = headInstance();
        must({"node", "replace", "c", "simpl-head", "--yes"}, 2);
        must({"node", "replace", "c", "simpl-head", "--yes", "--consent", "replace-head"});
        QVERIFY(headInstance() != head);
        QCOMPARE(m_box.openSsh("c", m_password, "srun -t 1 cat kept").out, "mine");
    }

    void aDestroyNamesTheJobsAndDoesNotWait()
    {
        const QString job = submit("--no-requeue");
        const Output destroyed = cli({"destroy", "c", "--yes"});
        QVERIFY2(destroyed.ok(), destroyed.err);
        VERIFY_HAS(destroyed.err, "1 running job will be killed: " + job + " (simpl_user)");
    }
};

SUITE(ChangesTest, "changes")

} // namespace hpcdeck

#include "changes_test.moc"
