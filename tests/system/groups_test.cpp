#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// Node groups, partitions and software, on one cluster whose first job runs throughout.
class GroupsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_job;
    QString m_boot;

    static QString change(const QStringList& assignments, int exitCode = 0)
    {
        QStringList words{"change", "c", "--yes"};
        for (const QString& assignment : assignments) {
            words << "--var" << assignment;
        }
        return must(words, exitCode);
    }
    static QString partitions() { return asConsumer("c", "sinfo -h -o '%P %l %N' | sort | paste -sd';'"); }
    // Not slurmd's start: since Slurm 23.11 it starts itself again whenever it reads its configuration.
    static QString bootOf(const QString& node) { return asRoot("c", "stat -c %y /run/booted", node); }
    static QString addressOf(const QString& node)
    {
        return asRoot("c", "getent hosts " + node, "simpl-compute-1").section(' ', 0, 0);
    }
    static void restartController() { must({"restart", "c", "slurmctld", "--yes"}); }

private Q_SLOTS:
    void initTestCase()
    {
        m_box.haveCluster({"compute_node_count=1"});
        m_job = asConsumer("c", "sbatch --parsable --no-requeue -o /dev/null --wrap 'sleep 9999'");
        m_boot = bootOf("simpl-compute-1");
    }

    void cleanup()
    {
        QCOMPARE(asConsumer("c", "squeue -h -t all -o %T -j " + m_job), "RUNNING");
        QCOMPARE(bootOf("simpl-compute-1"), m_boot);
    }

    void aNewGroupGetsItsOwnPartitionAndNoOthersJobs()
    {
        const QString waiting = asConsumer("c", "sbatch --parsable -n2 -o /dev/null --wrap true");
        change({R"(node_groups={gpu={count=2,cpus=4,memory_mb=4000,features=["l4"],price_per_hour=0.5}})"});
        QCOMPARE(partitions(), "gpu infinite simpl-gpu-[1-2];main* infinite simpl-compute-1");
        QCOMPARE(asConsumer("c", "squeue -h -t all -o %T -j " + waiting + "; scancel " + waiting), "PENDING");

        const QJsonValue node = json({"nodes", "c", "group:gpu"})[1];
        QVERIFY(node["name"] == "simpl-gpu-2" && node["group"] == "gpu" && node["cpus"] == 4 &&
                node["memory_mb"] == 4000);
        QCOMPARE(asConsumer("c", "srun -p gpu -C l4 -N2 -n8 hostname | sort -u | xargs"),
                 "simpl-gpu-1 simpl-gpu-2");
        QCOMPARE(addressOf("simpl-gpu-2"), "192.168.100.253");
        QCOMPARE(json({"cost", "c"})[0]["per_hour"], 1);
        QCOMPARE(json({"health", "c"}), QJsonArray());
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void aThirdGroupMovesNoNodeAndSharesAPartition()
    {
        const QString boot = bootOf("simpl-gpu-1");
        change({R"(node_groups={gpu={count=1,cpus=4,memory_mb=4000,features=["l4"]},big={count=1}})",
                R"(partitions={main={groups=["compute"],max_time="2d"},)"
                R"(short={groups=["compute","big"],max_time="1h"}})"});
        QCOMPARE(partitions(), "gpu infinite simpl-gpu-1;main* 2-00:00:00 simpl-compute-1;short 1:00:00 "
                               "simpl-big-1,simpl-compute-1");
        QCOMPARE(bootOf("simpl-gpu-1"), boot);
        QCOMPARE(addressOf("simpl-big-1"), "192.168.100.252");
        must({"rotate", "c", "--what", "admin-key", "--yes"});
        QCOMPARE(asConsumer("c", "srun -p short -N2 hostname | sort | xargs"), "simpl-big-1 simpl-compute-1");
    }

    void partitionSetLastsUntilItsInputChanges()
    {
        const QString before = partitions();
        must({"partition", "set", "c", "short", "max_time=3h", "--yes"});
        must({"partition", "set", "c", "gpu", "max_time=4h", "--yes"});
        must({"undo", "c", "--yes"});
        restartController();
        QCOMPARE(partitions(), QString(before).replace("short 1:", "short 3:"));

        const QString inputs =
            R"(partitions={main={groups=["compute"]},short={groups=["compute","big"],max_time="%1"}})";
        change({inputs.arg("1h")});
        VERIFY_HAS(partitions(), "main* infinite simpl-compute-1;short 3:00:00");
        change({inputs.arg("30m")});
        VERIFY_HAS(partitions(), "short 30:00");
    }

    void aPartitionThatIsRemovedKeepsItsJobs()
    {
        const QString job =
            asConsumer("c", "sbatch --parsable -p short -w simpl-compute-1 -o /dev/null --wrap 'sleep 999'");
        change({R"(node_groups={gpu={count=1,cpus=4,memory_mb=4000,features=["h100"]}})", "partitions={}"});
        QCOMPARE(asConsumer("c", "squeue -h -t all -o %T -j " + job + "; sinfo -h -p short -o %a"),
                 "RUNNING\ndrain");
        QCOMPARE(asConsumer("c", "scancel " + job + "; srun -p gpu -C h100 hostname"), "simpl-gpu-1");
        QCOMPARE(each(json({"nodes", "c"}), "group"), QStringList({"compute", "gpu"}));
    }

    void softwareReachesPresentAndFutureNodes()
    {
        VERIFY_HAS(change({R"(packages=["no-such-thing"])"}, 2), "Unable to locate package no-such-thing");
        QCOMPARE(statusName("c"), "ready");
        // As an editor on Windows saves it, and with what HCL and a shell would expand.
        const QString script =
            "echo '${HOME} %{x} `id` \"$(id)\"' >/etc/marked\r\ntree --version >>/etc/marked\r\n";
        change({R"(packages=["tree"])", "setup_script=" + script,
                R"(node_groups={gpu={count=2,cpus=4,memory_mb=4000,packages=["bc"]}})"});
        for (const QString node : {"", "simpl-compute-1", "simpl-gpu-1", "simpl-gpu-2"}) {
            VERIFY_HAS(asRoot("c", "cat /etc/marked", node), "${HOME} %{x} `id` \"$(id)\"\ntree v");
            QCOMPARE(asRoot("c", "command -v bc || true", node), node.contains("gpu") ? "/usr/bin/bc" : "");
        }
    }

    void aScriptThatFailsKeepsItsNodesFromJobs()
    {
        const QString groups = R"(node_groups={gpu={count=3,cpus=4,memory_mb=4000,setup_script="%1"}})";
        const QString said = change({groups.arg("ls /driver\\necho done")}, 1);
        VERIFY_HAS(said, QRegularExpression("The software of simpl-gpu-. could not be set up"));
        VERIFY_HAS(said, "ls: cannot access '/driver'");
        QCOMPARE(conditionsOf("c"), QStringList({"mixed", "drained", "drained"}));

        must({"node", "drain", "c", "simpl-gpu-2", "--reason", "fan", "--no-keep-reasons", "--yes"});
        change({groups.arg("true")});
        QCOMPARE(conditionsOf("c"), QStringList({"mixed", "idle", "drained", "idle"}));
    }
};

SUITE(GroupsTest, "groups")

} // namespace hpcdeck

#include "groups_test.moc"
