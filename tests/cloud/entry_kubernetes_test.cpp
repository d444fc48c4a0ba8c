#include "models/fleet/fleet.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/credentials/entry_secrets.h"
#include "tests/support/entries.h"
#include "tests/support/suites.h"
#include <QJsonDocument>

#include <csignal>

namespace hpcdeck {

// A small entry and chart of our own, with the real providers, on a real control plane.
class EntryKubernetesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "azure", "records"};
    QString m_values = m_box.write("c.tfvars", R"(cluster_name = "lab"
ranges   = ["192.0.2.0/24"]
registry = { username = "ops", password = "first-registry-password" })");

    QStringList create(const QStringList& inputs = {}) const
    {
        return createFrom(fixture("platform"), m_values, inputs);
    }
    QString inNamespace(const QStringList& arguments) const
    {
        return kubectl(m_box, QStringList("-n=platform") + arguments);
    }
    QString secret(const QString& key) const
    {
        return QByteArray::fromBase64(
            inNamespace({"get", "secret/logins", "-o=jsonpath={.data." + key + '}'}).toUtf8());
    }
    static QStringList kinds()
    {
        return each(QJsonDocument::fromJson(cli({"health", "c", "--json"}).out).array(), "kind");
    }
    bool hasPod() const { return !kubectl(m_box, {"get", "pods", "-A", "-o=name"}).isEmpty(); }

private Q_SLOTS:
    void initTestCase()
    {
        enterWorldOf(m_cloud, m_box);
        addAksAccounts(m_cloud, m_box);
    }

    void whatIsMissingIsNamedBeforeAnythingIsMade()
    {
        VERIFY_HAS(must(create({"ranges=[]"}), 2), "Say who may reach it");
        const QString said = must(create({"cluster_name=other"}), 2);
        VERIFY_HAS(said, "The subscription Research has no resourceGroups/lab");
        VERIFY_HAS(said, "It needs cert-manager");
        VERIFY_HAS(said, "workload=servpool");
        prepareAks(m_box);

        m_cloud.addAccount("prod", {"ARM_SUBSCRIPTION_ID=0"});
        VERIFY_HAS(must(create(), 2), "Azure has no subscription 0");
        m_cloud.addAccount("prod", {"ARM_CLIENT_SECRET=wrong"});
        VERIFY_HAS(must({"account", "check", "prod", "--provider", "azure"}, 3),
                   "Azure does not accept the account's login");
        m_cloud.addAccount("prod");

        const auto useKubeconfigWith = [this](const char* right, const char* wrong) {
            const QString file =
                m_box.write("wrong", readFile(m_box.path("internet/kubeconfig")).replace(right, wrong));
            must({"account", "add", "prod", "--provider", "kubernetes", "--from", file});
        };
        useKubeconfigWith("the-admins-token", "expired");
        VERIFY_HAS(must(create(), 1), "Kubernetes does not accept the account's login");
        useKubeconfigWith("lab.hcp.westeurope.azmk8s.io", "198.51.100.1");
        VERIFY_HAS(must(create(), 2), "The kubeconfig leads to 198.51.100.1, and lab is at lab.hcp");
        addAksAccounts(m_cloud, m_box);
        QCOMPARE(m_cloud.resources(), QStringList());
    }

    void aKilledAndACancelledCreateAreRecovered()
    {
        killAtCall(create({"pool=none"}), "PUT .*/platformdata$", m_cloud, m_box);
        QCOMPARE(statusName("c"), "interrupted");
        // No node is in that pool, so Helm waits.
        interrupt(
            {"recover", "c", "--yes"}, [this] { return hasPod(); }, SIGKILL, m_cloud, m_box);
        VERIFY_HAS(must({"health", "c"}, 3), "The release is stuck");
        VERIFY_HAS(json({"components", "c", "web"})[0]["message"].toString(),
                   "didn't match Pod's node affinity");

        const auto isUpgrading = [this] {
            return inNamespace({"get", "secrets", "-l=status=pending-upgrade", "-o=name"}).contains(".v2");
        };
        // Helm's provider takes no notice of a cancel, and waits until its time is up.
        interrupt({"change", "c", "--var", "pool=other", "--var", "timeout=10", "--yes"}, isUpgrading, SIGINT,
                  m_cloud, m_box);
        must({"change", "c", "--unset", "pool", "--unset", "timeout", "--yes"});
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(m_cloud.resources(), QStringList({"namespace platform", "storage_account platformdata"}));
    }

    void itsComponentsAreListed()
    {
        QVERIFY(eventually(
            [] {
                return each(json({"components", "c"}), "state") == QStringList(2, "ready");
            },
            60));
        const QJsonValue web = json({"components", "c"})[1];
        QCOMPARE(compactJson(web),
                 R"({"address":"203.0.113.9:443","kind":"Deployment","message":null,"name":"web",)"
                 R"("ready":2,"restarts":0,"state":"ready","wanted":2})");
        QCOMPARE(kinds(), QStringList());
        VERIFY_HAS(must({"nodes", "c"}, 2), "hpcdeck components c");
        VERIFY_HAS(must({"component", "log", "c", "wep"}, 2), "Did you mean web?");
    }

    void aCrashIsAFindingInTheConsolesAndAnAlert()
    {
        fleet::Fleet fleet(m_box.services());
        const auto health = [&] {
            return fleet.reload(), fleet.summary("c").value_or(fleet::Summary()).health().text;
        };
        QVERIFY(eventually([&] { return health() == "healthy"; }, 60));
        m_cloud.set({{"crashing", "store"}});
        QVERIFY(eventually([&] { return health() == "1 problem"; }, 60));
        VERIFY_HAS(fleet.summary("c").value_or(fleet::Summary()).findings.first().evidence,
                   "ran out of memory");
        must({"set", "alert_command", "cat >>" + shellQuote(m_box.path("alerts"))});
        must({"watch", "--once"});
        VERIFY_HAS(readText(m_box.path("alerts")), "A pod keeps crashing");
        const QString log = must({"component", "log", "c", "store"});
        VERIFY_HAS(log, "before it last ended\ncannot open");
        QVERIFY(!log.contains('\x1b'));
        m_cloud.set({{"crashing", ""}});
        QVERIFY(eventually([] { return kinds().isEmpty(); }, 60));
    }

    void anOpenServiceAnUnboundVolumeAndAnOldCertificateAreFindings()
    {
        const QString end = QDateTime::currentDateTimeUtc().addDays(3).toString(Qt::ISODate);
        const auto patch = [this](const QString& object, const QString& change) {
            inNamespace({"patch", object, "--type=merge", "-p", change});
        };
        patch("service/web", R"({"spec": {"loadBalancerSourceRanges": ["0.0.0.0/1", "128.0.0.0/1"]}})");
        patch("certificate/web",
              R"({"status": {"renewalTime": "2020-01-01T00:00:00Z", "notAfter": ")" + end + "\"}}");
        inNamespace({"create", "-f", m_box.write("claim.yaml", R"(apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {volumeName: lost, accessModes: [ReadWriteMany], resources: {requests: {storage: 1G}}})")});
        QCOMPARE(kinds(), QStringList({"exposed", "volume-unbound", "certificate-expiring"}));
        QCOMPARE(json({"health", "c"}, 3)[0]["severity"], "critical");

        patch("service/web", R"({"spec": {"loadBalancerSourceRanges": ["192.0.2.0/24"]}})");
        patch("certificate/web", R"({"status": null})");
        inNamespace({"delete", "pvc/data"});
        QCOMPARE(kinds(), QStringList());
    }

    void itStopsOnlyOnceItsJobsHaveEndedAndStartsAgain()
    {
        inNamespace({"create", "job", "thor-1", "--image=platform"});
        inNamespace({"wait", "--for=jsonpath={.status.active}=1", "job/thor-1"});
        must({"set", "busy_timeout", "1"});
        VERIFY_HAS(must({"stop", "c", "--yes"}, 1), "these jobs still run: thor-1");
        QCOMPARE(statusName("c"), "ready");

        must({"stop", "c", "--busy-nodes", "kill", "--yes"});
        QCOMPARE(each(json({"components", "c", "kind:Deployment"}), "state"), QStringList(2, "off"));
        QCOMPARE(statusName("c"), "stopped");
        VERIFY_HAS(must({"change", "c", "--var", "replicas=3", "--yes"}, 1), "c is stopped");
        must({"start", "c", "--yes"});
        QCOMPARE(each(json({"components", "c"}), "ready"), QStringList({"1", "2"}));
    }

    void itsSecretsAreRenewedAndNeverShown()
    {
        const QString before = secret("storage");
        VERIFY_HAS(must({"rotate", "c", "--yes"}, 2), "registry-login, storage-key");
        m_cloud.fail({{"call", "regenerateKey"}, {"status", 400}, {"done", true}});
        QString said = must({"rotate", "c", "--what", "storage-key", "--yes"}, 1);
        QCOMPARE(statusName("c"), "interrupted");
        said += must({"recover", "c", "--yes"});
        const QString after = secret("storage");
        QVERIFY(m_cloud.steer("keys").contains(after) && !m_cloud.steer("keys").contains(before));
        QCOMPARE(each(json({"components", "c"}), "ready"), QStringList({"1", "2"}));

        Answers answers({"second-registry-password"});
        credentials::renewSecrets("c", {"registry-login"}, m_box.services(), answers);
        QCOMPARE(secret("registry"), "second-registry-password");
        // The user name and the new password.
        QCOMPARE(json({"vault", "ls", "-r", "secret/hpcdeck/inputs"}).toArray().size(), 2);
        for (const QString& hidden :
             {before, after, QString("registry-password"), QString("the-admins-token")}) {
            QVERIFY(!said.contains(hidden));
            QCOMPARE(filesWith(hidden.toUtf8(), m_box), QStringList());
        }
    }

    void destroyLeavesNothing() { requireDestroyLeavesNothing(m_cloud); }
};

SUITE(EntryKubernetesTest, "entry_kubernetes")

} // namespace hpcdeck

#include "entry_kubernetes_test.moc"
