#include "services/core/files.h"
#include "services/core/text.h"
#include "services/deploy/operation.h"
#include "services/local/local_nodes.h"
#include "tests/support/faults.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>

#include <csignal>

namespace hpcdeck {

class KeysTest : public QObject {
    Q_OBJECT

    static constexpr auto first = "simpl-compute-1";
    static constexpr auto second = "simpl-compute-2";

    Sandbox m_box;
    QString m_instances;

    static QString instances()
    {
        const QString script = "cat /var/lib/cloud/data/instance-id";
        return asRoot("c", script) + asRoot("c", script, first) + asRoot("c", script, second);
    }
    QString adminKeyFile(const QString& name)
    {
        return m_box.write(name, m_box.secret("c", m_box.cluster("c").adminRef, "ssh_private_key").toUtf8());
    }
    QStringList keysOfAdminEntry()
    {
        return json({"vault", "show", m_box.cluster("c").adminRef})["keys"].toVariant().toStringList();
    }
    static QString work() { return asRoot("c", "sinfo -h -o '%R %a' | sort -u; squeue -h -S i -o '%j %T'"); }
    static bool runsAJobOn(const QString& node)
    {
        return asConsumer("c", "srun -w " + node + " hostname") == node;
    }
    static bool hasKeyOfHead(const QString& node)
    {
        const QString digest = "sha256sum /etc/munge/munge.key";
        return asRoot("c", digest, node) == asRoot("c", digest);
    }
    // Its steps fail while the nodes' keys differ, and it then ends.
    static void submitStepsOnBothNodes()
    {
        asConsumer("c", "rm -f stop; sbatch -J steps -o steps.out --no-requeue -N2 --wrap "
                        "'until [ -e stop ]; do srun -N2 hostname || exit; sleep 0.3; done'");
        waitUntil("the job runs", [] { return work() == "main up\nsteps RUNNING"; });
    }
    static void verifyThatStepsComplete()
    {
        QCOMPARE(work(), "main up\nsteps RUNNING");
        asConsumer("c", "touch stop");
        QVERIFY(eventually([] { return work() == "main up"; }, 60));
        QCOMPARE(asConsumer("c", "squeue -h -t all -n steps -o %T | sort -u"), "COMPLETED");
    }
    void breakLink()
    {
        QCOMPARE(kill(readText(m_box.cluster("c").deployment.nodesFolder + "/forward/pid").toInt(), SIGKILL),
                 0);
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var", "compute_cpus=4",
              "--yes"});
        m_instances = instances();
    }

    void allFourAreRenewedWhileJobsRun()
    {
        asRoot("c", "scontrol create PartitionName=closing Nodes=ALL State=DRAIN");
        const QString loop = "until [ -e stop ]; do srun --overlap -N2 hostname || exit; done";
        asConsumer("c", "printf %s " + shellQuote(readText(fixture("chatter.c"))) +
                            " >chatter.c && mpicc -o chatter chatter.c && "
                            "sbatch -J mpi -o mpi.out --no-requeue -N2 --wrap 'mpirun ./chatter' && "
                            "sbatch -J loop -o loop.out --no-requeue -N2 --wrap " +
                            shellQuote(loop) + " && sbatch -J asleep --wrap 'sleep 9999'");
        QVERIFY(
            eventually([] { return asConsumer("c", "cat mpi.out; true").contains("one of 2 ranks"); }, 60));
        QVERIFY(eventually([] { return work().count("RUNNING") == 3; }));
        asRoot("c", "scontrol suspend $(squeue -h -n asleep -o %i)");
        const QString before = work();
        const QString oldPassword = m_box.password("c");
        const QString oldAdminKey = adminKeyFile("old");
        const QString oldHostKey = m_box.cluster("c").access.headKey;
        const QString oldCredential = asRoot("c", "munge -n -t 3600");

        const Output renewal = cli({"rotate", "c", "--what", "all", "--yes", "--json"});
        QVERIFY2(renewal.ok(), renewal.err);
        VERIFY_HAS(renewal.err, "running jobs will pause: 1 (simpl_user), 2 (simpl_user)");
        const QJsonValue rows = QJsonDocument::fromJson(renewal.out).array();
        QCOMPARE(each(rows, "what"), QStringList({"password", "admin-key", "host-keys", "munge"}));
        QCOMPARE(each(rows, "version") + each(rows, "proved"), QStringList(4, "2") + QStringList(4, "true"));

        QCOMPARE(work(), before);
        QVERIFY(m_box.vaultsPasswordLogsIn("c") && !m_box.openSsh("c", oldPassword, "true").ok());
        QVERIFY(m_box.openSsh("c", {.user = "simpladmin", .keyFile = adminKeyFile("new")}).ok());
        VERIFY_HAS(m_box.openSsh("c", {.user = "simpladmin", .keyFile = oldAdminKey}).err,
                   "Permission denied");
        VERIFY_HAS(m_box.openSsh("c", {"simpladmin", {}, m_box.path("new"), oldHostKey}).err,
                   "verification failed");
        for (const char* node : {"", first, second}) {
            VERIFY_HAS(asRoot("c", "echo " + oldCredential + " | unmunge 2>&1 || true", node),
                       "Invalid credential");
            QCOMPARE(asRoot("c", "cat /etc/ssh/admin_keys/simpladmin", node),
                     m_box.secret("c", m_box.cluster("c").adminRef, "ssh_public_key"));
        }
        asConsumer("c", "touch stop");
        const auto ended = [] { return asConsumer("c", "squeue -h -t all -n mpi,loop -o %T"); };
        QVERIFY2(eventually([&] { return ended() == "COMPLETED\nCOMPLETED"; }, 60),
                 qPrintable(ended() + asConsumer("c", "tail mpi.out loop.out")));
        QCOMPARE(instances(), m_instances);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(asRoot("c", "ls -A /run/hpc-admin"), "");
        asRoot("c", "scancel -n asleep; scontrol delete PartitionName=closing");
        // The new keys had Vault's entry written again, which made no new password.
        QCOMPARE(json({"rotate", "c", "--yes"})[0]["version"], 3);
    }

    void theMungeKeyStaysWhileANodeWithJobsCannotTakeIt()
    {
        submitStepsOnBothNodes();
        const QString credential = asRoot("c", "munge -n -t 3600");
        {
            const PausedSshd paused(m_box.cluster("c"), second);
            VERIFY_HAS(must({"rotate", "c", "--what", "munge", "--yes"}, 1), "Jobs run on simpl-compute-2");
            QCOMPARE(statusName("c"), "ready");
        }
        // It stops answering only once hpcdeck has looked.
        const QString log = m_box.path("rotate.log");
        Server renewal(hpcdeckCommand({"rotate", "c", "--what", "munge", "--yes"}), log);
        QVERIFY(eventually([&] { return readText(log).contains("Planning"); }, 60));
        {
            const PausedSshd paused(m_box.cluster("c"), second);
            QVERIFY(eventually([&] { return renewal.exitCode().has_value(); }, 120));
        }
        QCOMPARE(renewal.exitCode(), 1);
        VERIFY_HAS(readText(log), "simpl-compute-2 has jobs, and does not answer");
        QCOMPARE(work(), "main up\nsteps RUNNING");
        asRoot("c", "echo " + credential + " | unmunge");
        must({"recover", "c", "--yes"});
        verifyThatStepsComplete();
    }

    void aNodeThatIsLostWhileJobsArePausedTakesTheKeyByItself()
    {
        submitStepsOnBothNodes();
        // Its sshd stops as the step of the swap begins there, and that step does nothing.
        const QString script =
            m_box.cluster("c").deployment.folder + "/catalog/hpc/configure/access/swap_munge.sh";
        const QByteArray original = readFile(script);
        const QByteArray cutOff =
            "swap() { [ $HOSTNAME != simpl-compute-2 ] || { service ssh stop; exit 1; };";
        writeFile(script, QByteArray(original).replace("swap() {", cutOff));
        asRoot("c",
               "setsid -f sh -c 'until [ -e /home/open ]; do sleep 0.2; done; service ssh start' >/dev/null "
               "2>&1",
               second);
        const Output renewal = cli({"rotate", "c", "--what", "munge", "--yes"});
        QVERIFY2(renewal.ok(), renewal.err);
        VERIFY_HAS(renewal.err, "simpl-compute-2 did not answer");
        verifyThatStepsComplete();

        writeFile(script, original);
        asRoot("c", "touch /home/open");
        QVERIFY(eventually([] { return succeeds([] { asRoot("c", "true", second); }); }));
        QVERIFY(hasKeyOfHead(second));
        must({"recover", "c", "--yes"});
        asRoot("c", "rm /home/open");
    }

    void theLastTaskOfAnArrayAndAHeterogeneousJobGoOn()
    {
        asConsumer("c",
                   "sbatch -J array -o /dev/null -a 1-3 --wrap '[ $SLURM_ARRAY_TASK_ID = 1 ] || sleep 9999'; "
                   "sbatch -J het -o /dev/null --wrap 'sleep 9999' -n1 : -J het -n1");
        const QString running = "main up\narray RUNNING\narray RUNNING\nhet RUNNING\nhet RUNNING";
        QVERIFY2(eventually([&] { return work() == running; }, 90), qPrintable(work()));
        asRoot("c", "scontrol suspend $(squeue -h -n array -o %i | grep _2)");
        const QString before = work();
        must({"rotate", "c", "--what", "munge", "--yes"});
        QCOMPARE(work(), before);
        asRoot("c", "scancel -u simpl_user");
        QVERIFY(eventually([] { return work() == "main up"; }, 60));
    }

    void eachHasItsOwnAgeAndDueDate()
    {
        const QJsonValue before = json({"show", "c"})["credentials"];
        must({"set", "--cluster", "c", "host_keys_max_age_days", "30"});
        m_box.services().store.update(
            "c", [](Cluster& cluster) { cluster.keysRenewed["host_keys"] = "2020-01-01T00:00:00Z"; });
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("overdue-host-keys"));
        QCOMPARE(json({"rotate", "--due", "--yes"}), QJsonArray());
        QCOMPARE(each(json({"rotate", "--due", "--what", "all", "--yes"}), "what"), QStringList("host-keys"));
        const QJsonValue after = json({"show", "c"})["credentials"];
        QVERIFY(after["host-keys"]["renewed"].toString() > before["host-keys"]["renewed"].toString());
        for (const char* other : {"password", "admin-key", "munge"}) {
            QCOMPARE(after[other], before[other]);
        }
        VERIFY_HAS(must({"rotate", "c", "--what", "mung", "--yes"}, 2), "Did you mean munge");
    }

    // CI takes a few of these, and `./run test long` all.
    void aFaultNeverLocksTheAdminOut_data()
    {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<QStringList>("moment");
        const QStringList adding{"Adding the new keys", "Applying"};
        const QStringList removing{"Publishing the new keys", "Applying"};
        const QList<QStringList> moments{adding,
                                         adding + QStringList("proved by a login: done"),
                                         adding + QStringList("Admin's Vault entry: done"),
                                         removing.first(1),
                                         removing,
                                         removing + QStringList("proved by a login: done"),
                                         removing + QStringList("Admin's Vault entry: done"),
                                         {"Proving that the new keys"}};
        QRandomGenerator seeded(15);
        for (const char* fault : {"hpcdeck killed", "tofu killed", "link lost"}) {
            const int chosen = seeded.bounded(static_cast<int>(moments.size()) - 1);
            for (int index = 0; index < moments.size(); ++index) {
                if (index == chosen || qEnvironmentVariableIsSet("HPCDECK_EVERY_FAULT")) {
                    QTest::addRow("%s at %s", fault, qPrintable(moments[index].join(", ")))
                        << fault << moments[index];
                }
            }
        }
    }

    void aFaultNeverLocksTheAdminOut()
    {
        const QFETCH(QString, fault);
        const QFETCH(QStringList, moment);
        const QString oldAdminKey = adminKeyFile("old");
        const QString log = m_box.path("rotate.log");
        Server renewal(hpcdeckCommand({"rotate", "c", "--what", "admin-key,host-keys,munge", "--yes"}), log);
        const QRegularExpression reached(moment.join(".*"), QRegularExpression::DotMatchesEverythingOption);
        for (const QDeadlineTimer deadline(120'000); !readText(log).contains(reached); QThread::msleep(2)) {
            QVERIFY2(!deadline.hasExpired(), readFile(log));
        }
        if (fault == "hpcdeck killed") {
            renewal.signalAll(SIGKILL);
        } else if (fault == "tofu killed") {
            QVERIFY(eventually([&] { return killTofuOf(m_box.cluster("c")) || renewal.exitCode(); }, 120));
        } else {
            breakLink();
        }
        QVERIFY(eventually([&] { return renewal.exitCode() && statusName("c") != "busy"; }, 180));
        Progress unheard;
        local::LocalNodes(m_box.cluster("c")).start(unheard);

        QCOMPARE(instances(), m_instances);
        QCOMPARE(statusName("c"), renewal.exitCode() == 0 ? "ready" : "interrupted");
        must({"recover", "c", "--yes"});
        QCOMPARE(statusName("c"), "ready");
        QVERIFY(!m_box.openSsh("c", {.user = "simpladmin", .keyFile = oldAdminKey}).ok());
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(asConsumer("c", "srun -N2 hostname").count("compute"), 2);
    }

    void whatWasPausedIsRestoredAfterTheHeadsScriptIsKilled()
    {
        asConsumer("c", "sbatch -J long --no-requeue --wrap 'sleep 9999'");
        QVERIFY(eventually([] { return work() == "main up\nlong RUNNING"; }));
        Server killer(hpcdeckCommand({"ssh", "c", "--admin", "--",
                                      "echo watching; until squeue -h -t S | grep -q .; do sleep 0.02; done; "
                                      "sudo pkill -KILL -f 'hpc-admin/.*/[h]ead.sh'"}),
                      m_box.path("killer.log"));
        QVERIFY(eventually([&] { return readText(m_box.path("killer.log")).contains("watching"); }));
        VERIFY_HAS(must({"rotate", "c", "--what", "munge", "--yes"}, 1), "stopped halfway");
        QCOMPARE(work(), "main down\nlong SUSPENDED");
        must({"recover", "c", "--yes"});
        QCOMPARE(work(), "main up\nlong RUNNING");
        asRoot("c", "scancel -n long");
    }

    void aNodeThatWasDownIsAFindingUntilItHasCaughtUp()
    {
        crash(m_box.cluster("c"), QString("nodes/") + second);
        const Output renewal = cli({"rotate", "c", "--what", "all", "--yes"});
        QVERIFY2(renewal.ok(), renewal.err);
        VERIFY_HAS(renewal.err, "simpl-compute-2 did not answer");
        must({"rotate", "c", "--what", "admin-key", "--yes"});
        QVERIFY(each(json({"health", "c"}, 3), "kind").contains("behind"));
        QCOMPARE(keysOfAdminEntry().filter("retired_ssh_private_key").size(), 2);
        QCOMPARE(each(json({"drift", "c"}, 3), "kind"), QStringList("stopped"));

        must({"recover", "c", "--yes"});
        QCOMPARE(keysOfAdminEntry(), QStringList({"ssh_private_key", "ssh_public_key", "username"}));
        QCOMPARE(instances(), m_instances);
        QVERIFY(runsAJobOn(second));
        QCOMPARE(json({"health", "c"}), QJsonArray());
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void aDeadNodeOrControllerFailsNoOperation()
    {
        must({"set", "ready_timeout", "600"});
        asRoot("c", "service slurmd stop", second);
        asRoot("c", "scontrol delete NodeName=simpl-compute-2");
        const Output change = cli({"change", "c", "--var", "compute_node_count=3", "--yes"});
        QVERIFY2(change.ok(), change.err);
        VERIFY_HAS(change.err, "simpl-compute-2 does not respond in Slurm");
        // It was made with the keys of today.
        QVERIFY(runsAJobOn("simpl-compute-3"));
        QCOMPARE(asRoot("c", "hostname", "simpl-compute-3"), "simpl-compute-3");

        asRoot("c", "service slurmctld stop");
        const Output recovery = cli({"recover", "c", "--yes"});
        QVERIFY2(recovery.ok(), recovery.err);
        VERIFY_HAS(recovery.err, "controller is down");
        QCOMPARE(statusName("c"), "ready");
        must({"rotate", "c", "--what", "all", "--revoke", "--yes"});
        asRoot("c", "setsid service slurmctld start");
    }

    void aRenewalGoesOnBesideAChangeThatHasFailed()
    {
        const QString script = m_box.cluster("c").deployment.folder + "/catalog/hpc/configure/node/setup.sh";
        writeFile(script, readFile(script).replace("\ngpus=0\n", "\ngpus=0\nfalse\n"));
        must({"recover", "c", "--yes"}, 1);
        const QString old = m_box.password("c");
        must({"rotate", "c", "--revoke", "--yes"});
        QVERIFY(m_box.vaultsPasswordLogsIn("c") && !m_box.openSsh("c", old, "true").ok());
        QCOMPARE(statusName("c"), "failed");
    }
};

SUITE(KeysTest, "keys")

} // namespace hpcdeck

#include "keys_test.moc"
