#include "models/fleet/fleet.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/local/local_nodes.h"
#include "services/monitor/outbox.h"
#include "services/tofu/tofu.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QJsonDocument>

#include <csignal>

namespace hpcdeck {

class WatchTest : public QObject {
    Q_OBJECT

    static constexpr auto node = "simpl-compute-1";
    static constexpr auto second = "simpl-compute-2";

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    int m_refusals = 0;
    QJsonArray m_posted;
    StandIn m_webhook{[this](const QByteArray& request) {
        if (m_refusals-- > 0) {
            return StandIn::json("503 Busy", "{}");
        }
        m_posted << QJsonDocument::fromJson(request.mid(request.indexOf("\r\n\r\n"))).object();
        return StandIn::json("200 OK", "{}");
    }};
    QString m_log;

    // "began drained", for each alert since the last call.
    QStringList takePosted()
    {
        QStringList summaries;
        for (const QJsonValue alert : std::exchange(m_posted, {})) {
            summaries << alert["state"].toString() + ' ' + alert["kind"].toString();
        }
        return summaries;
    }
    // The webhook answers only while this thread's event loop runs.
    std::optional<int> lookOnce()
    {
        Server watch(hpcdeckCommand({"--verbose", "watch", "--once"}), m_box.path("watch.log"));
        waitUntil(
            "the watch has ended", [&] { return watch.exitCode().has_value(); }, 180);
        m_log += readText(m_box.path("watch.log"));
        return watch.exitCode();
    }
    QStringList alertsOfOneLook() { return lookOnce() == 0 ? takePosted() : QStringList(m_log); }
    static QStringList problems(int exitCode = 3) { return each(json({"health", "c"}, exitCode), "kind"); }
    void loseVaultDuringARenewal()
    {
        Server renewal(hpcdeckCommand({"rotate", "c", "--yes"}), m_box.path("renewal.log"));
        waitUntil(
            "it applies", [&] { return readText(m_box.path("renewal.log")).contains("] "); }, 120);
        m_vault.seal();
        waitUntil(
            "it has failed", [&] { return renewal.exitCode().has_value(); }, 120);
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=2", "--yes"});
        const QString url = m_webhook.address() + "/hooks/T0-very-secret-token";
        VERIFY_HAS(must({"set", "alert_url", url}, 2), "is a secret");
        Command set = hpcdeckCommand({"set", "alert_url"});
        set.input = url.toUtf8() + "\r\n";
        must(set);
        must({"set", "alert_command", "cat >>" + shellQuote(m_box.path("mailed"))});
        Server test(hpcdeckCommand({"alert", "test"}), m_box.path("test.log"));
        QVERIFY(eventually([&] { return test.exitCode() == 0; }));
        QCOMPARE(takePosted(), QStringList("began test"));
        QVERIFY(QFile::remove(m_box.path("mailed")));
        QCOMPARE(alertsOfOneLook(), QStringList());
        QVERIFY(!m_box.services().history.usage("c", QDateTime::currentDateTimeUtc().addDays(-1)).isEmpty());
    }

    void aFindingIsToldOnceWhenItBeginsAndOnceWhenItEnds()
    {
        must({"node", "drain", "c", node, "--reason", "<!channel> @all `x` [a](http://b)", "--yes"});
        QCOMPARE(lookOnce(), 0);
        const QJsonObject alert = m_posted.at(0).toObject();
        QCOMPARE(alert.keys(), QStringList({"cluster", "kind", "severity", "state", "text"}));
        VERIFY_HAS(alert["text"].toString(), "&lt;!channel&gt; @\u200ball");
        QCOMPARE(QJsonDocument::fromJson(readFile(m_box.path("mailed"))).object(), alert);
        QVERIFY(m_webhook.requests.last().startsWith("POST /hooks/T0-very-secret-token "));
        QCOMPARE(takePosted(), QStringList("began drained"));
        QCOMPARE(alertsOfOneLook(), QStringList());
        must({"node", "resume", "c", node, "--yes"});
        QCOMPARE(alertsOfOneLook(), QStringList("ended drained"));
    }

    void anAlertThatIsNotTakenIsKeptAndSentOnce()
    {
        must({"partition", "down", "c", "main", "--yes"});
        m_refusals = 4;
        QCOMPARE(lookOnce(), 1);
        VERIFY_HAS(m_log, "status 503");
        QVERIFY(problems().contains("webhook-failing"));
        QCOMPARE(alertsOfOneLook(), QStringList("began partition-not-up"));
        QCOMPARE(readText(m_box.path("mailed")).count("partition-not-up\","), 1);
        VERIFY_HAS(readText(m_box.path("mailed")), "Alerts do not reach the webhook");
        QCOMPARE(problems(), QStringList("partition-not-up"));
        must({"partition", "up", "c", "main", "--yes"});
        QCOMPARE(alertsOfOneLook(), QStringList("ended partition-not-up"));
    }

    void anAcknowledgedFindingIsNoProblemAndNoAlertUntilItSpreads()
    {
        must({"node", "down", "c", node, "--reason", "fans", "--yes"});
        must({"acknowledge", "c", "down", "--until", "2h", "--note", "new fans"});
        VERIFY_HAS(json({"health", "c"})[0]["acknowledged"].toString(), ": new fans");
        QCOMPARE(alertsOfOneLook(), QStringList());

        must({"node", "down", "c", second, "--reason", "fans", "--yes"});
        QCOMPARE(each(json({"health", "c"}, 3), "subject"), QStringList({second, node}));
        QCOMPARE(json({"list"})[0]["health"], "critical");
        QCOMPARE(alertsOfOneLook(), QStringList("began down"));

        VERIFY_HAS(must({"acknowledge", "c", "down", "--until", "2020-01-01"}, 2), "in the past");
        must({"acknowledge", "c", "down", "--clear"});
        QCOMPARE(alertsOfOneLook(), QStringList("began down"));
        must({"node", "resume", "c", "simpl-compute-[1-2]", "--yes"});
        QCOMPARE(alertsOfOneLook(), QStringList("ended down"));
    }

    void aNodeThatWasJustResumedIsNoOutage()
    {
        const QString slurmd =
            asRoot("c", "cat $(scontrol show config | awk '/^SlurmdPidFile/ { print $3 }')", second);
        asRoot("c", "kill -STOP " + slurmd, second);
        asRoot("c", QString("scontrol update NodeName=%1 State=DRAIN Reason=fan; scontrol update NodeName=%1 "
                            "State=RESUME")
                        .arg(second));
        Server watch(hpcdeckCommand({"--verbose", "watch", "--once"}), m_box.path("resumed.log"));
        const bool hasSeenIt =
            eventually([&] { return readText(m_box.path("resumed.log")).contains("silent nodes"); });
        asRoot("c", "kill -CONT " + slurmd, second);
        QVERIFY(hasSeenIt);
        QVERIFY(eventually([&] { return watch.exitCode() == 0; }, 60));
        QCOMPARE(takePosted(), QStringList());
    }

    void itGoesOnWhileAQuestionIsOpen()
    {
        Terminal change({"change", "c", "--var", "compute_node_count=1"});
        QVERIFY(change.shows("Go on?"));
        must({"node", "down", "c", node, "--reason", "smoke", "--yes"});
        QCOMPARE(alertsOfOneLook(), QStringList("began down"));
        {
            const fleet::Fleet console(m_box.services());
            const auto header = [&] { return console.summary("c").value_or(fleet::Summary()).health(); };
            QVERIFY(eventually([&] { return header().text == "busy, 1 problem"; }));
            QCOMPARE(header().tone, tables::Tone::Bad);
        }
        must({"node", "resume", "c", node, "--yes"});

        // The node that it takes away is no news.
        Server watch(hpcdeckCommand({"watch", "--interval", "2"}), m_box.path("shrinking.log"));
        change.type("y\n");
        QCOMPARE(change.exitCode(), 0);
        watch.signalAll(SIGTERM);
        QVERIFY(eventually([&] { return watch.exitCode() == 0; }));
        QCOMPARE(alertsOfOneLook(), QStringList());
    }

    void aRenewalThatLostVaultIsFinishedOnceVaultIsBack()
    {
        loseVaultDuringARenewal();
        QCOMPARE(json({"list"})[0]["health"], "critical");
        m_vault.unseal();
        QCOMPARE(alertsOfOneLook(), QStringList());
        QCOMPARE(statusName("c"), "ready");
        QVERIFY(m_box.vaultsPasswordLogsIn("c"));

        loseVaultDuringARenewal();
        fleet::Fleet console(m_box.services());
        const auto status = [&] { return console.summary("c").value_or(fleet::Summary()).status; };
        QVERIFY(eventually([&] { return status() == cluster::Status::Interrupted; }));
        m_vault.unseal();
        QVERIFY(eventually([&] { return status() == cluster::Status::Ready; }, 180));
        QVERIFY(m_box.vaultsPasswordLogsIn("c"));
    }

    void itGoesOnWhileItsOwnUpkeepIsSlow()
    {
        const QString hold = m_box.write("hold", {});
        const QString slowTofu = "#!/bin/sh\nwhile [ -e " + shellQuote(hold) +
                                 " ]; do sleep 0.1; done\nexec " + shellQuote(tofu::tofuProgram()) +
                                 " \"$@\"\n";
        QFile::setPermissions(m_box.write("slow/tofu", slowTofu.toUtf8()),
                              QFile::ReadOwner | QFile::ExeOwner);
        m_box.services().store.update("c", [](Cluster& cluster) {
            cluster.preferences.maxAgeDays = 30;
            cluster.renewed = cluster.renewed.addDays(-31);
        });
        Command once = hpcdeckCommand({"watch", "--once", "--interval", "2"});
        once.environment.insert("PATH", m_box.path("slow") + ':' + qEnvironmentVariable("PATH"));
        Server watch(once, m_box.path("slow.log"));
        QVERIFY(eventually([] { return statusName("c") == "busy"; }));

        asRoot("c", "scontrol update PartitionName=main State=INACTIVE");
        QStringList alerts;
        QVERIFY(eventually([&] { return (alerts << takePosted()).contains("began partition-not-up"); }, 60));
        QCOMPARE(statusName("c"), "busy");
        asRoot("c", "scontrol update PartitionName=main State=UP");
        QFile::remove(hold);
        QVERIFY(eventually([&] { return watch.exitCode() == 0; }, 120));
        QVERIFY(!m_box.cluster("c").isRenewalDue());
        QCOMPARE(lookOnce(), 0);
        takePosted();
    }

    void vaultsOwnOutageIsTold()
    {
        Server watch(hpcdeckCommand({"watch", "--interval", "2"}), m_box.path("running.log"));
        QVERIFY(eventually([] { return monitor::Outbox::isAlerting(); }));
        VERIFY_HAS(must({"watch", "--once"}, 1), "Another hpcdeck watch");
        // Its first alert shows that it has read the URL.
        asRoot("c", "chown root /var/lib/slurm/slurmctld; chmod 755 /var/lib/slurm/slurmctld");
        QVERIFY(eventually([&] { return !m_posted.isEmpty(); }, 60));
        QCOMPARE(takePosted(), QStringList("began accepts-no-job"));
        m_vault.seal();
        QVERIFY(eventually([&] { return !m_posted.isEmpty(); }, 60));
        m_vault.unseal();
        QVERIFY(eventually([&] { return m_posted.size() == 2; }, 60));
        QCOMPARE(takePosted(), QStringList({"began vault", "ended vault"}));
        watch.signalAll(SIGTERM);
        QVERIFY(eventually([&] { return watch.exitCode() == 0; }));
        m_log += readText(m_box.path("running.log"));
        asRoot("c", "chown slurm /var/lib/slurm/slurmctld");
        QCOMPARE(alertsOfOneLook(), QStringList("ended accepts-no-job"));
    }

    void whatEndsAClusterIsFoundOnTheHead()
    {
        asRoot("c", "mkdir /run/own; mount --bind /home/.hpc /run/own; "
                    "mount -t tmpfs -o size=2g,nr_inodes=150 tmpfs /home; cd /home; touch $(seq 100); "
                    "mkdir .hpc; mount --bind /run/own .hpc");
        QCOMPARE(problems(), QStringList("home-inodes"));
        asRoot("c", "mount -o remount,size=10m,nr_inodes=1m /home");
        QCOMPARE(problems(), QStringList("home-full"));
        asRoot("c", "umount -l /home; echo MaxJobCount=2 >>/etc/slurm/slurm.conf; setsid -w service "
                    "slurmctld restart");
        asConsumer("c", "sbatch -H --wrap true; timeout 2 sbatch -H --wrap true; true");
        QVERIFY(!cli({"ssh", "c", "--", "timeout 2 sbatch -H --wrap true"}).ok());
        QVERIFY(problems().contains("accepts-no-job"));
        asRoot("c", "scancel -u simpl_user; sed -i /^MaxJobCount/d /etc/slurm/slurm.conf; setsid -w service "
                    "slurmctld restart");
        QVERIFY(eventually([] { return cli({"health", "c"}).ok(); }, 60));
    }

    void aTokenThatIsAboutToEndIsAFinding()
    {
        const auto withToken = [&](const QJsonObject& options, int exitCode) {
            qputenv("VAULT_TOKEN", m_vault.tokenFor(documentedPolicy("Provisioning"), options).toUtf8());
            const auto back = qScopeGuard([&] { m_vault.useRootToken(); });
            return problems(exitCode);
        };
        QCOMPARE(withToken({{"ttl", "1h"}}, 0), QStringList());
        QCOMPARE(withToken({{"ttl", "48h"}, {"renewable", false}}, 0), QStringList());
        QCOMPARE(withToken({{"ttl", "1h"}, {"renewable", false}}, 3), QStringList("token-expiring"));
        QCOMPARE(withToken({{"ttl", "1h"}, {"explicit_max_ttl", "2h"}}, 3), QStringList("token-expiring"));
    }

    void itRenewsWhatIsDueButPausesNoJobAndBringsANodeUpToDate()
    {
        m_box.services().store.update("c", [](Cluster& cluster) {
            cluster.created = cluster.renewed = cluster.created.addDays(-31);
            cluster.preferences.maxAgeDays = cluster.preferences.adminKeyMaxAgeDays = 30;
            cluster.preferences.mungeMaxAgeDays = 30;
        });
        const QString old = m_box.password("c");
        crash(m_box.cluster("c"), QString("nodes/") + node);
        QStringList alerts = alertsOfOneLook();
        QVERIFY2(alerts.contains("began behind") && alerts.contains("began overdue-munge"),
                 qPrintable(alerts.join('\n')));
        QVERIFY(m_box.password("c") != old);
        QCOMPARE(m_box.cluster("c").keysRenewed.keys(), QStringList("admin_key"));

        Progress unheard;
        local::LocalNodes(m_box.cluster("c")).start(unheard);
        must({"set", "--cluster", "c", "unattended_munge", "on"});
        alerts = alertsOfOneLook();
        QVERIFY2(alerts.contains("ended behind") && alerts.contains("ended overdue-munge"),
                 qPrintable(alerts.join('\n')));
        QCOMPARE(asRoot("c", "hostname", node), node);
        QVERIFY(m_box.secret("c", m_box.cluster("c").adminRef, "retired_ssh_private_key_1").isEmpty());
    }

    void itWarnsOfTheExpiryDateAndThenStopsTheCluster()
    {
        must({"set", "--cluster", "c", "expires", "2d"});
        QVERIFY(alertsOfOneLook().contains("began expiring"));
        asConsumer("c", "sbatch --wrap 'sleep 999'");
        QVERIFY(eventually([] { return each(json({"jobs", "c"}), "state").contains("RUNNING"); }, 60));
        m_box.services().store.update("c", [](Cluster& cluster) {
            cluster.preferences.expires = QDateTime::currentDateTimeUtc().addSecs(-60).toString(Qt::ISODate);
        });
        QCOMPARE(alertsOfOneLook().filter("began"), QStringList("began expiry-waiting"));
        QCOMPARE(statusName("c"), "ready");
        m_box.services().store.update(
            "c", [](Cluster& cluster) { cluster.preferences.expires = "2020-01-01T00:00:00Z"; });
        QVERIFY(alertsOfOneLook().contains("began expired"));
        QCOMPARE(statusName("c"), "stopped");
        must({"start", "c", "--yes"});
        QCOMPARE(lookOnce(), 0);
        QCOMPARE(statusName("c"), "ready");
    }

    void theUrlIsInNoOutputAndNoFile()
    {
        VERIFY_HAS(m_log, "hpcdeck.vault");
        QVERIFY(!(m_log + must(QStringList("set")) + must(QStringList("log"))).contains("very-secret"));
        must(Command{"grep", {"-rq", "--exclude-dir=nodes", "very-secret", m_box.path("home")}}, 1);
    }
};

SUITE(WatchTest, "watch")

} // namespace hpcdeck

#include "watch_test.moc"
