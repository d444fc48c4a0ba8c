#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

namespace hpcdeck {

// The volume: what outlives the head, and the cluster.
class HomeTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_key;
    QString m_waiting;

    static QString headInstance() { return asRoot("c", "cat /var/lib/cloud/data/instance-id"); }
    static QString stateOf(const QString& cluster, const QString& job)
    {
        return asConsumer(cluster, "squeue -h -t all -o '%T %r' -j " + job);
    }
    static bool hasInHistory(const QString& cluster, const QString& name)
    {
        return eventually(
            [&] {
                return asConsumer(cluster, "sacct -nX -S now-1day -o state --name " + name) == "COMPLETED";
            },
            60);
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "compute_node_count=1", "--yes"});
        m_key = m_box.newKey("ada");
        must({"user", "add", "c", "ada", "--key", m_key + ".pub", "--yes"});
        must({"user", "add", "c", "bob", "--key", m_box.newKey("bob") + ".pub", "--yes"});
        must({"user", "remove", "c", "bob", "--yes"});
        QVERIFY(m_box.openSsh("c", {.user = "ada", .keyFile = m_key}, "printf hers >kept").ok());
        asConsumer("c", "srun -J first true");
        asRoot("c", "echo MaxArraySize=77 >>/etc/slurm/slurm.conf");
    }

    void accountingIsOnFromTheStart() { QVERIFY(hasInHistory("c", "first")); }

    void aSmallerOrAnotherVolumeIsRefused()
    {
        VERIFY_HAS(must({"change", "c", "--var", "home_size_gb=50", "--yes"}, 2), "cannot shrink");
        VERIFY_HAS(must({"change", "c", "--var", "nodes_dir=" + m_box.path("other"), "--yes", "--consent",
                         "replace-head"},
                        2),
                   "would delete the volume");
    }

    void aNewHeadHasAllOfTheOldAndItsJobGoesOn()
    {
        const QString writer =
            asConsumer("c", "sbatch --parsable --no-requeue -n2 -J writer -o lines --wrap "
                            "'i=0; until [ -e go ]; do echo $((i += 1)); sleep 0.1; done'");
        QVERIFY(eventually([&] { return stateOf("c", writer) == "RUNNING None"; }));
        m_waiting = asConsumer("c", "sbatch --parsable --begin=now+1day -J later --wrap true");
        must({"partition", "set", "c", "main", "max_nodes=5", "--yes"});
        must({"rotate", "c", "--what", "all", "--yes"});
        const QString head = headInstance();
        const QString node = asRoot("c", "stat -c %y /proc/1", "simpl-compute-1");

        must({"node", "replace", "c", "head", "--yes", "--consent", "replace-head"});
        QVERIFY(headInstance() != head);
        QCOMPARE(asRoot("c", "stat -c %y /proc/1", "simpl-compute-1"), node);
        QCOMPARE(stateOf("c", writer), "RUNNING None");
        QCOMPARE(stateOf("c", m_waiting), "PENDING BeginTime");
        asConsumer("c", "touch go");
        QVERIFY(hasInHistory("c", "writer") && hasInHistory("c", "first"));
        asConsumer("c", "seq $(wc -l <lines) | cmp - lines");
        VERIFY_HAS(asConsumer("c", "scontrol show config"), QRegularExpression("MaxArraySize += 77"));
        QCOMPARE(json({"partitions", "c"})[0]["max_nodes"], 5);
        QCOMPARE(m_box.openSsh("c", {.user = "ada", .keyFile = m_key}, "srun cat kept").out, "hers");
        QCOMPARE(json({"health", "c"}), QJsonArray());
        QCOMPARE(json({"drift", "c"}), QJsonArray());

        // It also knows who has left, and their key.
        asRoot("c", "grep -q '^bob ' /etc/hpc/former; grep -qF " +
                        readText(m_box.path("bob.pub")).section(' ', 1, 1) + " /etc/ssh/retired_keys");
    }

    void aNodeThatACrashedControllerHasForgottenRegistersAgain()
    {
        asRoot("c", "service slurmctld stop; while pgrep -x slurmctld; do sleep 0.1; done; "
                    "rm /var/lib/slurm/slurmctld/node_state*");
        crash(m_box.cluster("c"), "nodes/simpl-head");
        must({"recover", "c", "--yes"});
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");
    }

    void aNewClusterTakesUpTheKeptHomeWithItsQueueHeld()
    {
        const QString running = asConsumer("c", "sbatch --parsable --wrap '[ -e again ] || sleep 9999'");
        QVERIFY(eventually([&] { return stateOf("c", running) == "RUNNING None"; }));
        must({"reservation", "create", "c", "window", "start=9d", "duration=1h", "--yes"});
        must({"destroy", "c", "--keep-home", "--yes"});
        QCOMPARE(json({"list"}), QJsonArray());
        const QJsonValue home = json({"home", "list"})[0];
        QVERIFY(home["name"] == "c" && home["provider"] == "local" && home["size_gb"] == 100 &&
                home["per_month"] == 0);
        VERIFY_HAS(must({"create", "d", "--home-from", "e", "--yes"}, 2), "no kept home");
        must({"create", "d", "--home-from", "c", "--plan-only"});

        must({"create", "d", "--home-from", "c", "--var", "name_prefix=next", "--var", "compute_cpus=3",
              "--yes"});
        QCOMPARE(json({"home", "list"}), QJsonArray());
        QCOMPARE(each(json({"nodes", "d"}), "name"), QStringList("next-compute-1"));
        QCOMPARE(m_box.openSsh("d", {.user = "ada", .keyFile = m_key}, "srun -n3 cat kept").out,
                 "hershershers");
        QVERIFY(hasInHistory("d", "first"));
        QCOMPARE(stateOf("d", m_waiting), "PENDING JobHeldUser");
        QCOMPARE(stateOf("d", running), "PENDING JobHeldUser");
        asConsumer("d", "touch again; scontrol release " + running + "; scontrol update job " + running +
                            " StartTime=now");
        QVERIFY(eventually([&] { return stateOf("d", running).startsWith("COMPLETED"); }, 150));
    }

    void theConsoleDeletesAKeptHome()
    {
        must({"destroy", "d", "--keep-home", "--yes"});
        Terminal console(QStringList{"tui"});
        console.press({}, "hpcdeck");
        console.press(":homes\r", "d: 100 GB on local");
        console.press("\t ", "All files on that home will be deleted");
        console.press("\r", "lost for good");
        console.press("d\r", "The home of d is deleted");
        QCOMPARE(json({"home", "list"}), QJsonArray());
        QCOMPARE(json({"vault", "ls", "-r", "secret"}), QJsonArray());
    }
};

SUITE(HomeTest, "home")

} // namespace hpcdeck

#include "home_test.moc"
