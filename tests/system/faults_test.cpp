#include "models/actions/slurm_tasks.h"
#include "models/actions/start_task.h"
#include "models/details/cluster_details.h"
#include "models/fleet/fleet.h"
#include "services/slurm/queries/shares.h"
#include "services/slurm/queries/statistics.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QSignalSpy>

namespace hpcdeck {

class FaultsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<fleet::Fleet> m_fleet;

    std::shared_ptr<fleet::Watch> watch() { return m_fleet.value().watch("c"); }

    // Of the findings that the window would show.
    QStringList kinds()
    {
        QStringList found;
        const fleet::Summary summary = m_fleet.value().summary("c").value();
        for (const Finding& finding : summary.findings) {
            found << finding.kind + ' ' + finding.subject;
        }
        return found;
    }

    bool showsOnly(const QStringList& expected)
    {
        return eventually([&] { return kinds() == expected; }, 120);
    }
    static QJsonValue node(int index) { return json({"nodes", "c"})[index]; }

private Q_SLOTS:
    void initTestCase()
    {
        m_box.haveCluster();
        m_fleet.emplace(m_box.services()).setShown("c");
        QVERIFY(eventually([&] { return watch() && watch()->view(); }));
        QCOMPARE(json({"health", "c", "--check-nodes"}).toArray().size(), 0);
    }

    void aDeadSlurmdAndABrokenMungeAreFoundAndClearOnRepair()
    {
        const QSignalSpy notices(&m_fleet.value(), &fleet::Fleet::notice);
        asRoot("c", "service slurmd stop", "simpl-compute-1");
        asRoot("c",
               "cp -p /etc/munge/munge.key /root/key; head -c 128 /dev/urandom >/etc/munge/munge.key; "
               "service munge restart",
               "simpl-compute-2");
        QVERIFY2(showsOnly({"not-responding simpl-compute-[1-2]"}), qPrintable(kinds().join("; ")));
        const QJsonValue findings = json({"health", "c", "--check-nodes"}, 3);
        QCOMPARE(each(findings, "kind"), QStringList({"not-responding", "munge", "slurmd"}));
        QCOMPARE(each(findings, "subject").mid(1), QStringList({"simpl-compute-2", "simpl-compute-1"}));
        const auto noticed = [&] {
            int nodes = 0;
            for (const QVariantList& notice : notices) {
                nodes += notice.first().toString().section(' ', 1, 1).toInt();
            }
            return nodes;
        };
        QVERIFY(eventually([&] { return noticed() >= 2; }));
        QCOMPARE(noticed(), 2);

        asRoot("c", "service slurmd start", "simpl-compute-1");
        asRoot("c", "cp -p /root/key /etc/munge/munge.key; service munge restart; service slurmd restart",
               "simpl-compute-2");
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
        QVERIFY(!m_box.services().history.changes("c", "simpl-compute-1").isEmpty());
    }

    void aStoppedControllerLeavesTheLastViewMarkedStale()
    {
        asRoot("c", "pkill slurmctld; while pgrep slurmctld; do sleep 0.1; done");
        QVERIFY2(showsOnly({"controller slurmctld"}), qPrintable(kinds().join("; ")));
        QCOMPARE(watch()->view()->snapshot->nodes.size(), 2);
        QVERIFY(eventually([] { return json({"list"})[0]["health"] == "critical"; }));
        QCOMPARE(statusName("c"), "ready");
        VERIFY_HAS(must(QStringList("list")), "controller is down");
        asRoot("c", "service slurmctld start");
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void aHungControllerIsAskedOneRequestAtATime()
    {
        must({"set", "--cluster", "c", "timeout", "2"});
        asRoot("c", "pkill -STOP slurmctld");
        const bool isNamed = eventually(
            [&] {
                return watch()->failure() && watch()->failure().value().summary().contains("does not answer");
            },
            60);
        const QString counts =
            asRoot("c", "for turn in $(seq 40); do pgrep -xc scontrol || true; sleep 0.1; done");
        asRoot("c", "pkill -CONT slurmctld");
        must({"set", "--cluster", "c", "timeout", ""});
        QVERIFY(isNamed);
        QVERIFY2(!counts.contains('2'), qPrintable(counts));
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void aCutConnectionComesBackByItself()
    {
        // Since OpenSSH 9.8 a connection's process is sshd-session.
        asRoot("c", "setsid -f sh -c 'sleep 0.5; pkill ^sshd; sleep 5; service ssh start' >/dev/null 2>&1");
        QVERIFY2(showsOnly({"unreachable c"}), qPrintable(kinds().join("; ")));
        QVERIFY(watch()->view());
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void garbledOrOversizedOutputNeverReplacesAGoodView()
    {
        for (const auto& [fake, cause] :
             {std::pair{"/usr/bin/scontrol \"$@\" | head -c 700", "cannot be read"},
              {"yes | head -c 200000000", "too large"}}) {
            asRoot("c", QString("printf '%s\\n' '#!/bin/sh' '%1' >/tmp/fake; install /tmp/fake "
                                "/usr/local/bin/scontrol; pkill -x scontrol || true")
                            .arg(fake));
            watch()->refreshNow();
            QVERIFY(eventually(
                [&, cause = cause] {
                    return watch()->failure() && watch()->failure().value().summary().contains(cause);
                },
                60));
            QCOMPARE(watch()->view()->snapshot->nodes.size(), 2);
        }
        asRoot("c", "rm /usr/local/bin/scontrol");
        QVERIFY(showsOnly({}));
    }

    void aReasonArrivesAsTyped()
    {
        for (const QString reason :
             {"it's \"bad\" $(touch /tmp/x) `id` \\ !", "\"quoted\"", "two\nState=IDLE"}) {
            must({"node", "drain", "c", "simpl-compute-[1-2]", "--reason", reason, "--no-keep-reasons",
                  "--yes"});
            QCOMPARE(node(1)["reason"].toString(), reason);
            QVERIFY(node(1)["flags"].toArray().contains("DRAIN"));
        }
        must({"node", "resume", "c", "simpl-compute-[1-2]", "--yes"});
        VERIFY_HAS(each(json({"log", "c"}), "detail").first(), "sudo -n scontrol update");
        VERIFY_HAS(must({"node", "resume", "c", "nosuch", "--yes"}, 1), "Invalid node name");
    }

    void anActionThatIsStoppedIsJournalledAsWhatHappened()
    {
        const slurm::ActionSet& set = slurm::nodeActions();
        const auto reviewDrain = [&](const QString& node) {
            tasks::Task* task = actions::act(m_fleet.value(), "c", set, set.actions.first(), {node}, "fan");
            waitUntil("the action asks", [&] { return task->isAsking(); });
            return task;
        };
        const auto agreeAndStopAt = [](tasks::Task* task, const QString& step) {
            task->prompt().answer({true});
            waitUntil("it is at " + step, [&] { return task->activity() == step; });
            task->cancel();
        };
        // An scontrol that holds each command with that word until the gate is gone.
        const auto holdUp = [](const QString& word) {
            asRoot("c", "touch /tmp/gate; rm -f /tmp/held; cat >/usr/local/bin/scontrol <<'END'\n#!/bin/sh\n"
                        "case $* in *" +
                            word +
                            "*) touch /tmp/held; while [ -e /tmp/gate ]; do sleep 0.1; done ;; esac\n"
                            "exec /usr/bin/scontrol \"$@\"\nEND\nchmod 755 /usr/local/bin/scontrol");
        };
        const QString awaitHeld = "until [ -e /tmp/held ]; do sleep 0.1; done";
        const QString open = "rm /tmp/gate /usr/local/bin/scontrol";
        const auto drains = [] {
            return each(json({"log", "c", "--filter", "\"node drain\" fan"}), "result");
        };

        // Behind a slow refresh it is withdrawn, and never sent.
        tasks::Task* waiting = reviewDrain("simpl-compute-1");
        holdUp("-a");
        asRoot("c", "pkill -x scontrol || true");
        asRoot("c", awaitHeld);
        agreeAndStopAt(waiting, "Waiting for the connection…");
        QVERIFY(eventually([&] { return waiting->state() == tasks::Task::State::Cancelled; }));
        asRoot("c", open);
        QCOMPARE(drains(), QStringList());

        // Once sent, it is seen to its end.
        holdUp("update");
        tasks::Task* sent = reviewDrain("simpl-compute-2");
        agreeAndStopAt(sent, "Waiting for Slurm…");
        asRoot("c", awaitHeld + ';' + open);
        QVERIFY(eventually([&] { return sent->state() == tasks::Task::State::Done; }));
        QCOMPARE(drains(), QStringList("done"));
        QCOMPARE(each(json({"nodes", "c", "state:drain"}), "name"), QStringList("simpl-compute-2"));
        must({"node", "resume", "c", "simpl-compute-2", "--yes"});
    }

    void leavingWaitsForNoLoginThatIsNotOnScreen()
    {
        const store::Access head = m_box.cluster("c").access;
        const store::Access byPassword{.host = head.host,
                                       .user = head.user,
                                       .port = head.port,
                                       .sshConfig = "none",
                                       .headKey = head.headKey};
        fleet::Fleet leaving(m_box.services());
        leaving.leaveUnattended();
        m_box.services().store.add({.name = "asks", .provider = "attached", .access = byPassword});
        QVERIFY(eventually([&] { return leaving.watch("asks") && leaving.watch("asks")->failure(); }));
        QVERIFY(!leaving.watch("asks")->prompt().question());
        // Where someone is there, the same login waits for them.
        QVERIFY(eventually(
            [&] { return m_fleet.value().summary("asks").value_or(fleet::Summary()).needsAnswer; }));
        m_box.services().store.remove("asks");
    }

    void aSlurmThatCannotRunIsAProblemAndNoPrivateData()
    {
        for (const auto& [damage, repair] :
             {std::pair{"chmod 600 /etc/slurm/slurm.conf", "chmod 644 /etc/slurm/slurm.conf"},
              {"chmod 700 /run/munge/munge.socket.2", "chmod 777 /run/munge/munge.socket.2"}}) {
            asRoot("c", damage);
            const Output health = cli({"health", "c", "--json"});
            const Output nodes = cli({"nodes", "c"});
            asRoot("c", repair);
            QCOMPARE(health.exitCode, 3);
            QVERIFY2(health.out.contains("Permission denied") && !health.out.contains("private-data"),
                     health.out);
            QVERIFY2(nodes.exitCode == 1 && !nodes.err.contains("as an operator"), nodes.err);
        }
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void requestsAreCountedByUserAndAskedOnlyWhileShown()
    {
        const auto consumers = [] { return json({"requests", "c", "user:simpl_user"})[0]; };
        must({"ssh", "c", "--", "scontrol ping"});
        const int before = consumers()["count"].toInt();
        must({"ssh", "c", "--", "scontrol ping; scontrol ping; scontrol ping"});
        QCOMPARE(consumers()["count"].toInt(), before + 3);
        QVERIFY(consumers()["seconds"].toDouble() > 0);
        QCOMPARE(consumers().toObject().keys(), QStringList({"count", "seconds", "user"}));

        const slurm::Query* shares = &slurm::queries::shares();
        const auto isAsked = [&] { return watch()->view()->snapshot->results.contains(shares); };
        QVERIFY(!isAsked());
        m_fleet.value().setShown("c", {shares});
        QVERIFY(eventually(isAsked));
        m_fleet.value().setShown("c");
        QVERIFY(eventually([&] { return !isAsked(); }));
    }

    void aRebootedNodeComesBack()
    {
        asRoot("c", "touch /run/before", "simpl-compute-1");
        must({"node", "reboot", "c", "simpl-compute-1", "--yes"});
        // A login that fails is no sign that it is back.
        const QStringList isNewBoot{"ssh", "c", "--node", "simpl-compute-1", "--", "test ! -e /run/before"};
        QVERIFY(eventually([&] { return cli(isNewBoot).ok(); }, 90));
        QVERIFY(eventually(
            [] { return node(0)["state"] == "IDLE" && node(0)["flags"].toArray().size() == 1; }, 60));
    }

    void aNewConsoleStartsFromTheNodesAsLastSeen()
    {
        asRoot("c", "pkill -STOP slurmctld");
        const auto goOn = qScopeGuard([] { asRoot("c", "pkill -CONT slurmctld"); });
        const fleet::Fleet reopened(m_box.services());
        QVERIFY(eventually([&] { return reopened.viewForTables("c") != nullptr; }));
        QCOMPARE(reopened.viewForTables("c")->snapshot->nodes.size(), 2);
        VERIFY_HAS(details::ageOf(reopened.watch("c").get()), "as seen");
        QVERIFY(!reopened.view("c") && !reopened.summary("c").value().isHealthy());
    }

    void jobsAndPartitionsTakeActions()
    {
        must({"partition", "down", "c", "main", "--yes"});
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("partition-not-up"));
        const QString id =
            must({"ssh", "c", "--", "sbatch --parsable --array=5-999%4 -J 'a|b\n\x1b[2J' --wrap 'sleep 99'"})
                .trimmed() +
            "_[5-999%4]";
        must({"job", "hold", "c", id, "--yes"});
        const QJsonValue job = json({"jobs", "c", "user:simpl_user"})[0];
        QCOMPARE(job["id"].toString(), id);
        QCOMPARE(job["name"], "a|b\n\x1b[2J");
        QCOMPARE(job["reason"], "JobHeldAdmin");
        must({"job", "release", "c", id, "--yes"});
        must({"partition", "up", "c", "main", "--yes"});
        QVERIFY(eventually([] { return !json({"jobs", "c", "state:running"}).toArray().isEmpty(); }, 60));
        must({"job", "requeue", "c", each(json({"jobs", "c", "state:running"}), "id").first(), "--yes"});
        must({"job", "cancel", "c", id.section('_', 0, 0), "--yes"});
        QVERIFY(eventually([] { return json({"jobs", "c"}).toArray().isEmpty(); }));
        must({"job", "cancel", "c", "99999", "--yes"}, 1);

        asRoot("c", "scontrol create reservation=r1 starttime=now+1hour duration=10 users=root "
                    "nodes=simpl-compute-1");
        QCOMPARE(each(json({"reservations", "c"}), "node_list"), QStringList("simpl-compute-1"));
        must({"set", "--cluster", "c", "actions", "off"});
        VERIFY_HAS(must({"node", "resume", "c", "simpl-compute-1", "--yes"}, 1), "turned off");
        must({"set", "--cluster", "c", "actions", "sudo"});
        must({"reservation", "delete", "c", "r1", "--yes"});
    }
};

SUITE(FaultsTest, "faults")

} // namespace hpcdeck

#include "faults_test.moc"
