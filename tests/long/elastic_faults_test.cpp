#include "services/core/files.h"
#include "tests/support/elastic.h"
#include "tests/support/suites.h"

#include <QFileInfo>

namespace hpcdeck {

// What goes wrong with elastic nodes, and their budget. One partition has a node of each of two groups.
class ElasticFaultsTest : public QObject {
    Q_OBJECT

    static constexpr auto small = "simpl-compute-1";
    static constexpr auto paid = "simpl-paid-1";

    Sandbox m_box;

    // An hour of its node costs 3,600: one a second.
    static QString paidGroup(const QString& script = {})
    {
        return "node_groups={paid={count=1,always_on=0,price_per_hour=3600,setup_script=\"" + script + "\"}}";
    }
    QString folder() { return m_box.cluster("c").deployment.nodesFolder; }
    bool isSwitchedOff(const QString& node)
    {
        return QFileInfo::exists(folder() + "/nodes/" + node + "/off");
    }
    static double spent() { return json({"cost", "c"})[0]["spent_this_month"].toDouble(); }
    static void awaitProblems(const QStringList& kinds, int seconds = 60)
    {
        QVERIFY2(eventually([&] { return kindsOfProblems("c") == kinds; }, seconds),
                 cli({"health", "c"}).out);
    }
    static void editState(const QString& sed)
    {
        asRoot("c", "service hpc-power stop; sed -i -E '" + sed +
                        "' /var/lib/hpc-system/power/state.json; setsid service hpc-power start");
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_box.haveCluster({"compute_node_count=1", "compute_always_on=0", "idle_minutes=0.1", paidGroup(),
                           R"(partitions={main={groups=["compute","paid"]}})"});
    }

    void init() { awaitPower("c", "off off"); }

    void withNoCapacityAJobTakesAnotherGroup()
    {
        const QString launcher = folder() + "/launcher/switch.sh";
        const QByteArray whole = readFile(launcher);
        // The node that Slurm asks for first is refused.
        writeFile(launcher,
                  whole + "has_room_for() { [ -e refused ] || echo $1 >refused; ! grep -qx $1 refused; }\n");
        const QString free = submitJob("c", "");
        awaitJobState("c", free, "COMPLETED");
        QCOMPARE(asRoot("c", "squeue -h -t all -O RestartCnt -j " + free + " | xargs"), "1");
        const QString pinned = submitJob("c", "-w " + readText(folder() + "/refused").trimmed());
        QCOMPARE(stateOfJob("c", pinned), "PENDING");
        VERIFY_HAS(storyOfJob("c", pinned),
                   QRegularExpression(R"(no capacity for (compute|paid), next try \d\d:\d\d UTC)"));
        QCOMPARE(kindsOfProblems("c"), QStringList("no-capacity"));

        writeFile(launcher, whole);
        editState(R"(s/"until": [0-9.]+/"until": 1/g)");
        awaitJobState("c", pinned, "COMPLETED");
        QCOMPARE(kindsOfProblems("c"), QStringList());
    }

    void failedStartsAreLoggedAndThenHalted()
    {
        changeInputs("c", {paidGroup("echo no driver; test -e /home/fixed")});
        const QString job = submitJob("c", QString("-w ") + paid);
        awaitProblems({"start-failed"});
        VERIFY_HAS(asRoot("c", "cat /var/lib/hpc-system/power/logs/simpl-paid-1.log"), "no driver");
        awaitProblems({"starts-halted"}, 240);
        QVERIFY(eventually([this] { return isSwitchedOff(paid); }));
        QCOMPARE(asRoot("c", "grep -c 'simpl-paid-1 did not start' /var/log/hpc-power.log"), "3");
        awaitJobState("c", job, "PENDING");
        QVERIFY(eventually([&] { return storyOfJob("c", job).contains("starts are halted"); }, 90));

        asRoot("c", "touch /home/fixed");
        must({"node", "resume", "c", paid, "--yes"});
        awaitJobState("c", job, "COMPLETED");
    }

    void theJobOfANodeThatDiesRunsAgain()
    {
        const QString job =
            submitJob("c", QString("-w ") + small, "[ -n \"$SLURM_RESTART_COUNT\" ] || sleep 999");
        awaitJobState("c", job, "RUNNING");
        crash(m_box.cluster("c"), QString("nodes/") + small);
        awaitJobState("c", job, "PENDING");
        // Slurm would hold it for two minutes.
        asRoot("c", "scontrol update JobId=" + job + " StartTime=now+15");
        awaitJobState("c", job, "COMPLETED");
        QCOMPARE(kindsOfProblems("c"), QStringList());
    }

    void pastTheBudgetJobsFinishAndOthersWait()
    {
        const double before = spent();
        const QString running =
            submitJob("c", QString("--no-requeue -n1 -w ") + paid, "until [ -e go ]; do sleep 0.2; done");
        awaitJobState("c", running, "RUNNING");
        const QJsonValue cost = json({"cost", "c"})[0];
        QVERIFY2(cost["per_hour"] == 3600 && cost["per_hour_max"] == 3600 && cost["budget"].isNull(),
                 cli({"cost", "c"}).out);
        QVERIFY(cost["spent_this_month"].toDouble() > before && cost["saved_this_month"].toDouble() > 0);

        // Whatever this takes, the days before have cost far more.
        editState(R"(s/"days": \{/&"earlier": 85000, /g)");
        changeInputs("c", {"monthly_budget=100000"});
        QCOMPARE(kindsOfProblems("c"), QStringList("budget-nearly-spent"));
        changeInputs("c", {"monthly_budget=80000"});
        QCOMPARE(kindsOfProblems("c"), QStringList("budget-spent"));
        VERIFY_HAS(cli({"watch", "--once"}).err, "budget is spent");

        const QString beside = submitJob("c", QString("-n1 --mem=10 -w ") + paid);
        const QString other = submitJob("c", "--no-requeue");
        QVERIFY(eventually([&] { return storyOfJob("c", other).contains("the budget is spent"); }, 90));
        asConsumer("c", "touch go");
        awaitJobState("c", running, "COMPLETED");
        const QJsonValue page = json({"job", "show", "c", running});
        // It had one of the node's two CPUs.
        QCOMPARE(page["cost"].toDouble(), page["elapsed_seconds"].toDouble() / 2);
        awaitPower("c", "off off");
        QCOMPARE(stateOfJob("c", beside) + stateOfJob("c", other), "PENDINGPENDING");

        changeInputs("c", {"monthly_budget=200000"});
        awaitJobState("c", beside, "COMPLETED");
        awaitJobState("c", other, "COMPLETED");
    }

    void aNewMonthFreesTheQueue()
    {
        changeInputs("c", {"monthly_budget=1"});
        QCOMPARE(conditionsOf("c"), QStringList(2, "drained"));
        must({"node", "drain", "c", small, "--reason", "fan", "--yes"});
        changeInputs("c", {"monthly_budget=80000"});
        const QString job = submitJob("c", "");
        editState(R"(s/"2[0-9]{3}-[0-9]{2}": \{"days"/"2000-01": {"days"/g)");
        awaitJobState("c", job, "COMPLETED");
        QCOMPARE(json({"nodes", "c"})[0]["reason"], "fan");
        must({"node", "resume", "c", small, "--yes"});
    }

    void aHeadThatSwitchesNothingIsAFinding()
    {
        asRoot("c",
               R"(service hpc-power stop; sed -i -E 's/"at": [0-9]+/"at": 1/' /run/hpc-power/status.json)");
        QCOMPARE(kindsOfProblems("c"), QStringList("power-saving"));
        asRoot("c", "setsid service hpc-power start; hpc-power settle; kill -KILL $(cat /run/hpc-power.pid)");
        QCOMPARE(asConsumer("c", QString("srun -w ") + small + " echo started"), "started");
    }

    void aNodeThatHasLostItsHeadGoesOff()
    {
        changeInputs("c", {"idle_minutes=60"});
        asConsumer("c", "srun -N2 true");
        awaitJobState("c", submitJob("c", QString("-w ") + paid, "sleep 999"), "RUNNING");
        asRoot("c", "service hpc-power stop; service slurmctld stop");
        for (const QString node : {paid, small}) {
            asRoot("c", "touch -d '31 minutes ago' /run/hpc-head-seen", node);
        }
        QVERIFY(eventually([this] { return isSwitchedOff(small); }, 60));
        asRoot("c", "bash /etc/hpc/elastic.sh leave_if_lost", paid);
        QVERIFY(!isSwitchedOff(paid));
    }
};

SUITE(ElasticFaultsTest, "elastic_faults")

} // namespace hpcdeck

#include "elastic_faults_test.moc"
