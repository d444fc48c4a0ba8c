#include "services/core/files.h"
#include "services/deploy/operation.h"
#include "services/local/local_nodes.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>

#include <csignal>

namespace hpcdeck {

class RenewalTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    QString m_token;
    QString m_untouched;

    void takeNewToken()
    {
        m_token = m_vault.tokenFor(documentedPolicy("Provisioning"));
        qputenv("VAULT_TOKEN", m_token.toUtf8());
    }

    // The running job and the boot of each node, as the admin key sees them.
    static QString jobAndInstances()
    {
        return asRoot("c", "squeue -h -o '%i %T %S'; scontrol show node | grep -o 'SlurmdStartTime=.*'; cat "
                           "/var/lib/cloud/data/instance-id");
    }
    static QStringList checked(const QStringList& flags = {}, int exitCode = 3)
    {
        QStringList kinds = each(json(QStringList{"vault", "check"} + flags, exitCode), "kind");
        // The policy opens none of the three clouds' folders, and the check says so.
        return kinds.removeAll("denied") == 3 ? kinds : QStringList("the closed folders were not noted");
    }

    static void crashPort(const Cluster& cluster)
    {
        QCOMPARE(kill(readText(cluster.deployment.nodesFolder + "/forward/pid").toInt(), SIGKILL), 0);
    }

private Q_SLOTS:
    void initTestCase()
    {
        takeNewToken();
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=1", "--yes"});
        must({"ssh", "c", "--", "sbatch --no-requeue --wrap 'sleep 9999'"});
        QVERIFY(eventually([] { return jobAndInstances().contains("RUNNING"); }));
        m_untouched = jobAndInstances();
        QCOMPARE(checked({"--logins"}, 0), QStringList());
    }

    // CI takes each fault at one moment, and `./run test long` at all.
    void aFaultNeverLocksAnyoneOut_data()
    {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<QString>("moment");
        const QStringList moments{"Planning", "User's password: done", "set over SSH: done", "Proving"};
        const QList<std::pair<QString, int>> faults{{"hpcdeck killed", 2},   {"tofu killed", 1},
                                                    {"head unreachable", 3}, {"Vault sealed", 2},
                                                    {"token expired", 1},    {"second renewal", 0}};
        for (const auto& [fault, chosen] : faults) {
            for (const QString& moment : moments) {
                const bool isWanted =
                    moment == moments[chosen] || qEnvironmentVariableIsSet("HPCDECK_EVERY_FAULT");
                const bool hasNoTofuToKill = fault == "tofu killed" && moment == "Proving";
                if (isWanted && !hasNoTofuToKill) {
                    QTest::addRow("%s at %s", qPrintable(fault), qPrintable(moment)) << fault << moment;
                }
            }
        }
    }

    void aFaultNeverLocksAnyoneOut()
    {
        const QFETCH(QString, fault);
        const QFETCH(QString, moment);
        const QString before = m_box.password("c");
        const QString log = m_box.path("rotate.log");
        const QString pidFile =
            deploy::runFolderOf("c") + (moment == "Planning" ? "/plan.pid" : "/apply.pid");
        QFile::remove(pidFile);
        Server renewal(hpcdeckCommand({"rotate", "c", "--yes"}), log);
        for (const QDeadlineTimer deadline(60'000);
             !readText(log).contains(moment) || QFileInfo(pidFile).size() == 0; QThread::msleep(2)) {
            QVERIFY2(!deadline.hasExpired(), readFile(log));
        }

        if (fault == "hpcdeck killed") {
            renewal.signalAll(SIGKILL);
        } else if (fault == "tofu killed") {
            kill(readText(pidFile).toInt(), SIGKILL);
        } else if (fault == "head unreachable") {
            crashPort(m_box.cluster("c"));
        } else if (fault == "Vault sealed") {
            m_vault.seal();
        } else if (fault == "token expired") {
            m_vault.call("POST", "auth/token/revoke", {{"token", m_token}});
        } else {
            // Held still, so that it cannot end before the second asks.
            renewal.signalAll(SIGSTOP);
            const Output second = cli({"rotate", "c", "--yes"});
            renewal.signalAll(SIGCONT);
            VERIFY_HAS(second.err, "is busy. Its rotate");
        }
        QVERIFY(eventually([&] { return renewal.exitCode() && statusName("c") != "busy"; }, 120));

        m_vault.unseal();
        takeNewToken();
        Progress unheard;
        local::LocalNodes(m_box.cluster("c")).start(unheard);
        QCOMPARE(jobAndInstances(), m_untouched);
        if (renewal.exitCode() == 0) {
            QCOMPARE(statusName("c"), "ready");
            QVERIFY(m_box.password("c") != before);
        } else if (statusName("c") == "interrupted") {
            const bool vaultFailed = fault == "Vault sealed" || fault == "token expired";
            if (vaultFailed && !m_box.vaultsPasswordLogsIn("c")) {
                VERIFY_HAS(readText(log), "simpl_user is locked out");
            }
            must({"recover", "c", "--yes"});
        }
        QCOMPARE(statusName("c"), "ready");
        QVERIFY2(m_box.openSsh("c", m_box.password("c"), "true").ok(), readFile(log));
    }

    void aFullDiskIsFoundFirstOrRecoveredFrom()
    {
        // A small file system of our own stands where the deployment's folder is, and fills up at the moment
        // given.
        const QString script = R"sh(
        cp -a "$1" "$1.copy" && mount -t tmpfs -o size=40m tmpfs "$1" && cp -a "$1.copy/." "$1"
        [ "$2" != before ] || cat /dev/zero >"$1/filler" 2>/dev/null
        { "$0" rotate c --yes 2>&1; echo "exit $?"; } | while read -r line; do
            echo "$line"
            case $line in *"$2"*) cat /dev/zero >"$1/filler" 2>/dev/null ;; esac
        done
        rm -f "$1/filler"; rm -rf "$1.copy"; cp -a "$1" "$1.copy")sh";
        const QString folder = m_box.cluster("c").deployment.folder;
        for (const char* moment : {"before", "Planning", "Applying", "set over SSH: done"}) {
            const QString said = must(Command{"unshare",
                                              {"--user", "--map-root-user", "--mount", "sh", "-c", script,
                                               hpcdeckCommand({}).program, folder, moment}});
            QVERIFY(QDir(folder).removeRecursively() && QDir().rename(folder + ".copy", folder));
            QVERIFY2(qstrcmp(moment, "before") != 0 || !said.contains("Applying"), qPrintable(said));
            if (statusName("c") == "interrupted") {
                VERIFY_HAS(said, "exit 1");
                VERIFY_HAS(said, "The disk that holds " + folder + " is full");
                must({"recover", "c", "--yes"});
            }
            QVERIFY2(m_box.vaultsPasswordLogsIn("c"), qPrintable(said));
            must({"change", "c", "--plan-only"});
            QCOMPARE(jobAndInstances(), m_untouched);
        }
    }

    void theCheckFindsWhatARenewalMends()
    {
        const Cluster cluster = m_box.cluster("c");
        const auto api = [](const QString& reference, const char* part) {
            return QString(reference).insert(7, part);
        };
        asRoot("c", "echo simpl_user:by-hand | chpasswd");
        QCOMPARE(checked({"--logins"}), QStringList("login"));
        m_vault.call("POST", api(cluster.credentialsRef, "metadata/"),
                     {{"custom_metadata", QJsonObject{{"host", "127.0.0.1"}, {"port", "1"}}}});
        m_vault.call("POST", api(cluster.credentialsRef, "data/"),
                     {{"data", QJsonObject{{"username", "simpl_user"}}}});
        m_vault.call("DELETE", api(cluster.adminRef, "metadata/"));
        m_vault.call("POST", "secret/data/local/a/b/c", {{"data", QJsonObject{{"k", "v"}}}});
        QCOMPARE(checked(), QStringList({"missing-keys", "dangling", "mismatch", "orphan"}));
        m_vault.call("DELETE", "secret/metadata/local/a/b/c");
        must({"rotate", "c", "--yes"});
        m_vault.call("DELETE", api(cluster.credentialsRef, "data/"));
        QCOMPARE(checked(), QStringList("dangling"));
        must({"rotate", "c", "--yes"});
        QCOMPARE(checked({"--logins"}, 0), QStringList());
    }

    void revokingEndsLoginsAndKeysButNoJob()
    {
        must({"ssh", "c", "--", "mkdir -p .ssh; echo key >.ssh/authorized_keys; chmod 500 .ssh"});
        Server login(hpcdeckCommand({"ssh", "c", "--", "echo in; sleep 999"}), m_box.path("login.log"));
        QVERIFY(eventually([&] { return readText(m_box.path("login.log")).contains("in"); }));
        must({"rotate", "c", "--revoke", "--yes"});
        QVERIFY(eventually([&] { return login.exitCode().has_value(); }));
        asRoot("c", "test ! -e /home/simpl_user/.ssh/authorized_keys");
        QCOMPARE(jobAndInstances(), m_untouched);
    }

    void theHandoversPolicyOpensTheConsumersEntryAlone()
    {
        const QJsonValue handover = json({"handover", "c"});
        qputenv("VAULT_TOKEN", m_vault.tokenFor(handover["policy"].toString()).toUtf8());
        vault::Vault consumers(m_vault.settings());
        QVERIFY(consumers.read(handover["reference"].toString()).has_value());
        QCOMPARE(errorOf([&] { consumers.read(m_box.cluster("c").adminRef); }).kind(), Error::Kind::Refused);

        const Secret wrapped = consumers.wrap(handover["reference"].toString(), std::chrono::minutes(1));
        const auto unwrap = [&] {
            return vault::sendToVault(m_vault.settings(), wrapped, {{"POST", "sys/wrapping/unwrap"}}).first();
        };
        takeNewToken();
        QCOMPARE(unwrap().data()["data"].toObject()["password"].toString(), m_box.password("c"));
        QVERIFY(!unwrap().ok());
    }

    void oneFailureStopsNoOtherAndDriftIsAWarning()
    {
        for (const QString name : {"broken", "fresh"}) {
            must({"create", name, "--provider", "local", "--var", "accounting=false", "--var",
                  "compute_node_count=0", "--yes"});
        }
        for (const QString name : {"broken", "c", "fresh"}) {
            must({"set", "--cluster", name, "max_age_days", "30"});
            m_box.services().store.update(name, [&](Cluster& cluster) {
                cluster.renewed = cluster.renewed.addDays(name == "fresh" ? -29 : -31);
            });
        }
        QCOMPARE(checked(), QStringList({"overdue", "overdue"}));
        crash(m_box.cluster("broken"), "network");
        crash(m_box.cluster("c"), "nodes/simpl-compute-1");

        const Output output = cli({"rotate", "--due", "--yes"});
        QCOMPARE(output.exitCode, 1);
        VERIFY_HAS(output.out, "`hpcdeck recover broken` starts it again");
        VERIFY_HAS(output.out, "c\trenewed to version");
        VERIFY_HAS(output.err, "simpl-compute-1 is gone");
        QVERIFY(!output.out.contains("fresh") && !m_box.cluster("c").isRenewalDue());

        const QString reference = m_box.cluster("c").credentialsRef;
        must({"destroy", "c", "--yes"});
        VERIFY_HAS(errorOf([&] { m_vault.call("GET", QString(reference).insert(7, "metadata/")); }).text(),
                   "404");
    }
};

SUITE(RenewalTest, "renewal")

} // namespace hpcdeck

#include "renewal_test.moc"
