#include "services/store/store.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class WorkTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QJsonValue node(int index) { return json({"nodes", "c"})[index]; }

    static bool jobsBecome(const QStringList& states)
    {
        const auto sorted = [] {
            QStringList now = each(json({"jobs", "c"}), "state");
            now.sort();
            return now;
        };
        return eventually([&] { return sorted() == states; }, 180);
    }

    static void cancelJobs()
    {
        asConsumer("c", "scancel --me");
        QVERIFY(jobsBecome({}));
    }

private Q_SLOTS:
    void initTestCase() { m_box.haveCluster(); }

    void aPlainSrunStartsOneJobOfAllRanks()
    {
        asConsumer("c", buildRanks());
        // Its Slurm has no PMIx, so mpirun starts the ranks there.
        if (qgetenv("HPCDECK_NODE_RELEASE") == "forky") {
            QVERIFY(!asConsumer("c", "srun --mpi=list").contains("pmix"));
            VERIFY_HAS(asConsumer("c", "salloc -N2 -n2 mpirun ./ranks"), "2 ranks:");
            return;
        }
        QCOMPARE(asConsumer("c", "srun -n2 -w simpl-compute-1 ./ranks"),
                 "2 ranks: simpl-compute-1 simpl-compute-1");
        const QString spread = asConsumer("c", "srun -N2 ./ranks");
        QVERIFY2(spread.startsWith("2 ranks:") && spread.contains("-1") && spread.contains("-2"),
                 qPrintable(spread));
    }

    void aJobStartsStepsAfterTheControllerHasRestarted()
    {
        const QString launcher = qgetenv("HPCDECK_NODE_RELEASE") == "forky" ? "mpirun" : "srun";
        asConsumer("c", QString(R"(echo 'until [ -e restarted ]; do sleep 0.2; done; %1 ./ranks' >later.sh
sbatch -N2 -o batch.out --wrap 'sh later.sh'
setsid -f salloc -Q -N2 sh later.sh >allocation.out 2>&1 </dev/null)")
                            .arg(launcher));
        QVERIFY(jobsBecome({"RUNNING", "RUNNING"}));
        asRoot("c", "service slurmctld restart");
        asConsumer("c", "touch restarted");
        QVERIFY(jobsBecome({}));
        VERIFY_HAS(asConsumer("c", "cat batch.out"), "2 ranks:");
        VERIFY_HAS(asConsumer("c", "cat allocation.out"), "2 ranks:");
    }

    void memoryIsScheduledWithADefaultForEachCpu()
    {
        const int memory = node(0)["memory_mb"].toInt();
        QCOMPARE(defaultJobMemoryMb("c"), memory / 2);
        // The node has a free CPU for the second job, and no free memory.
        const QString submit = "sbatch -w simpl-compute-1 --wrap 'sleep 999' --mem=";
        asConsumer("c", submit + QString::number(memory) + " && " + submit + '1');
        QVERIFY(jobsBecome({"PENDING", "RUNNING"}));
        QCOMPARE(node(0)["cpus_allocated"], 1);
        cancelJobs();
    }

    void daemonsComeBackAfterACrash()
    {
        // A crash loses Slurm's last five seconds, which would bring the cancelled jobs back. This saves
        // them.
        asRoot("c", "service slurmctld restart");
        const QString crashAndAwait =
            "old=$(pgrep -ox %1); kill -KILL $old; "
            "timeout 60 sh -c \"until pgrep -x %1 | grep -vx $old; do sleep 0.2; done\"";
        for (const char* daemon : {"munged", "slurmctld"}) {
            asRoot("c", crashAndAwait.arg(daemon));
        }
        for (const char* daemon : {"munged", "slurmd"}) {
            asRoot("c", crashAndAwait.arg(daemon), "simpl-compute-1");
        }
        QCOMPARE(asConsumer("c", "srun -w simpl-compute-1 hostname"), "simpl-compute-1");
    }

    void aStopKeepsHomeTheQueueAndANodeThatWasSetDown()
    {
        must({"node", "down", "c", "simpl-compute-2", "--reason", "bad fan", "--yes"});
        const QString running = asConsumer("c", "printf mine >kept; sbatch --parsable --wrap 'sleep 999'");
        asConsumer("c", "sbatch --hold --wrap true");
        QVERIFY(jobsBecome({"PENDING", "RUNNING"}));

        const Output stop = cli({"stop", "c", "--busy-nodes", "requeue", "--yes"});
        VERIFY_HAS(stop.err, "1 running job will be requeued: " + running + " (simpl_user)");
        QVERIFY2(stop.ok() && !stop.err.contains("was not asked"), stop.err);
        QCOMPARE(processesIn(m_box.home() + "/state/nodes"), QList<int>());
        QCOMPARE(statusName("c"), "stopped");
        QCOMPARE(json({"show", "c"})["stopped_on_purpose"], true);

        must({"start", "c", "--yes"});
        QCOMPARE(statusName("c"), "ready");
        QVERIFY(!node(0)["state"].toString().contains("DOWN"));
        QCOMPARE(node(1)["state"], "DOWN");
        QCOMPARE(node(1)["reason"], "bad fan");
        QCOMPARE(asConsumer("c", "cat kept"), "mine");
        QCOMPARE(json({"jobs", "c"}).toArray().size(), 2);
        VERIFY_HAS(asConsumer("c", "scontrol show job " + running), "Restarts=1");
        must({"node", "resume", "c", "simpl-compute-2", "--yes"});
        cancelJobs();
    }

    void aClusterStoppedOnPurposeIsNoFindingAndNoFailedRenewal()
    {
        m_box.services().store.update("c", [](Cluster& cluster) {
            cluster.preferences.maxAgeDays = 1;
            cluster.renewed = cluster.renewed.addDays(-2);
        });
        must({"stop", "c", "--yes"});
        QCOMPARE(json({"health", "c"}), QJsonArray());
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(json({"rotate", "--due", "--yes"}), QJsonArray());
        QCOMPARE(json({"rotate", "--all", "--yes"}), QJsonArray());
        for (const QStringList& refused :
             QList<QStringList>{{"nodes", "c"},
                                {"rotate", "c", "--yes"},
                                {"change", "c", "--var", "compute_node_count=1", "--yes"}}) {
            VERIFY_HAS(must(refused, 1), "`hpcdeck start c` starts it.");
        }
        must({"stop", "c", "--yes"});

        must({"start", "c", "--yes"});
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("overdue"));
        must({"set", "--cluster", "c", "max_age_days", ""});
    }

    void recoverStartsAClusterThatWasStoppedOnPurpose()
    {
        must({"stop", "c", "--yes"});
        must({"recover", "c", "--yes"});
        QCOMPARE(asConsumer("c", "srun -N2 cat kept"), "minemine");
    }
};

SUITE(WorkTest, "work")

} // namespace hpcdeck

#include "work_test.moc"
