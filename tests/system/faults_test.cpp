#include "models/live/fleet.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QSignalSpy>

namespace hpcdeck {

class FaultsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<Fleet> m_fleet;

    std::shared_ptr<Watch> watch() { return m_fleet.value().watch("c"); }

    // Of the findings that the window would show.
    QStringList kinds()
    {
        QStringList found;
        const Summary summary = m_fleet.value().summary("c").value();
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
        must({"create", "c", "--provider", "local", "--yes"});
        m_fleet.emplace(m_box.services()).setShown("c");
        QVERIFY(eventually([&] { return watch() && watch()->view(); }));
        QCOMPARE(json({"health", "c", "--check-nodes"}).toArray().size(), 0);
    }

    void aDeadSlurmdAndABrokenMungeAreFoundAndClearOnRepair()
    {
        const QSignalSpy notices(&m_fleet.value(), &Fleet::notice);
        asRoot("c", "pkill -KILL slurmd", "simpl-compute-1");
        asRoot("c", "cp -p /etc/munge/munge.key /root/key; head -c 128 /dev/urandom >/etc/munge/munge.key; service munge restart",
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
        eventually([&] { return noticed() >= 2; });
        QCOMPARE(noticed(), 2);

        asRoot("c", "service slurmd start", "simpl-compute-1");
        asRoot("c", "cp -p /root/key /etc/munge/munge.key; service munge restart; service slurmd restart", "simpl-compute-2");
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
        QVERIFY(!m_box.services().history.changes("c", "simpl-compute-1").isEmpty());
    }

    void aStoppedControllerLeavesTheLastViewMarkedStale()
    {
        asRoot("c", "pkill slurmctld; while pgrep slurmctld; do sleep 0.1; done");
        QVERIFY2(showsOnly({"controller slurmctld"}), qPrintable(kinds().join("; ")));
        QCOMPARE(watch()->view()->snapshot->nodes.size(), 2);
        asRoot("c", "service slurmctld start");
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void aHungControllerIsAskedOneRequestAtATime()
    {
        must({"set", "--cluster", "c", "timeout", "2"});
        asRoot("c", "pkill -STOP slurmctld");
        QVERIFY(eventually([&] { return watch()->failure() && watch()->failure().value().summary().contains("does not answer"); }, 60));
        QVERIFY(asRoot("c", "sleep 4; pgrep -xc scontrol || true").toInt() <= 1);
        asRoot("c", "pkill -CONT slurmctld");
        must({"set", "--cluster", "c", "timeout", ""});
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void aCutConnectionComesBackByItself()
    {
        asRoot("c", "setsid -f sh -c 'sleep 0.5; pkill -x sshd; sleep 5; service ssh start' >/dev/null 2>&1");
        QVERIFY2(showsOnly({"unreachable c"}), qPrintable(kinds().join("; ")));
        QVERIFY(watch()->view());
        QVERIFY2(showsOnly({}), qPrintable(kinds().join("; ")));
    }

    void garbledOrOversizedOutputNeverReplacesAGoodView()
    {
        for (const auto& [fake, cause] :
             {std::pair{"/usr/bin/scontrol \"$@\" | head -c 700", "cannot be read"}, {"yes | head -c 200000000", "too large"}}) {
            asRoot("c", QString("printf '%s\\n' '#!/bin/sh' '%1' >/tmp/fake; install /tmp/fake /usr/local/bin/scontrol").arg(fake));
            watch()->refreshNow();
            QVERIFY(
                eventually([&, cause = cause] { return watch()->failure() && watch()->failure().value().summary().contains(cause); }, 60));
            QCOMPARE(watch()->view()->snapshot->nodes.size(), 2);
        }
        asRoot("c", "rm /usr/local/bin/scontrol");
        QVERIFY(showsOnly({}));
    }

    void aReasonArrivesAsTyped()
    {
        for (const QString reason : {"it's \"bad\" $(touch /tmp/x) `id` \\ !", "\"quoted\"", "two\nState=IDLE"}) {
            must({"node", "drain", "c", "simpl-compute-[1-2]", "--reason", reason, "--yes"});
            QCOMPARE(node(1)["reason"].toString(), reason);
            QVERIFY(node(1)["flags"].toArray().contains("DRAIN"));
        }
        must({"node", "resume", "c", "simpl-compute-[1-2]", "--yes"});
        VERIFY_HAS(each(json({"log", "c"}), "detail").first(), "sudo -n scontrol update");
        VERIFY_HAS(must({"node", "resume", "c", "nosuch", "--yes"}, 1), "Invalid node name");
    }

    void aRebootedNodeComesBack()
    {
        asRoot("c", "touch /run/before", "simpl-compute-1");
        must({"node", "reboot", "c", "simpl-compute-1", "--yes"});
        QVERIFY(eventually([] { return !cli({"ssh", "c", "--node", "simpl-compute-1", "--", "test -e /run/before"}).ok(); }, 60));
        QVERIFY(eventually([] { return node(0)["state"] == "IDLE" && node(0)["flags"].toArray().size() == 1; }, 60));
    }

    void jobsAndPartitionsTakeActions()
    {
        must({"partition", "down", "c", "main", "--yes"});
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("partition-not-up"));
        const QString id =
            must({"ssh", "c", "--", "sbatch --parsable --array=5-999%4 -J 'a|b\n\x1b[2J' --wrap 'sleep 99'"}).trimmed() + "_[5-999%4]";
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

        asRoot("c", "scontrol create reservation=r1 starttime=now+1hour duration=10 users=root nodes=simpl-compute-1");
        QCOMPARE(each(json({"reservations", "c"}), "node_list"), QStringList("simpl-compute-1"));
        must({"set", "--cluster", "c", "actions", "off"});
        VERIFY_HAS(must({"node", "resume", "c", "simpl-compute-1", "--yes"}, 1), "turned off");
    }
};

SUITE(FaultsTest, "faults")

} // namespace hpcdeck

#include "faults_test.moc"
