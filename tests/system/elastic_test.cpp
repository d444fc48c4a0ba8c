#include "services/core/files.h"
#include "tests/support/elastic.h"
#include "tests/support/suites.h"

#include <QFileInfo>

namespace hpcdeck {

// Two nodes that are off unless they are needed.
class ElasticTest : public QObject {
    Q_OBJECT

    static constexpr auto first = "simpl-compute-1";

    Sandbox m_box;

    QString partOf(const QString& node)
    {
        return m_box.cluster("c").deployment.nodesFolder + "/nodes/" + node;
    }
    QDateTime lastBoot() { return QFileInfo(partOf(first) + "/pid").lastModified(); }
    static QString drainOfFirst()
    {
        const QJsonValue node = json({"nodes", "c"})[0];
        return node["flags"].toArray().contains("DRAIN") ? node["reason"].toString() : "none";
    }
    static void powerUpFirst()
    {
        must({"node", "power-up", "c", first, "--yes"});
        awaitPower("c", "on off");
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_box.haveCluster({"compute_node_count=2", "compute_always_on=0", "idle_minutes=0.1"});
    }

    void badInputIsNamed_data()
    {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("said");
        QTest::newRow("above the count") << "compute_always_on=3"
                                         << "above compute_node_count, which is 2";
        QTest::newRow("above a group's") << "node_groups={g={count=1,always_on=2}}"
                                         << "always_on of g is above its count";
        QTest::newRow("negative time") << "idle_minutes=-1"
                                       << "minutes from 0";
        QTest::newRow("no price") << "monthly_budget=5"
                                  << "No price is known for any node";
        QTest::newRow("below the floor") << "monthly_budget=700 node_groups={g={count=1,price_per_hour=1}}"
                                         << "below the 730.00";
    }

    void badInputIsNamed()
    {
        QFETCH(QString, input);
        QFETCH(QString, said);
        VERIFY_HAS(changeInputs("c", input.split(' '), 2), said);
    }

    void anMpiJobWakesTwoNodesWhichGoOffAgain()
    {
        awaitPower("c", "off off");
        QCOMPARE(json({"health", "c", "--check-nodes"}), QJsonArray());
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(statusName("c"), "ready");
        // The head's way to hpcdeck does not depend on which nodes are on.
        VERIFY_HAS(asRoot("c", "ip neighbour show 192.168.100.1"), "02:01:00:00:00:01");
        const QString password = m_box.password("c");
        must({"vault", "stop"});

        const Output job = m_box.openSsh(
            "c", password, buildRanks() + " && salloc -Q -N2 mpirun -n 2 --map-by node ./ranks");
        QVERIFY2(job.out.startsWith("2 ranks:") && job.out.contains(first) &&
                     job.out.contains("simpl-compute-2"),
                 job.out + job.err);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        awaitPower("c", "off off");
        QVERIFY(QFileInfo::exists(partOf(first) + "/off") && processesIn(partOf(first)).isEmpty());
    }

    void noUserCanSwitchANodeOrFetchTheKeys()
    {
        QCOMPARE(
            asConsumer(
                "c",
                "find /home/.hpc/switch /etc/hpc/power-private /etc/hpc/pull/own.pem /run/hpc-power/nudge "
                "-readable 2>/dev/null || true"),
            "");
        VERIFY_HAS(asRoot("c", "cd /etc/hpc/power; python3 -Bc 'import switch; switch.Switch.request(\"off "
                               "simpl-head\")' 2>&1 || true"),
                   "no such compute node");
    }

    void aNodeCatchesUpOnSixRenewalsAndANewHead()
    {
        awaitPower("c", "off off");
        const QDateTime booted = lastBoot();
        const QString oldKey = m_box.secret("c", m_box.cluster("c").adminRef, "ssh_public_key");
        for (const QString what : {"all", "admin-key", "munge", "host-keys", "admin-key", "munge"}) {
            const Output renewal = cli({"rotate", "c", "--what", what, "--yes"});
            QVERIFY2(renewal.ok() && !renewal.err.contains("Warning"), renewal.err);
        }
        must({"user", "add", "c", "ada", "--yes"});
        must({"node", "replace", "c", "head", "--yes", "--consent", "replace-head"});
        changeInputs(
            "c", {"packages=[\"bc\"]",
                  "setup_script=test $(hostname) = simpl-head || until [ -e /home/go ]; do sleep 0.2; done"});
        VERIFY_HAS(must({"audit", "c"}), "off, and not looked at");
        QCOMPARE(lastBoot(), booted);
        QCOMPARE(kindsOfProblems("c"), QStringList());

        const QString job = asRoot("c", QString("cd ~ada; sudo -u ada sbatch --parsable -o sum -w ") + first +
                                            " --wrap 'id -un; echo 6*7 | bc'");
        awaitPower("c", "starting off");
        VERIFY_HAS(storyOfJob("c", job), QRegularExpression("starting simpl-compute-1, usually \\d+ s"));
        asRoot("c", "touch /home/go");
        awaitJobState("c", job, "COMPLETED");
        QCOMPARE(asRoot("c", "cat ~ada/sum"), "ada\n42");
        const QString keys = must({"run", "c", first, "--yes", "--", "cat /etc/ssh/admin_keys/simpladmin"});
        QVERIFY2(keys.contains("ssh-ed25519") && !keys.contains(oldKey), qPrintable(keys));
    }

    void aNodeTakesNoAdminsKeyUntilItHasCaughtUp()
    {
        awaitPower("c", "off off");
        asRoot("c", "service hpc-power stop; cd /etc/hpc/power; python3 -Bc 'import switch; "
                    "switch.Switch.request(\"on simpl-compute-1\")'");
        const QStringList login{"ssh", "c", "--admin", "--node", first, "--", "true"};
        waitUntil("its sshd answers",
                  [] { return succeeds([] { asRoot("c", "bash -c ': </dev/tcp/simpl-compute-1/22'"); }); });
        VERIFY_HAS(cli(login).err, QRegularExpression("refused|denied"));
        QCOMPARE(powerOfNodes("c"), "off off");

        // Slurm has not asked for it.
        asRoot("c", "setsid service hpc-power start");
        waitUntil(
            "it is switched off", [this] { return QFileInfo::exists(partOf(first) + "/off"); }, 60);
    }

    void aDrainSurvivesEveryPowerCycle()
    {
        awaitPower("c", "off off");
        // Both fall between two of the head's looks at Slurm.
        asRoot("c",
               QString("n=NodeName=") + first +
                   "; scontrol update $n State=DRAIN Reason='bad DIMM'; scontrol update $n State=POWER_UP");
        awaitPower("c", "on off");
        QVERIFY(eventually([] { return drainOfFirst() == "bad DIMM"; }));
        awaitPower("c", "off off");
        QCOMPARE(drainOfFirst(), "bad DIMM");

        changeInputs("c", {"idle_minutes=10"});
        powerUpFirst();
        must({"node", "power-down", "c", first, "--yes"});
        awaitPower("c", "off off");
        QCOMPARE(drainOfFirst(), "bad DIMM");

        must({"node", "resume", "c", first, "--yes"});
        powerUpFirst();
        asRoot("c", QString("n=NodeName=") + first +
                        "; scontrol update $n State=DRAIN Reason=fan; scontrol update $n State=POWER_DOWN");
        awaitPower("c", "off off");
        QCOMPARE(drainOfFirst(), "fan");

        must({"node", "resume", "c", first, "--yes"});
        for (const QString state : {"POWER_DOWN", "POWER_DOWN_ASAP"}) {
            powerUpFirst();
            asRoot("c", QString("scontrol update NodeName=") + first + " Reason=thrift State=" + state);
            awaitPower("c", "off off");
            QCOMPARE(drainOfFirst(), "none");
        }
    }

    void aChangeAndARenewalReachANodeThatIsOn()
    {
        changeInputs("c", {"idle_minutes=10"});
        powerUpFirst();
        const QString job = submitJob("c", QString("--no-requeue -w ") + first, "sleep 999");
        awaitJobState("c", job, "RUNNING");
        changeInputs("c", {"setup_script=touch /changed"});
        must({"rotate", "c", "--what", "all", "--yes"});
        asRoot("c", "test -e /changed", first);
        QCOMPARE(stateOfJob("c", job), "RUNNING");
        QCOMPARE(asConsumer("c", "srun -w simpl-compute-2 ls /changed; scancel " + job), "/changed");
        changeInputs("c", {"idle_minutes=0.1"});
    }

    void runAndRollOfferToWakeThem()
    {
        awaitPower("c", "off off");
        VERIFY_HAS(must({"run", "c", first, "--", "true"}, 2), "is off. It is woken for this");
        VERIFY_HAS(must({"run", "c", first, "--no-wake", "--", "true"}, 1), "It is off.");
        VERIFY_HAS(cli({"roll", "c", first, "--no-wake", "--yes"}).err, "Skipped");
        QCOMPARE(powerOfNodes("c"), "off off");

        // It takes longer than a node may be idle.
        VERIFY_HAS(must({"run", "c", first, "--yes", "--", "sleep 20; echo awake"}), "awake");
        awaitPower("c", "off off");
        VERIFY_HAS(cli({"roll", "c", "simpl-compute-[1-2]", "--run", "sudo touch /rolled", "--check",
                        "test -e /rolled", "--yes"})
                       .err,
                   "2 nodes are done");
        awaitPower("c", "off off");
        QVERIFY(eventually([] { return conditionsOf("c") == QStringList(2, "powered down"); }));
    }

    void aNodeThatIsOffCanBeReplaced()
    {
        awaitPower("c", "off off");
        must({"node", "replace", "c", first, "--yes"});
        awaitPower("c", "off off");
        QCOMPARE(asConsumer("c", QString("timeout 90 srun -w ") + first +
                                     " sh -c 'ls /changed /rolled 2>/dev/null' || true"),
                 "/changed");
    }

    void aStopAndAStartLeaveThemOff()
    {
        awaitPower("c", "off off");
        const QDateTime booted = lastBoot();
        must({"stop", "c", "--yes"});
        must({"start", "c", "--yes"});
        QCOMPARE(kindsOfProblems("c"), QStringList());
        QCOMPARE(lastBoot(), booted);

        // Slurm takes them for silent since the start resumed them, and would now give them no job.
        must({"restart", "c", "slurmctld", "--yes"});
        QCOMPARE(asConsumer("c", "timeout 90 srun -N2 hostname | wc -l"), "2");
        must({"restart", "c", "slurmctld", "--yes"});
        awaitPower("c", "off off");
    }

    void nodesThatAreAlwaysOnCanBeAddedLater()
    {
        awaitPower("c", "off off");
        changeInputs("c", {"compute_always_on=1", "node_groups={fixed={count=1}}"});
        const QDateTime booted = lastBoot();
        const QDateTime made = QFileInfo(partOf("simpl-fixed-1") + "/pid").lastModified();
        // By the time that an elastic one has come and gone, they would have gone too.
        asConsumer("c", "timeout 90 srun -w simpl-compute-2 true");
        awaitPower("c", "on off on");
        QCOMPARE(lastBoot(), booted);
        QCOMPARE(QFileInfo(partOf("simpl-fixed-1") + "/pid").lastModified(), made);
        VERIFY_HAS(must({"node", "power-down", "c", first, "--yes"}, 1), "it is always on");
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void withoutElasticNodesPowerSavingEnds()
    {
        must({"change", "c", "--unset", "compute_always_on", "--unset", "node_groups", "--yes"});
        QCOMPARE(powerOfNodes("c"), "on on");
        QCOMPARE(asRoot("c", "grep -i ^Suspend /etc/slurm/slurm.conf || pgrep -f 'main.py serv[e]' || true"),
                 "");
        must({"stop", "c", "--yes"});
        must({"start", "c", "--yes"});
        QCOMPARE(json({"health", "c", "--check-nodes"}), QJsonArray());
    }
};

SUITE(ElasticTest, "elastic")

} // namespace hpcdeck

#include "elastic_test.moc"
