#include "services/core/files.h"
#include "services/core/text.h"
#include "services/ssh/host_keys.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>
#include <QJsonDocument>

#include <csignal>

namespace hpcdeck {

class MaintenanceTest : public QObject {
    Q_OBJECT

    static constexpr auto all = "simpl-compute-[1-3]";

    Sandbox m_box;

    static QStringList conditions() { return conditionsOf("c"); }
    static void markBoots() { must({"run", "c", all, "--", "sudo touch /run/before"}); }
    static QStringList rebooted() { return each(answers("c", {"--", "test ! -e /run/before"}, 0), "nodes"); }
    static QJsonValue answers(const QString& cluster, const QStringList& words, int exitCode)
    {
        const Output output = cli(QStringList{"run", cluster, all, "--json"} + words);
        return output.exitCode == exitCode ? QJsonValue(QJsonDocument::fromJson(output.out).array())
                                           : QJsonValue(QString(output.err));
    }
    static QString submit(const QString& options)
    {
        QString id =
            asConsumer("c", "sbatch --parsable " + options + " --wrap 'until [ -e go ]; do sleep 0.2; done'");
        waitUntil("the job runs", [&] { return stateOf(id) == "RUNNING"; });
        return id;
    }
    static QString stateOf(const QString& job) { return asConsumer("c", "squeue -h -t all -o %T -j " + job); }
    static QString reasonOf(int node) { return json({"nodes", "c"})[node - 1]["reason"].toString(); }
    bool logHas(const QString& part) const
    {
        return eventually([&] { return readText(m_box.path("log")).contains(part); }, 180);
    }

private Q_SLOTS:
    // "site" is the same cluster as a site would give it: with a login of one's own, which the head's ssh
    // takes on.
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=3", "--yes"});
        const store::Access access = m_box.cluster("c").access;
        const QString key = m_box.newKey("own");
        asRoot("c", "cd ~simpladmin; mkdir -p .ssh; echo " + shellQuote(readText(key)) +
                        " >.ssh/id_ed25519; echo " + readText(key + ".pub").trimmed() +
                        " >.ssh/authorized_keys; echo '* " + access.nodeKey +
                        "' >.ssh/known_hosts; chmod -R go= .ssh; chown -R simpladmin .ssh");
        must({"attach", "site", QString("simpladmin@127.0.0.1:%1").arg(access.port), "-i", key, "--host-key",
              ssh::fingerprintOf(access.headKey)});
        must({"set", "--cluster", "site", "actions", "sudo"});
    }

    void likeAnswersAreFolded_data()
    {
        QTest::addColumn<QString>("cluster");
        QTest::newRow("with the admin's key") << "c";
        QTest::newRow("through the head's ssh") << "site";
    }

    void likeAnswersAreFolded()
    {
        const QFETCH(QString, cluster);
        const QString odd =
            "case $(hostname) in *-2) echo 'it'\\''s odd' >&2; exit 3 ;; *) echo même ;; esac";
        const QJsonValue folded = answers(cluster, {"--", odd}, 1);
        QCOMPARE(each(folded, "nodes"), QStringList({"simpl-compute-[1,3]", "simpl-compute-2"}));
        QCOMPARE(each(folded, "output") + each(folded, "exit_code"),
                 QStringList({"même\n", "it's odd\n", "0", "3"}));
        QCOMPARE(must({"run", cluster, "head", "--", "printf 'a\\033[2Jb'"}),
                 "--- head (1 node)\n" + printable("a\x1b[2Jb") + '\n');
        VERIFY_HAS(must({"run", cluster, "nosuch,simpl-compute-1", "--", "true"}, 1),
                   "--- nosuch (1 node): not reached");

        const QString unruly =
            "case $(hostname) in *-1) yes ;; *-2) echo begun; sleep 999 ;; *) echo fine ;; esac";
        const QJsonValue limited = answers(cluster, {"--timeout", "2", "--", unruly}, 1);
        QCOMPARE(each(limited, "cut") + each(limited, "timed_out"),
                 QStringList({"true", "false", "false", "true", "true", "false"}));
        QCOMPARE(limited[0]["output"].toString().size(), 65536);
        QCOMPARE(each(limited, "output").mid(1), QStringList({"begun\n", "fine\n"}));
        QCOMPARE(must({"run", cluster, all, "--", "pgrep -fxc 'yes|sleep 999'; true"}).section('\n', 1),
                 "0\n");
        QVERIFY(!must({"log", cluster}).contains("odd"));

        const QString bytes =
            R"(case $(hostname) in *-1) printf '\376' ;; *-2) printf '\375' ;; *) printf '\\xfe' ;; esac)";
        QCOMPARE(each(answers(cluster, {"--", bytes}, 0), "output"),
                 QStringList({"\\xfe", "\\xfd", "\\xfe"}));
    }

    void aNodeIsReachedByItsAddress_data() { likeAnswersAreFolded_data(); }

    void aNodeIsReachedByItsAddress()
    {
        const QFETCH(QString, cluster);
        asRoot("c", "scontrol create NodeName=up1 State=CLOUD CPUs=1; scontrol update NodeName=up1 "
                    "State=DRAIN Reason=test "
                    "NodeAddr=$(getent hosts simpl-compute-2 | cut -d ' ' -f 1)");
        const auto remove = qScopeGuard([] { asRoot("c", "scontrol delete NodeName=up1"); });
        QCOMPARE(must({"run", cluster, "up1", "--", "hostname"}), "--- up1 (1 node)\nsimpl-compute-2\n");
        must({"copy", cluster, m_box.write("by-address", cluster.toUtf8()), "up1:/tmp/"});
        QCOMPARE(asRoot("c", "cat /tmp/by-address", "simpl-compute-2"), cluster);
        QCOMPARE(must({"ssh", "site", "--node", "up1", "--", "hostname"}), "simpl-compute-2\n");
    }

    void filesGoThereAndBack_data() { likeAnswersAreFolded_data(); }

    void filesGoThereAndBack()
    {
        const QFETCH(QString, cluster);
        const QByteArray large = must(Command{"seq", {"700000"}}).toUtf8();
        m_box.write("up/-a b$(id)/large", large);
        must({"copy", cluster, m_box.path("up/-a b$(id)"), "simpl-compute-[1-2]:/tmp"});
        must({"copy", cluster, "simpl-compute-[1-2]:/tmp/-a b$(id)", m_box.path(cluster)});
        QVERIFY(readFile(m_box.path(cluster + "/simpl-compute-2/-a b$(id)/large")) == large);
        must({"copy", cluster, m_box.write("note", "hi"), "head:renamed"});
        must({"copy", cluster, "head:~/renamed", m_box.path(cluster)});
        QCOMPARE(readFile(m_box.path(cluster + "/renamed")), "hi");
        VERIFY_HAS(must({"copy", cluster, "head:nosuch", m_box.path(cluster)}, 1), "No such file");
        VERIFY_HAS(must({"copy", cluster, m_box.path("note"), "simpl-compute-1:/etc/"}, 1),
                   "Permission denied");
    }

    void aCopyKeepsTheNameThatWasGivenAndTheModeThatWasThere()
    {
        const auto here = [&](const QString& script) {
            return must(Command{"sh", {"-ec", script}, m_box.path()});
        };
        const auto there = [](const QString& script) {
            return must({"run", "c", "head", "--", script}).section('\n', 1);
        };
        here("mkdir -p conf/sub back; echo new | tee conf/v2.conf conf/sub/secret >conf/linked; ln -s "
             "v2.conf conf/current.conf; "
             "echo old >back/secret; chmod 600 back/secret");
        there("mkdir -p conf/sub; cd conf; echo old | tee v2.conf secret sub/secret >real; chmod 600 secret "
              "sub/secret; "
              "ln -s real linked");
        must({"copy", "c", m_box.path("conf/current.conf"), "head:conf"});
        QCOMPARE(there("cat conf/current.conf conf/v2.conf"), "new\nold\n");
        must({"copy", "c", m_box.path("conf/v2.conf"), "head:conf/secret"});
        must({"copy", "c", m_box.path("conf"), "head:"});
        QCOMPARE(there("cd conf; stat -c %a secret sub/secret; cat secret sub/secret real"),
                 "600\n600\nnew\nnew\nnew\n");
        must({"copy", "c", "head:conf/v2.conf", m_box.path("back/secret")});
        QCOMPARE(here("stat -c %a back/secret; cat back/secret"), "600\nnew\n");

        there(R"(mkdir -m 700 latin; echo one >latin/$(printf 'caf\351'); echo two >latin/plain)");
        must({"copy", "c", "head:latin", m_box.path("back")});
        QCOMPARE(here(R"(stat -c %a back/latin; cat back/latin/$(printf 'caf\351') back/latin/plain)"),
                 "700\none\ntwo\n");
        must({"copy", "c", m_box.path("back/latin"), "head:again"});
        here("rm -r back");
        QCOMPARE(there("diff -r latin again"), "");
    }

    void aUsersFileIsFetchedAsThatUser()
    {
        asConsumer("c", "umask 77; echo result >out.txt; ln -s /etc/shadow trap.txt");
        must({"copy", "c", "head:/home/simpl_user/out.txt", m_box.path()});
        QCOMPARE(readFile(m_box.path("out.txt")), "result\n");
        VERIFY_HAS(must({"copy", "c", "head:/home/simpl_user/trap.txt", m_box.path()}, 1),
                   "Permission denied");
        must({"copy", "c", "simpl-compute-1:/var/log/slurm", m_box.path()});
        VERIFY_HAS(readFile(m_box.path("slurm/slurmd.log")), "slurmd version");
    }

    void noNameLeadsACopyOutOfItsTarget()
    {
        const QString target = makePrivateFolder(m_box.path("outer/target"));
        asRoot("c", "mkdir /tmp/d; ln -s " + shellQuote(m_box.path("outer")) +
                        " /tmp/d/link; echo x >/tmp/d/file");
        VERIFY_HAS(must({"copy", "c", "head:/tmp/d", target}, 1), "link is left out");
        for (const char* name : {"../../escaped", "other"}) {
            asRoot("c", QString(
                            R"(printf '#!/bin/sh\nexec /bin/tar -cP --transform s,^file,%1, -C /tmp/d file' |
install /dev/stdin /usr/local/bin/tar)")
                            .arg(name));
            cli({"copy", "c", "head:/tmp/d/file", target});
        }
        asRoot("c", "rm /usr/local/bin/tar");
        QCOMPARE(must(Command{"sh", {"-c", "find . -mindepth 1 | sort | xargs"}, m_box.path("outer")}),
                 "./target ./target/d ./target/d/file ./target/file\n");
    }

    void aRollRebootsEveryNodeAndLosesNoJobThoughItIsKilled()
    {
        markBoots();
        must({"node", "drain", "c", "simpl-compute-3", "--reason", "bad DIMM", "--yes"});
        const QString first = submit("-w simpl-compute-1 --no-requeue");
        Server stream(hpcdeckCommand({"ssh", "c", "--",
                                      "until [ -e enough ]; do sbatch --no-requeue -o /dev/null --wrap "
                                      "'sleep 2'; sleep 1.5; done"}),
                      m_box.path("stream.log"));
        {
            Server roll(
                hpcdeckCommand({"roll", "c", all, "--run", "hostname >>~/updated", "--reboot", "--yes"}),
                m_box.path("log"));
            QVERIFY2(logHas("Rebooting"), readFile(m_box.path("log")));
            VERIFY_HAS(must({"roll", "c", all, "--yes"}, 1), "under way");
            roll.signalAll(SIGKILL);
        }
        QVERIFY(eventually([] { return cli({"health", "c"}).out.contains("has stopped before its end"); }));
        {
            Server roll(hpcdeckCommand({"roll", "c", "--resume"}), m_box.path("log"));
            QVERIFY2(logHas("Checking"), readFile(m_box.path("log")));
            roll.signalAll(SIGKILL);
        }
        QVERIFY(eventually([] { return cli({"health", "c"}).out.contains("has stopped before its end"); }));
        Server roll(hpcdeckCommand({"roll", "c", "--resume"}), m_box.path("log"));
        QVERIFY2(logHas("Draining simpl-compute-1 (2 done"), readFile(m_box.path("log")));
        QCOMPARE(stateOf(first), "RUNNING");
        asConsumer("c", "touch go");
        QVERIFY2(logHas("3 nodes are done"), readFile(m_box.path("log")));

        asConsumer("c", "touch enough");
        QCOMPARE(rebooted(), QStringList(all));
        QCOMPARE(asRoot("c", "sort ~simpladmin/updated | xargs"),
                 "simpl-compute-1 simpl-compute-2 simpl-compute-3");
        QVERIFY(eventually([&] { return stream.exitCode() && json({"jobs", "c"}) == QJsonArray(); }, 90));
        QCOMPARE(asRoot("c", "squeue -h -t all -o '%j %T' | sort -u"),
                 "hpcdeck-check COMPLETED\nwrap COMPLETED");
        QCOMPARE(conditions(), QStringList({"idle", "idle", "drained"}));
        QCOMPARE(json({"nodes", "c"})[2]["reason"], "bad DIMM");
        QCOMPARE(json({"reservations", "c"}), QJsonArray());
        must({"node", "resume", "c", "simpl-compute-3", "--yes"});
        asConsumer("c", "rm go");
    }

    void aNodeThatFailsItsCheckStaysDrainedAndStopsTheRoll()
    {
        const Output output =
            cli({"roll", "c", all, "--check",
                 "[ $(hostname) != simpl-compute-2 ] || { echo no GPU; exit 4; }", "--yes", "--json"});
        QCOMPARE(output.exitCode, 1);
        QCOMPARE(each(QJsonDocument::fromJson(output.out).array(), "result"),
                 QStringList({"done", "failed", "waiting"}));
        QCOMPARE(json({"nodes", "c"})[1]["reason"],
                 "rolling maintenance: its check failed, exit code 4: no GPU");
        QCOMPARE(each(json({"health", "c"}, 3), "kind").size(), 2);
        must({"roll", "c", "--abort", "--yes"});
        must({"node", "resume", "c", "simpl-compute-2", "--yes"});
        QCOMPARE(json({"health", "c"}), QJsonArray());
    }

    void aRollLeavesADrainThatSomeoneSetsMeanwhile()
    {
        const QString job = submit("-w simpl-compute-1 --no-requeue");
        const QString drainSecond =
            "[ $(hostname) != simpl-compute-2 ] || "
            "sudo scontrol update NodeName=simpl-compute-2 State=DRAIN Reason='bad fan'";
        Server roll(hpcdeckCommand({"roll", "c", all, "--batch", "3", "--run", drainSecond, "--yes"}),
                    m_box.path("log"));
        QVERIFY(eventually([] { return conditions().first() == "draining"; }));
        // A resume does not get the command run beside the job either.
        asRoot("c", "scontrol update NodeName=simpl-compute-1 State=RESUME");
        QVERIFY(eventually([] { return conditions().first() == "draining"; }, 60));
        must({"node", "drain", "c", "simpl-compute-1", "--reason", "bad DIMM", "--yes"});
        asRoot("c", "scancel " + job);
        QVERIFY2(eventually([&] { return roll.exitCode() == 0; }, 120), readFile(m_box.path("log")));
        QCOMPARE(conditions(), QStringList({"drained", "drained", "idle"}));
        QCOMPARE(reasonOf(1) + ',' + reasonOf(2), "bad DIMM,bad fan");
        VERIFY_HAS(readText(m_box.path("log")), "simpl-compute-1: it stays out of service for “bad DIMM”");
        must({"node", "resume", "c", all, "--yes"});
    }

    void aFailureKeepsOlderReasonsAndAGoodRollClearsOnlyTheFailure()
    {
        must({"node", "drain", "c", "simpl-compute-1", "--reason", "bad DIMM", "--yes"});
        must({"roll", "c", all, "--batch", "3", "--run", "false", "--yes"}, 1);
        const QString failure = "rolling maintenance: its command failed, exit code 1";
        QCOMPARE(reasonOf(1), "bad DIMM; " + failure);
        QCOMPARE(reasonOf(3), failure);
        must({"node", "drain", "c", "simpl-compute-2", "--reason", "fan", "--yes"});
        must({"roll", "c", all, "--batch", "3", "--run", "true", "--yes"});
        QCOMPARE(conditions(), QStringList({"drained", "drained", "idle"}));
        QCOMPARE(reasonOf(1) + ',' + reasonOf(2), "bad DIMM,fan");
        must({"node", "resume", "c", all, "--yes"});
    }

    // A local slurmd that starts again reports the machine's boot, and no longer the node's.
    void aRestartOfSlurmdDoesNotPassForAReboot()
    {
        markBoots();
        const QString restart =
            "began() { scontrol show node $(hostname) | grep -o 'SlurmdStartTime=.*'; }; old=$(began); "
            "sudo setsid -w service slurmd restart; while [ \"$(began)\" = \"$old\" ]; do sleep 0.2; done";
        must({"roll", "c", "simpl-compute-1", "--run", restart, "--reboot", "--check",
              "test ! -e /run/before", "--timeout", "2m", "--yes"});
        QCOMPARE(conditions().first(), "idle");
    }

    void aNodeWhoseRebootIsSlowReturnsByItself()
    {
        VERIFY_HAS(asRoot("c", "scontrol show config | grep ^ResumeTimeout"), "900 sec");
        const QString setTimeout =
            "sed -i 's/^ResumeTimeout=.*/ResumeTimeout=%1/' /etc/slurm/slurm.conf; "
            "setsid -w service slurmctld restart; until scontrol ping | grep -q UP; do sleep 0.2; done";
        asRoot("c", setTimeout.arg(1));
        QVERIFY(eventually([] { return conditions() == QStringList(3, "idle"); }, 60));
        const QString two = "simpl-compute-[1-2]";
        must({"run", "c", two, "--",
              "sudo sed -i '1a until [ -e /run/go ]; do sleep 0.2; done' /usr/sbin/reboot"});
        must({"node", "drain", "c", "simpl-compute-2", "--reason", "bad DIMM", "--yes"});
        must({"node", "reboot", "c", two, "--reason", "kernel", "--yes"});
        QVERIFY(eventually(
            [] { return reasonOf(1).endsWith("timed out") && reasonOf(2).endsWith("timed out"); }, 90));
        cli({"run", "c", two, "--", "sudo touch /run/go"});
        QVERIFY(eventually(
            [&] {
                return cli({"run", "c", two, "--",
                            "test ! -e /run/go && test -e /run/slurmd.pid && ! pgrep -f 'rejoin[.]sh'"})
                    .ok();
            },
            90));
        QVERIFY(eventually([] { return conditions() == QStringList({"idle", "down", "idle"}); }, 60));
        VERIFY_HAS(reasonOf(2), "bad DIMM");
        must({"run", "c", two, "--", "sudo sed -i /until/d /usr/sbin/reboot"});
        must({"node", "resume", "c", two, "--yes"});
        asRoot("c", setTimeout.arg(900));
        QVERIFY(eventually([] { return conditions() == QStringList(3, "idle"); }, 60));
    }

    void aPauseGivesBackANodeThatIsOnlyDraining()
    {
        const QString job = submit("-w simpl-compute-1");
        Server roll(hpcdeckCommand({"roll", "c", "simpl-compute-1", "--yes"}), m_box.path("log"));
        QVERIFY(eventually([] { return conditions().first() == "draining"; }));
        must({"roll", "c", "--pause"});
        QVERIFY(eventually([&] { return roll.exitCode() == 0; }, 60));
        QVERIFY(eventually([] { return conditions().first() == "mixed"; }));
        asRoot("c", "scancel " + job);
        QCOMPARE(each(json({"roll", "c", "--resume"}), "result"), QStringList("done"));
    }

    void withoutALoginOnTheNodesSlurmRebootsAndChecks()
    {
        markBoots();
        asRoot("c", "rm ~simpladmin/.ssh/id_ed25519");
        VERIFY_HAS(must({"roll", "site", all, "--run", "true", "--yes"}, 1), "needs a login on the nodes");
        const Output output = cli({"roll", "site", all, "--batch", "3", "--reboot", "--check",
                                   "[ $SLURMD_NODENAME != simpl-compute-3 ]", "--yes"});
        VERIFY_HAS(output.err, "simpl-compute-3: its check failed, exit code 1 of job");
        QCOMPARE(rebooted(), QStringList(all));
        QVERIFY(eventually([] { return conditions() == QStringList({"idle", "idle", "drained"}); }));
        must({"node", "resume", "c", "simpl-compute-3", "--yes"});
    }

    void aDaemonIsRestarted()
    {
        asRoot("c", "service slurmd stop", "simpl-compute-1");
        must({"restart", "c", "slurmd", "simpl-compute-1", "--yes"});
        must({"restart", "c", "munge", all, "--yes"});
        asRoot("c", "service slurmctld stop");
        must({"restart", "site", "slurmctld", "--yes"});
        QVERIFY(eventually([] { return cli({"health", "c", "--check-nodes"}).ok(); }, 60));
        VERIFY_HAS(must({"restart", "c", "sshd", "--yes"}, 2), "slurmd, munge or slurmctld");
    }

    void aShrinkOrAReplacementTakesCareOfJobsAndReservations()
    {
        must({"reservation", "create", "c", "later", "start=9d", "duration=1h", "--yes"});
        const auto reserved = [] { return json({"reservations", "c"})[0]["node_list"].toString(); };
        const QString awaited = submit("-t 60 -w simpl-compute-3 --no-requeue");
        Server shrink(
            hpcdeckCommand({"change", "c", "--var", "compute_node_count=2", "--busy-nodes", "wait", "--yes"}),
            m_box.path("log"));
        QVERIFY2(logHas("Waiting for 1 job to end: " + awaited), readFile(m_box.path("log")));
        QCOMPARE(conditions().last(), "draining");
        asConsumer("c", "touch go");
        QVERIFY(eventually([&] { return shrink.exitCode() == 0; }, 120));
        QCOMPARE(stateOf(awaited), "COMPLETED");
        QCOMPARE(reserved(), "simpl-compute-[1-2]");

        asConsumer("c", "rm go");
        const QString requeued = submit("-t 60 -w simpl-compute-2");
        must({"node", "replace", "c", "simpl-compute-2", "--busy-nodes", "requeue", "--yes"});
        VERIFY_HAS(asConsumer("c", "scontrol show job " + requeued), "Restarts=1");
        QCOMPARE(reserved(), "simpl-compute-[1-2]");

        asRoot("c", "scancel " + requeued);
        const QString killed = submit("-t 60 -w simpl-compute-2");
        const Output output =
            cli({"change", "c", "--var", "compute_node_count=1", "--busy-nodes", "kill", "--yes"});
        VERIFY_HAS(output.err, killed + " (simpl_user)");
        QCOMPARE(stateOf(killed), "CANCELLED");
        QCOMPARE(conditions().size(), 1);
    }
};

SUITE(MaintenanceTest, "maintenance")

} // namespace hpcdeck

#include "maintenance_test.moc"
