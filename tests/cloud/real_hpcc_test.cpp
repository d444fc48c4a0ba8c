#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/entries.h"
#include "tests/support/suites.h"

#include <csignal>

namespace hpcdeck {

// The ready entry, with HPCC's own module and chart, on a real control plane.
class RealHpccTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "azure", "records"};
    QString m_values;

    QStringList create(const QStringList& inputs = {}) const
    {
        return createFrom("hpcc-aks", m_values, inputs);
    }
    QString check(const QStringList& inputs, int exitCode) const
    {
        QStringList words{"module", "check", "hpcc-aks", "--var-file", m_values};
        for (const QString& input : inputs) {
            words << "--var" << input;
        }
        return must(words, exitCode);
    }

private Q_SLOTS:
    void initTestCase()
    {
        useLocalSources();
        enterWorldOf(m_cloud, m_box);
        addAksAccounts(m_cloud, m_box);
        const QString subnet =
            "/subscriptions/s/resourceGroups/lab/providers/Microsoft.Network/virtualNetworks/v/subnets/aks";
        const QJsonObject storage{{"authorized_ip_ranges", QJsonObject()},
                                  {"delete_protection", false},
                                  {"replication_type", "ZRS"},
                                  {"subnet_ids", QJsonObject{{"aks", subnet}}}};
        const QJsonObject planes{
            {"blob_nfs", QJsonObject{{"data_plane_count", 1}, {"storage_account_settings", storage}}}};
        const QString chart =
            qEnvironmentVariable("HPCDECK_TEST_SOURCES") + "/hpcc-systems/HPCC-Platform/helm/hpcc";
        const QJsonObject values{
            {"location", "westeurope"},
            {"helm_chart_timeout", 90},
            {"resource_group_name", "lab"},
            {"cluster_name", "lab"},
            {"admin_services_storage_account_settings", storage},
            {"data_storage_config", QJsonObject{{"internal", planes}, {"external", QJsonValue::Null}}},
            {"hpcc_container", QJsonObject{{"custom_chart_version", chart}}}};
        m_values = m_box.write("c.tfvars.json", compactJson(values).toUtf8());
    }

    void noInputsOpenItToTheInternet_data()
    {
        QTest::addColumn<QStringList>("inputs");
        QTest::addColumn<bool>("isSafe");
        const QString domain = "internal_domain=example.org";
        const auto esp = [](const QString& more) {
            return QStringList("helm_chart_strings_overrides=" +
                               compactJson(QJsonArray{"esp: [{name: w, " + more + "}]"}));
        };
        QTest::newRow("private") << QStringList() << true;
        QTest::newRow("domain") << QStringList{domain} << false;
        QTest::newRow("all") << QStringList{domain, R"(hpcc_user_ip_cidr_list=["192.0.2.0/24", "0.0.0.0/0"])"}
                             << false;
        QTest::newRow("ranges") << QStringList{domain, R"(hpcc_user_ip_cidr_list=["192.0.2.0/24"])"} << true;
        QTest::newRow("login") << QStringList{domain, "authn_htpasswd_filename=users"} << true;
        QTest::newRow("override") << esp("service: {visibility: global}") << false;
        QTest::newRow("override with login") << esp("auth: ldap, service: {visibility: global}") << true;
        QTest::newRow("file that cannot be read")
            << QStringList(R"(helm_chart_files_overrides=["x.yaml"])") << false;
        QTest::newRow("override inside") << esp("service: {visibility: local}") << true;
    }

    void noInputsOpenItToTheInternet()
    {
        QFETCH(QStringList, inputs);
        QFETCH(bool, isSafe);
        QCOMPARE(check(inputs, isSafe ? 0 : 2).contains("the internet"), !isSafe);
    }

    void itsPrerequisitesAreNamed()
    {
        const QString said =
            must(create({"internal_domain=example.org", "authn_htpasswd_filename=users"}), 2);
        for (const char* need : {"cert-manager", "the ClusterIssuer zerossl",
                                 "nodes labelled workload=servpool", "the blob CSI driver"}) {
            VERIFY_HAS(said, QString("It needs ") + need);
        }
        QCOMPARE(m_cloud.resources(), QStringList());
        prepareAks(m_box);
    }

    void aKilledAndACancelledCreateAreRecovered()
    {
        killAtCall(create(), "PUT .*/storageAccounts/[^/]+$", m_cloud, m_box);
        m_cloud.set({{"crashing", "mydali"}});
        const auto hasPod = [this] { return !kubectl(m_box, {"get", "pods", "-A", "-o=name"}).isEmpty(); };
        interrupt({"recover", "c", "--yes"}, hasPod, SIGINT, m_cloud, m_box);
        m_cloud.set({{"crashing", ""}});
        must({"recover", "c", "--yes"});
        QCOMPARE(m_cloud.bill(), QStringList(3, "storage_account"));
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void byDefaultItIsPrivateAndRunsThor()
    {
        QCOMPARE(json({"show", "c"})["outputs"]["ecl_watch_url"], "https://10.224.0.9:443");
        const QJsonValue components = json({"components", "c"});
        QVERIFY2(!each(components, "name").filter("thor").isEmpty(), qPrintable(compactJson(components)));
        QCOMPARE(each(components, "address").filter("203.0.113"), QStringList());
        QCOMPARE(json({"health", "c"}), QJsonArray());
        for (const QJsonValue key : m_cloud.steer("keys")) {
            QVERIFY(!kubectl(m_box, {"get", "storageclasses", "-o=yaml"}).contains(key.toString()));
        }
    }

    void aChangeRunsRoxie()
    {
        const auto roxies = [] { return each(json({"components", "c"}), "name").filter("roxie-hpcc"); };
        QCOMPARE(roxies(), QStringList());
        must({"change", "c", "--var", "enable_roxie=true", "--yes"});
        QVERIFY(!roxies().isEmpty());
        QCOMPARE(json({"health", "c"}), QJsonArray());
    }

    void itsStorageKeyIsRenewed()
    {
        const auto inUse = [this] {
            const QStringList words{"get", "secret/hpcc-azurefiles-admin-services",
                                    "-o=jsonpath={.data.azurestorageaccountkey}"};
            return QString(QByteArray::fromBase64(kubectl(m_box, words).toUtf8()));
        };
        const QString before = inUse();
        must({"rotate", "c", "--yes"});
        QVERIFY(m_cloud.steer("keys").contains(inUse()) && !m_cloud.steer("keys").contains(before));
        QCOMPARE(json({"health", "c"}), QJsonArray());
    }

    void destroyLeavesNothing() { requireDestroyLeavesNothing(m_cloud); }
};

SUITE(RealHpccTest, "real_hpcc")

} // namespace hpcdeck

#include "real_hpcc_test.moc"
