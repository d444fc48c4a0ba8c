#include "services/core/text.h"
#include "tests/support/elastic.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// What is OVH's own about elastic nodes. The instances are light ones, and the head calls the stand-in by
// OVH's host names.
class OvhElasticTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OvhStandIn m_cloud{m_box, "light"};

    Command create(const QStringList& inputs) const
    {
        return m_cloud.create(inputs + QStringList{"compute_always_on=0", "idle_minutes=0.1"});
    }
    // What OVH answers the head, as "STATUS TEXT".
    static QString callFromHead(const QString& method, const QString& path,
                                const QString& credential = "/etc/hpc/power-private/credential")
    {
        const QString program =
            QString("import pathlib, switch; print(*switch.Switch(pathlib.Path('%1')).call('%2', '%3'))")
                .arg(credential, method, path);
        return asRoot("c", "cd /etc/hpc/power; python3 -Bc " + shellQuote(program) + " 2>&1 || true");
    }
    qsizetype instancesBilled() const { return m_cloud.bill().count("instance"); }

private Q_SLOTS:
    void initTestCase()
    {
        m_cloud.addAccount("prod");
        VERIFY_HAS(must(create({"monthly_budget=50"}), 2), "below the 55.48 EUR");
        VERIFY_HAS(must(create({"compute_flavor=t1-180"}), 2), "--consent wipe-disks");
        QCOMPARE(m_cloud.resources(), QStringList());

        const Output made =
            run(create({"monthly_budget=500", R"(node_groups={tiny={count=1,always_on=0,flavor="d2-2"}})",
                        R"(partitions={main={groups=["compute","tiny"]}})"}),
                Progress());
        QVERIFY2(made.ok(), made.err);
        VERIFY_HAS(made.err, "from 56.21 EUR with no job, to 105.85 EUR with every node on");
    }

    void init() { awaitPower("c", "off off", 180); }

    void whileTheyAreOffOnlyTheHeadIsBilled()
    {
        QCOMPARE(instancesBilled(), 1);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(kindsOfProblems("c"), QStringList());
        const QJsonValue cost = json({"cost", "c"})[0];
        QCOMPARE(cost["per_hour"].toDouble(), 0.077);
        QCOMPARE(cost["per_hour_max"].toDouble(), 0.145);
        QCOMPARE(cost["budget"].toDouble(), 500.0);
        QVERIFY(cost["spent_this_month"].toDouble() > 0);
    }

    void theCredentialCanOnlySwitchAndIsRenewedWithTheAdminsKey()
    {
        const QString instance = "instance/" + m_cloud.idOf("instance", "-tiny-1");
        VERIFY_HAS(callFromHead("GET", instance), QRegularExpression("^200 "));
        VERIFY_HAS(callFromHead("DELETE", instance), QRegularExpression("^403 "));
        VERIFY_HAS(callFromHead("POST", instance + "/reinstall"), QRegularExpression("^403 "));
        VERIFY_HAS(callFromHead("GET", "sshkey"), QRegularExpression("^403 "));
        QCOMPARE(asRoot("c", "cp /etc/hpc/power-private/credential /root/old; "
                             "grep -rlF $(grep -o '[0-9a-f]\\{32\\}' /root/old | head -n 1) /var/lib/cloud "
                             "/var/log || true"),
                 "");

        must({"rotate", "c", "--what", "admin-key", "--yes"});
        VERIFY_HAS(callFromHead("GET", instance, "/root/old"), "invalid_client");
        QCOMPARE(m_cloud.resources().filter(QRegularExpression("^(oauth_client|iam_policy) ")).size(), 2);
        QCOMPARE(instancesBilled(), 1);
        QCOMPARE(asConsumer("c", "srun -N2 hostname | wc -l"), "2");
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void anOrderThatIsDroppedMeansNoCapacity()
    {
        m_cloud.set({{"flavors_without_host", QJsonArray{"b3-8"}}});
        const QString pinned = submitJob("c", "-w simpl-compute-1");
        QVERIFY(eventually([] { return kindsOfProblems("c") == QStringList("no-capacity"); }, 120));
        awaitJobState("c", submitJob("c", ""), "COMPLETED");
        VERIFY_HAS(storyOfJob("c", pinned), "no capacity for b3-8, next try");

        m_cloud.set({{"flavors_without_host", QJsonArray()}});
        must({"node", "resume", "c", "simpl-compute-1", "--yes"});
        awaitJobState("c", pinned, "COMPLETED", 240);
    }

    void whatIsBilledUnseenIsAFindingAndIsSwitchedOff()
    {
        asRoot("c", "service hpc-power stop");
        callFromHead("POST", "instance/" + m_cloud.idOf("instance", "-tiny-1") + "/unshelve");
        QVERIFY(eventually([] { return kindsOfProblems("c") == QStringList("billed"); }));
        asRoot("c", "service slurmctld stop");
        VERIFY_HAS(cli({"watch", "--once"}).err, "on and billed, with no head to switch them off");

        asRoot("c", "setsid service slurmctld start; setsid service hpc-power start");
        QVERIFY(eventually([this] { return instancesBilled() == 1; }, 120));
    }

    void aStartLeavesThemOffAndADestroyRevokesTheCredential()
    {
        const QString job =
            submitJob("c", "-w simpl-compute-1", "[ -n \"$SLURM_RESTART_COUNT\" ] || sleep 999");
        awaitJobState("c", job, "RUNNING");
        must({"stop", "c", "--busy-nodes", "requeue", "--yes"});
        QCOMPARE(instancesBilled(), 0);
        must({"start", "c", "--yes"});
        QCOMPARE(kindsOfProblems("c"), QStringList());
        awaitJobState("c", job, "COMPLETED", 300);
        requireDestroyLeavesNothing(m_cloud);
    }
};

SUITE(OvhElasticTest, "ovh_elastic")

} // namespace hpcdeck

#include "ovh_elastic_test.moc"
