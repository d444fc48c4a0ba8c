#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "window_driver.h"
#include <QListView>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollBar>

namespace hpcdeck {

class MainJobTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<WindowDriver> m_driver;
    WindowDriver& driver() { return m_driver.value(); }

private Q_SLOTS:
    void initTestCase() { m_driver.emplace(m_box.services()); }

    void theWizardMakesACluster()
    {
        driver().click("Try it locally");
        driver().type("name", "my lab");
        driver().awaitText("name note", "not a valid cluster name");
        driver().type("name", "lab");
        driver().click("Next");

        QVERIFY(driver().find<QWidget>("compute_node_count") != nullptr && !driver().isShown("cluster_cidr"));
        driver().type("search", "private network");
        driver().type("cluster_cidr", "10.0.0.0/33");
        driver().awaitText("cluster_cidr note", "Give an IPv4 network");
        QVERIFY(!driver().find<QPushButton>("Next")->isEnabled());
        QVERIFY(!driver().isShown("head_flavor") && !driver().isShown("ssh_port"));
        driver().type("cluster_cidr", "10.20.0.0/24");
        driver().click("Next");

        // Declining the plan leads back to what was typed.
        driver().awaitRows("plan", "Compute node lab-compute-2");
        driver().click("Decline");
        QCOMPARE(driver().find<QLineEdit>("cluster_cidr")->text(), "10.20.0.0/24");
        QCOMPARE(json({"list"}).toArray().size(), 0);
        driver().click("Next");
        driver().click("Accept");
        driver().awaitRows("progress", "working", 900);
        driver().awaitText("task title", "lab is ready", 300);
        driver().click("Next");
        driver().awaitText("verdict", "Nothing is wrong");
    }

    void twoNodesAreIdle()
    {
        driver().openView("Nodes");
        driver().awaitRows("nodes", "lab-compute-2\tidle");
        driver().awaitRows("nodes", "lab-compute-1\tidle");
        driver().openView("Partitions");
        driver().awaitRows("partitions", "main (default)\tup\t2");
        driver().openView("Requests");
        driver().awaitRows("requests", "simpladmin\t");
    }

    void theConsumerRunsMpiAcrossBothNodes()
    {
        const Output ran = m_box.openSsh("lab", m_box.password("lab"), R"(cat >sum.c <<E
#include <mpi.h>
#include <stdio.h>
int main() {
  int rank, sum, size;
  char host[MPI_MAX_PROCESSOR_NAME];
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Get_processor_name(host, &size);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("%s %d\n", host, sum);
  return MPI_Finalize();
}
E
mpicc sum.c -o sum && timeout 120 salloc -N2 -n4 mpirun ./sum | sort -u)");
        QVERIFY2(ran.out == "lab-compute-1 6\nlab-compute-2 6\n", ran.out + ran.err);
    }

    void theConsumerCannotLogInOnAComputeNode()
    {
        const QString script =
            R"(mkdir -p .ssh; ssh-keygen -q -N '' -t ed25519 -f .ssh/id_ed25519
cp .ssh/id_ed25519.pub .ssh/authorized_keys
for host in lab-head lab-compute-1; do
  ssh -oBatchMode=yes -oStrictHostKeyChecking=no $host hostname 2>&1 | tail -n 1
done)";
        QCOMPARE(m_box.openSsh("lab", m_box.password("lab"), script).out.trimmed(),
                 "lab-head\nsimpl_user@lab-compute-1: Permission denied (publickey).");
    }

    void renewingSparesARunningJobAfterVaultWasRestarted()
    {
        const QString old = m_box.password("lab");
        QVERIFY(m_box.openSsh("lab", old, "sbatch -J long -w lab-compute-1 --no-requeue --wrap 'sleep 999'")
                    .ok());
        driver().openView("Jobs");
        driver().awaitRows("jobs", "long\tsimpl_user\trunning");
        must({"vault", "stop"});

        driver().openView("Credentials");
        driver().awaitText("User facts", "Version 1");
        driver().awaitText("handover", "Vault:        http://127.0.0.1:");
        driver().click("Renew");
        driver().awaitText("task title", "Renewed to version 2", 120);
        driver().awaitText("User facts", "Version 2");
        QVERIFY(!m_box.openSsh("lab", old, "true").ok());
        QCOMPARE(m_box.openSsh("lab", m_box.password("lab"), "squeue -h -o %T").out, "RUNNING\n");
        QVERIFY(!driver().allText().contains(m_box.password("lab")));
        driver().openView("Activity");
        driver().awaitRows("activity", "rotate\tdone");
    }

    void aKeyIsRenewedAUserAddedAndTheNodesAudited()
    {
        driver().openView("Credentials");
        driver().awaitText("munge standing", "Version 1");
        driver().click("Renew munge");
        driver().awaitText("losses", "1 running job will pause");
        driver().click("Accept");
        driver().awaitText("munge standing", "Version 2", 120);
        driver().awaitText("admin-key standing", "Version 1");

        driver().openView("Users");
        driver().click("Add…");
        driver().type("user", "Ada L");
        driver().awaitText("user note", "user name");
        driver().type("user", "root");
        driver().type("key", m_box.newKey("ada"));
        driver().awaitText("key note", "That is a private key");
        QVERIFY(!driver().find<QPushButton>("Accept")->isEnabled());
        driver().type("key", m_box.path("ada.pub"));
        driver().awaitText("impact", "They log in with that key");
        driver().click("Accept");

        // What the task refuses leads back to the form, and so does Back.
        driver().awaitText("user note", "has an account or a group root already");
        QCOMPARE(driver().find<QLineEdit>("key")->text(), m_box.path("ada.pub"));
        driver().type("user", "ada");
        driver().click("Accept");
        driver().click("Back");
        QCOMPARE(driver().find<QLineEdit>("user")->text(), "ada");
        driver().click("Accept");
        driver().awaitText("outline", "They get the uid 2002");
        driver().click("Accept");
        driver().awaitText("task title", "ada can log in", 120);
        driver().awaitRows("users", "ada\tactive\tmain\t");
        driver().clickCell("users", "ada", "State");
        driver().awaitText("user details", "key SHA256:");

        driver().openView("Credentials");
        driver().click("Audit");
        driver().awaitText("audit verdict", "1 problem");
        VERIFY_HAS(driver().allText(), "a key that hpcdeck did not set opens simpl_user");
        VERIFY_HAS(driver().allText(), "ada can get in, and has not been seen to log in");
    }

    void aNodeIsDrainedFromTheMap()
    {
        driver().openView("Nodes");
        driver().clickNode("lab-compute-2");
        driver().click("Drain");
        driver().type("reason", "<b>fan</b>");
        driver().click("Accept");
        driver().awaitText("command",
                           "sudo -n scontrol update NodeName=lab-compute-2 State=DRAIN 'Reason=<b>fan</b>'");
        driver().click("Accept");
        driver().awaitRows("nodes", "<b>fan</b>");
        driver().awaitText("node details", "<b>fan</b>");
    }

    void aLogOpensAtItsEndAndIsFollowed()
    {
        asRoot("lab", "seq 300 >>/var/log/slurm/slurmd.log", "lab-compute-2");
        driver().click("slurmd log");
        driver().awaitText("log text", "slurmd version");
        asRoot("lab", "printf '<b>later\\033[2J\\n' >>/var/log/slurm/slurmd.log", "lab-compute-2");
        driver().awaitText("log text", "<b>later\\x1b[2J");
        const QScrollBar* bar = driver().find<QPlainTextEdit>("log text")->verticalScrollBar();
        QVERIFY(eventually([bar] { return bar->maximum() > 0 && bar->value() == bar->maximum(); }));
        driver().click("Go back");
        QVERIFY(eventually([] { return asRoot("lab", "pgrep -cx tail || true", "lab-compute-2") == "0"; }));
    }

    void aShellOpensInTheWindow()
    {
        driver().click("Open terminal");
        driver().awaitText("shell", "simpl_user@lab-head");
        driver().type("sleep 999\r");
        QVERIFY(eventually(
            [] { return asRoot("lab", "pgrep -cx sleep -u simpl_user -t pts/0 || true") == "1"; }));
        driver().press("Ctrl+C");
        driver().type("sinfo -h -o %P; echo $((6 * 7))nodes\r");
        driver().awaitText("shell", "main*\n42nodes");
        driver().type("exit\r");
        driver().awaitRows("nodes", "<b>fan</b>");
    }

    void anActionDuringAnotherWaitsItsTurn()
    {
        driver().click("Resume");
        driver().awaitText("command", "State=RESUME");
        driver().click("Drain");
        driver().type("reason", "again");
        driver().click("Accept");
        driver().awaitText("task step", "Queued behind: Resume lab-compute-2");
        driver().click("Accept");
        driver().awaitText("command", "Reason=again");
        driver().click("Accept");
        driver().awaitRows("nodes", "again");
        QCOMPARE(each(json({"log", "lab"}), "operation").first(2),
                 QStringList({"node drain", "node resume"}));
    }

    void aButtonThatKillsSaysSoAndAnActionIsUndone()
    {
        driver().clickNode("lab-compute-1");
        driver().click("Down");
        driver().awaitText("impact warnings", "It ends");
        driver().type("reason", "smoke");
        driver().click("Accept");
        driver().awaitText("losses", "It ends job");
        QCOMPARE(driver().find<QPushButton>("Accept")->text(), "Kill 1 job");
        driver().click("Decline");

        driver().openView("Partitions");
        driver().clickCell("partitions", "main", "State");
        driver().click("Edit");
        QCOMPARE(driver().find<QLineEdit>("max_time")->text(), "unlimited");
        driver().type("max_time", "12h");
        driver().awaitText("impact", "MaxTime goes from UNLIMITED to 12:00:00");
        driver().click("Accept");
        driver().awaitText("command", "PartitionName=main MaxTime=12:00:00;");
        driver().click("Decline");

        driver().openView("Reservations");
        driver().click("Create…");
        driver().type("name", "firmware");
        driver().type("start", "soon");
        driver().awaitText("start note", "soon");
        driver().type("start", "2d");
        driver().type("duration", "4h");
        driver().click("Accept");
        driver().click("Accept");
        driver().awaitRows("reservations", "firmware");
        driver().find<QWidget>("timeline");
        driver().choose("Undo the last action…");
        driver().awaitText("command", "scontrol delete");
        driver().click("Accept");
        QVERIFY(QTest::qWaitFor([] { return json({"reservations", "lab"}) == QJsonArray(); }, 60'000));
    }

    void aCommandRunsOnANodeAndARollPassesOverIt()
    {
        driver().openView("Nodes");
        driver().clickNode("lab-compute-2");
        driver().pick("Run a command…", "More");
        driver().type("command", "echo '<b>'$((6 * 7)); until [ -e /home/go ]; do sleep 0.2; done");
        driver().click("choose nodes");
        driver().find<QListView>("picker list")->selectAll();
        QCOMPARE(driver().find<QLineEdit>("nodes")->text(), "lab-compute-[1-2]");
        driver().find<QMenu>("context menu")->close();
        driver().click("Accept");
        driver().awaitText("outline", "is stopped after 1 min");
        driver().click("Accept");
        driver().awaitText("task output", "lab-compute-2: <b>42");
        asRoot("lab", "touch /home/go");
        driver().awaitText("task title", "succeeded on 2 nodes");

        driver().pick("Roll…", "More");
        driver().type("command", "true");
        driver().type("batch", "0");
        driver().awaitText("batch note", "1 or more");
        driver().type("batch", "1");
        driver().click("Accept");
        driver().awaitText("outline", "No job is ended");
        driver().click("Accept");
        driver().awaitText("task title", "1 node is done", 120);
    }

    void anEndedJobIsFoundAndItsOutputSearched()
    {
        asConsumer(
            "lab",
            "sbatch --wait -J '<b>odd' --wrap 'echo \"<i>fine\"; echo Broken; sleep 1; exit 127'; true");
        driver().openView("History");
        driver().awaitRows("history", "<b>odd\tsimpl_user\tfailed");
        driver().awaitRows("history", "exit code 127, on lab-compute-");
        driver().clickCell("history", json({"history", "lab", "odd"})[0]["run"].toString(), "Job");
        driver().awaitText("job story", "a command that it does not find");
        driver().awaitText("job title", "<b>odd");
        driver().awaitText("job text", "<i>fine");
        driver().type("text search", "broken\r");
        driver().awaitText("job text", "2:Broken");
        driver().find<QLineEdit>("text search")->clear();
        driver().click("Script");
        driver().awaitText("job text", "exit 127");

        driver().openView("Usage");
        driver().awaitRows("usage", "simpl_user");
        driver().find<QWidget>("charts");
        driver().openView("Scheduler");
        driver().awaitRows("scheduler", "Backfill\tLast cycle");
    }

    void theCheckShowsEachNodeAsItIsDone()
    {
        driver().choose("Check the nodes from the inside");
        driver().awaitText("task output", "lab-compute-2: fine");
    }

    void theWizardChangesIt()
    {
        driver().choose("Change…");
        driver().type("compute_node_count", "1");
        driver().click("Next");
        driver().awaitRows("plan", "destroy\tCompute node lab-compute-2");
        driver().awaitText("outline", "This plan");
        driver().awaitText("losses", "Compute node lab-compute-2");
        driver().click("Accept");
        driver().awaitText("task title", "lab is changed", 200);
        driver().click("Next");
        QCOMPARE(json({"nodes", "lab"}).toArray().size(), 1);
    }

    void itOutlivesTheWindow()
    {
        m_driver.reset();
        QCOMPARE(statusName("lab"), "ready");
        m_driver.emplace(m_box.services(), QString(), "lab");
        // It opens on the view that it was left on.
        driver().awaitRows("scheduler", "Backfill");
        driver().openView("Overview");
        driver().awaitText("verdict", "Nothing is wrong");
    }

    void destroyLeavesNothing()
    {
        const QString nodes = m_box.cluster("lab").deployment.nodesFolder;
        const QString network = QFileInfo("/proc/" + readText(nodes + "/network/pid").trimmed() + "/ns/user")
                                    .symLinkTarget()
                                    .section('/', -1);
        const auto inItsNamespace = [&] {
            return run({"sh", {"-c", "readlink /proc/[0-9]*/ns/user"}}).out.count(network.toUtf8());
        };
        QVERIFY(network.startsWith("user:") && inItsNamespace() > 5);

        driver().choose("Destroy…");
        QVERIFY(eventually([&] { return driver().find<QPushButton>("Decline")->isEnabled(); }));
        QVERIFY(!driver().find<QPushButton>("Accept")->isEnabled());
        driver().type("answer", "lab");
        driver().click("Accept");
        driver().find<QWidget>("start page", 120);
        // Those that have ended are listed until the machine has reaped them.
        QVERIFY(eventually([&] { return inItsNamespace() == 0; }));
        QVERIFY(!QFile::exists(nodes) && !QFile::exists(m_box.path("home/data/deployments/lab")));
        QCOMPARE(json({"vault", "ls", "-r", "secret"}).toArray().size(), 0);
    }
};

SUITE(MainJobTest, "main_job")

} // namespace hpcdeck

#include "main_job_test.moc"
