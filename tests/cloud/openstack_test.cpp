#include "services/core/files.h"
#include "tests/support/cloud_stand_in.h"
#include "tests/support/elastic.h"
#include "tests/support/forms.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// What is OpenStack's own, against the real one.
class OpenStackTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "openstack", "light"};

    static QString check(const QString& account, int exitCode)
    {
        return must({"account", "check", account}, exitCode).simplified();
    }

    QJsonValue call(const char* method, const char* service, const QString& path, const QJsonValue& body = {},
                    const char* user = "admin") const
    {
        return m_cloud.steer(
            "call",
            QJsonObject{
                {"user", user}, {"method", method}, {"service", service}, {"path", path}, {"body", body}})[0];
    }

    // With no subnet, and so with no address.
    QString addExternalNetwork(const QString& name) const
    {
        const QJsonObject network{{"name", name}, {"router:external", true}};
        return call("POST", "network", "/v2.0/networks", QJsonObject{{"network", network}})["network"]["id"]
            .toString();
    }

    void requireRefused(const QStringList& inputs, const QString& said) const
    {
        VERIFY_HAS(must(m_cloud.create(inputs), 2).simplified(), said);
        QCOMPARE(m_cloud.bill(), QStringList());
    }

    // From a clouds.yaml, as the dashboard gives it. Returns the credential's path.
    QString useApplicationCredential(bool isUnrestricted) const
    {
        const QString folder = "/v3/users/USER/application_credentials";
        const QJsonObject wanted{{"name", "mine"}, {"unrestricted", isUnrestricted}};
        const QJsonValue made =
            call("POST", "identity", folder, QJsonObject{{"application_credential", wanted}},
                 "lab")["application_credential"];
        const QString text = R"(clouds:
  openstack:
    auth:
      auth_url: https://198.51.100.1:5000
      application_credential_id: "%1"
      application_credential_secret: "%2"
    region_name: "RegionOne"
    cacert: internet/ca.pem
    auth_type: "v3applicationcredential"
)";
        const QString file =
            m_box.write("clouds.yaml", text.arg(made["id"].toString(), made["secret"].toString()).toUtf8());
        must({"account", "add", "prod", "--provider", "openstack", "--from", file});
        return folder + '/' + made["id"].toString();
    }

private Q_SLOTS:
    void initTestCase() { m_cloud.addAccount("prod"); }

    void aWrongLoginAnUnknownCaAndAMissingRoleAreNamed()
    {
        VERIFY_HAS(check("prod", 0), "accepted for the project lab");
        m_cloud.addAccount("a", {"OS_PASSWORD=wrong"});
        VERIFY_HAS(check("a", 3), "OpenStack refuses the account's login");
        m_cloud.addAccount("b", {"OS_CACERT="});
        VERIFY_HAS(check("b", 3), "OS_CACERT=FILE");
        m_cloud.addAccount("g", {"OS_USERNAME=guest", "OS_PASSWORD=guest", "OS_PROJECT_NAME=guest"});
        VERIFY_HAS(check("g", 3), "The account has read-only access");
    }

    void theListsArePagedToTheirEndThroughThrottling()
    {
        QCOMPARE(each(json({"cloud", "regions", "prod"}), "name"), QStringList("RegionOne"));
        m_cloud.fail({{"call", "flavors"}, {"status", 429}, {"times", 2}});
        const QJsonValue flavors = json({"cloud", "flavors", "prod", "--region", "RegionOne"});
        QCOMPARE(each(flavors, "name"),
                 QStringList({"g1.large", "m1.small", "m1.medium", "m1.large", "v1.small"}));
        QCOMPARE(each(flavors, "gpus"), QStringList({"2", "0", "0", "0", "0"}));
        // Nova's usual quota is 10 instances, 20 vCPUs and 50 GiB.
        QCOMPARE(each(flavors, "available"), QStringList({"3", "10", "6", "5", "10"}));
        QCOMPARE(QJsonValue(json({"cloud", "images", "prod", "--region", "RegionOne"})).toArray().size(), 4);
    }

    void theWizardProposesWhatDependsOnTheSite()
    {
        FormDriver driver(m_box.services());
        driver.form.startNew("openstack");
        driver.settle();
        driver.form.setAccount("prod");
        driver.type("region", "RegionOne");
        QVERIFY(eventually([&] { return driver.row("head_flavor").text == "m1.medium"; }, 60));
        driver.openAll();
        QCOMPARE(driver.row("external_network").choices, QStringList("public"));
        QCOMPARE(driver.row("external_network").text, "public");
        QCOMPARE(driver.problem("image"), "");
        QVERIFY(!driver.ids(forms::FormRow::Kind::Text).contains("project_id"));
    }

    void badInputIsNamedBeforeAnythingIsMade()
    {
        requireRefused({"compute_flavor=m1.smal"}, "has no flavor \"m1.smal\"");
        requireRefused({"compute_node_count=6"}, "needs 57,344 more MB of memory, and 51,200 are left");
        requireRefused({"compute_flavor=v1.small", "home_size_gb=990"}, "needs 1,020 more GB of volumes");
        requireRefused({"external_network=pub"}, "Choose one of: public.");
        requireRefused({"image=Debian 12"}, "has no image named \"Debian 12\"");
        requireRefused({"node_groups={s={count=1,spot=true}}"}, "OpenStack has no spot instances");
        requireRefused({"monthly_budget=5"}, "Give a group a price_per_hour");
    }

    void theExternalNetworkMustBeThereAndHaveAnAddress()
    {
        const QString usual =
            "/v2.0/networks/" + call("GET", "network", "/v2.0/networks")["networks"][0]["id"].toString();
        const auto setExternal = [&](bool isExternal) {
            call("PUT", "network", usual,
                 QJsonObject{{"network", QJsonObject{{"router:external", isExternal}}}});
        };
        setExternal(false);
        VERIFY_HAS(check("prod", 3), "no external network");
        requireRefused({}, "The project has none in RegionOne");
        setExternal(true);

        // Its one address goes to the router.
        const QJsonObject subnet{{"network_id", addExternalNetwork("tiny")},
                                 {"cidr", "192.0.2.0/30"},
                                 {"ip_version", 4},
                                 {"enable_dhcp", false}};
        call("POST", "network", "/v2.0/subnets", QJsonObject{{"subnet", subnet}});
        requireRefused({}, "The input external_network has no default");
        VERIFY_HAS(must(m_cloud.create({"external_network=tiny"}), 1),
                   "The external network has no free address.");
        QCOMPARE(m_cloud.bill(), QStringList());
        requireDestroyLeavesNothing(m_cloud);
    }

    void onlyAnUnrestrictedCredentialMakesElasticNodes()
    {
        const QStringList inputs{
            "external_network=public",
            "compute_node_count=0",
            "idle_minutes=0.1",
            "monthly_budget=100",
            R"(node_groups={v={count=1,always_on=0,flavor="v1.small",price_per_hour=0.1}})",
            R"(partitions={main={groups=["compute","v"]}})"};
        const QString restricted = useApplicationCredential(false);
        VERIFY_HAS(check("prod", 0), "may not make the credential");
        requireRefused(inputs, "It is a restricted application credential.");
        call("DELETE", "identity", restricted);

        useApplicationCredential(true);
        const Output made = run(m_cloud.create(inputs));
        QVERIFY2(made.ok(), made.err);
        VERIFY_HAS(made.err,
                   "At the prices that you gave, a month then costs from 0.00 with no job, to 73.00");
        QCOMPARE(m_cloud.resources().filter("disk ").size(), 1);
        awaitPower("c", "off", 180);
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-v-1");
        QVERIFY(json({"cost", "c"})[0]["spent_this_month"].toDouble() > 0);
    }

    void aNewNodeGetsIntoTheHeadsCredential()
    {
        changeInputs("c", {"compute_node_count=1", "compute_always_on=0"});
        awaitPower("c", "off off", 180);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        m_cloud.addAccount("prod");
        call("DELETE", "identity",
             "/v3/users/USER/application_credentials/" + m_cloud.idOf("credential", "mine"));
        requireDestroyLeavesNothing(m_cloud);
    }
};

SUITE(OpenStackTest, "openstack")

} // namespace hpcdeck

#include "openstack_test.moc"
