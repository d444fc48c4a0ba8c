#include "hands.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class MainJobTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<Hands> m_hands;
    Hands& hands() { return m_hands.value(); }

private Q_SLOTS:
    void initTestCase() { m_hands.emplace(m_box.services()); }

    void theWizardMakesACluster()
    {
        hands().click("Try it locally");
        hands().type("name", "my lab");
        hands().awaitText("name note", "not a valid cluster name");
        hands().type("name", "lab");
        hands().click("Next");

        hands().type("cluster_cidr", "10.0.0.0/33");
        hands().awaitText("cluster_cidr note", "Give an IPv4 network");
        QVERIFY(!hands().find<QPushButton>("Next")->isEnabled());
        QVERIFY(!hands().isShown("head_flavor") && !hands().isShown("ssh_port"));
        hands().type("cluster_cidr", "10.20.0.0/24");
        hands().click("Next");

        // Declining the plan leads back to what was typed.
        hands().awaitRows("plan", "Compute node simpl-compute-2");
        hands().click("Decline");
        QCOMPARE(hands().find<QLineEdit>("cluster_cidr")->text(), "10.20.0.0/24");
        QCOMPARE(json({"list"}).toArray().size(), 0);
        hands().click("Next");
        hands().click("Accept");
        hands().awaitRows("resources", "working", 900);
        hands().awaitText("task title", "lab is ready", 300);
        hands().click("Next");
        hands().awaitText("verdict", "Nothing is wrong");
    }

    void twoNodesAreIdle()
    {
        hands().openTab("Nodes");
        hands().awaitRows("nodes", "simpl-compute-2\tidle");
        hands().awaitRows("nodes", "simpl-compute-1\tidle");
        hands().openTab("Partitions");
        hands().awaitRows("partitions", "main (default)\tup\t2");
    }

    void theConsumerRunsMpiAcrossBothNodes()
    {
        const Output ran = m_box.openSsh("lab", m_box.password("lab"), R"(cat >sum.c <<E
#include <mpi.h>
#include <stdio.h>
int main() { int rank, sum, size; char host[MPI_MAX_PROCESSOR_NAME]; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Get_processor_name(host, &size);
MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); printf("%s %d\n", host, sum); return MPI_Finalize(); }
E
mpicc sum.c -o sum && timeout 120 salloc -N2 -n4 mpirun ./sum | sort -u)");
        QVERIFY2(ran.out == "simpl-compute-1 6\nsimpl-compute-2 6\n", ran.out + ran.err);
    }

    void theConsumerCannotLogInOnAComputeNode()
    {
        const QString script =
            R"(mkdir -p .ssh; ssh-keygen -q -N '' -t ed25519 -f .ssh/id_ed25519; cp .ssh/id_ed25519.pub .ssh/authorized_keys
for host in simpl-head simpl-compute-1; do ssh -oBatchMode=yes -oStrictHostKeyChecking=no $host hostname 2>&1 | tail -n 1; done)";
        QCOMPARE(m_box.openSsh("lab", m_box.password("lab"), script).out.trimmed(),
                 "simpl-head\nsimpl_user@simpl-compute-1: Permission denied (publickey).");
    }

    void renewingSparesARunningJobAfterVaultWasRestarted()
    {
        const QString old = m_box.password("lab");
        QVERIFY(m_box.openSsh("lab", old, "sbatch -J long --no-requeue --wrap 'sleep 999'").ok());
        hands().openTab("Jobs");
        hands().awaitRows("jobs", "long\tsimpl_user\trunning");
        must({"vault", "stop"});

        hands().openTab("Credentials");
        hands().awaitText("Consumer facts", "Version 1");
        hands().awaitText("handover", "Vault:        http://127.0.0.1:");
        hands().click("Renew");
        hands().awaitText("task title", "Renewed to version 2", 120);
        hands().awaitText("Consumer facts", "Version 2");
        QVERIFY(!m_box.openSsh("lab", old, "true").ok());
        QCOMPARE(m_box.openSsh("lab", m_box.password("lab"), "squeue -h -o %T").out, "RUNNING\n");
        QVERIFY(!hands().allText().contains(m_box.password("lab")));
        hands().openTab("Activity");
        hands().awaitRows("activity", "rotate\tdone");
    }

    void aNodeIsDrainedFromTheMap()
    {
        hands().openTab("Nodes");
        hands().clickNode("simpl-compute-2");
        hands().click("Drain");
        hands().type("reason", "<b>fan</b>");
        hands().click("Continue");
        hands().awaitText("command", "sudo -n scontrol update NodeName=simpl-compute-2 State=DRAIN 'Reason=<b>fan</b>'");
        hands().click("Accept");
        hands().awaitRows("nodes", "<b>fan</b>");
        hands().click("slurmd log");
        hands().awaitText("node details", "slurmd version");
        hands().awaitText("node details", "<b>fan</b>");
    }

    void theWizardChangesIt()
    {
        hands().choose("Change…");
        hands().type("compute_node_count", "1");
        hands().click("Next");
        hands().awaitRows("plan", "destroy\tCompute node simpl-compute-2");
        hands().click("Accept");
        hands().awaitText("task title", "lab is changed", 200);
        hands().click("Next");
        QCOMPARE(json({"nodes", "lab"}).toArray().size(), 1);
    }

    void itOutlivesTheWindow()
    {
        m_hands.reset();
        QCOMPARE(statusName("lab"), "ready");
        m_hands.emplace(m_box.services(), QString(), "lab");
        // It opens on the tab that it was left on.
        hands().awaitRows("nodes", "simpl-compute-1");
        hands().openTab("Overview");
        hands().awaitText("verdict", "Nothing is wrong");
    }

    void destroyLeavesNothing()
    {
        const QString nodes = m_box.cluster("lab").deployment.nodesFolder;
        const QString network =
            QFileInfo("/proc/" + readText(nodes + "/network/pid").trimmed() + "/ns/user").symLinkTarget().section('/', -1);
        const auto inItsNamespace = [&] { return run({"sh", {"-c", "readlink /proc/[0-9]*/ns/user"}}).out.count(network.toUtf8()); };
        QVERIFY(network.startsWith("user:") && inItsNamespace() > 5);

        hands().choose("Destroy…");
        QVERIFY(!hands().find<QPushButton>("Accept")->isEnabled());
        hands().type("answer", "lab");
        hands().click("Accept");
        hands().find<QWidget>("start page", 120);
        // Those that have ended are listed until the machine has reaped them.
        QVERIFY(eventually([&] { return inItsNamespace() == 0; }));
        QVERIFY(!QFile::exists(nodes) && !QFile::exists(m_box.path("home/data/deployments/lab")));
        QCOMPARE(json({"vault", "ls", "-r", "secret"}).toArray().size(), 0);
    }
};

SUITE(MainJobTest, "main_job")

} // namespace hpcdeck

#include "main_job_test.moc"
