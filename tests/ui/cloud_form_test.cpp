#include "tests/support/forms.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"
#include "tests/support/thread_watch.h"
#include "window_driver.h"

#include <QComboBox>
#include <QRadioButton>

namespace hpcdeck {

class CloudFormTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    std::optional<OvhStandIn> m_cloud;

    Services& services() { return m_box.value().services(); }
    OvhStandIn& cloud() { return m_cloud.value(); }

    static void start(FormDriver& driver)
    {
        driver.form.startNew("ovh");
        driver.form.setName("lab");
        driver.settle();
    }

    static bool becomesAList(const FormDriver& driver, const QString& input)
    {
        return eventually([&] { return driver.row(input).kind == forms::FormRow::Kind::Choice; });
    }

private Q_SLOTS:
    void init()
    {
        m_cloud.emplace(m_box.emplace());
        cloud().addAccount("prod");
    }

    void cleanup()
    {
        m_cloud.reset();
        m_box.reset();
    }

    void theWindowListsFlavorsAndHasARowForEachGroup()
    {
        const ThreadWatch watch;
        WindowDriver driver(services());
        driver.click("New cluster");
        driver.find<QRadioButton>("ovh")->click();
        driver.type("name", "lab");
        driver.find<QComboBox>("account");
        driver.click("Next");
        const auto choose = [&](const QString& input, const QString& value) {
            const auto list = [&] { return qobject_cast<QComboBox*>(driver.find<QWidget>(input)); };
            QVERIFY(eventually([&] { return list() != nullptr; }));
            QTest::keyClicks(list(), value);
        };
        choose("region", "GRA11");
        choose("compute_flavor", "l4-90");
        driver.awaitText("compute_cpus", "22");
        QCOMPARE(driver.find<QComboBox>("compute_flavor")
                     ->currentText()
                     .section("  ·  ", 1)
                     .section(", quota", 0, 0),
                 "22 vCPUs, 90 GiB, 1 GPU, 0.750 EUR an hour");

        driver.awaitText("compute_always_on", "0");

        driver.type("node_groups add key", "gpu");
        driver.find<QPushButton>("node_groups add")->click();
        driver.type("node_groups.gpu.count", "2");
        driver.awaitText("node_groups.gpu.always_on", "0");
        choose("node_groups.gpu.flavor", "t0-2");
        driver.awaitText("node_groups.gpu note", "Each t0-2: 2 vCPUs, 2 GiB, 1 GPU, 0.040 EUR an hour");
        driver.type("partitions add key", "short");
        driver.find<QPushButton>("partitions add")->click();
        driver.type("partitions.short.groups", "compute, gpi");
        QVERIFY(eventually([&] { return driver.allText().contains("There is no group gpi"); }));
        QCOMPARE(watch.callsOnUiThread(), QStringList());
    }

    void anAccountIsAddedAndTestedWithoutLeavingTheWizard()
    {
        const ThreadWatch watch;
        WindowDriver driver(services());
        driver.click("New cluster");
        driver.find<QRadioButton>("ovh")->click();
        driver.type("name", "lab");
        driver.click("Add…");
        driver.type("account name", "second");
        QStringList variables = cloud().variables();
        variables.replaceInStrings("OVH_CLOUD_PROJECT_SERVICE", "OVH_PROJECT_ID");
        for (const QString& variable : variables) {
            driver.type(variable.section('=', 0, 0), variable.section('=', 1));
        }
        driver.type("OVH_CONSUMER_KEY", "wrong");
        driver.click("Save and test");
        QVERIFY(eventually([&] { return driver.allText().contains("the account's consumer key"); }));
        QCOMPARE(driver.find<QComboBox>("account")->currentText(), "prod");

        driver.type("OVH_CONSUMER_KEY", "stand-in-consumer-key");
        driver.click("Save and test");
        QVERIFY(eventually([&] { return driver.find<QComboBox>("account")->currentText() == "second"; }));
        QVERIFY(!driver.isShown("account name"));
        QCOMPARE(driver.find<QLineEdit>("name")->text(), "lab");
        QVERIFY(!driver.allText().contains("stand-in-application-secret"));
        QCOMPARE(watch.callsOnUiThread(), QStringList());
    }

    void whatTheCloudDoesNotOfferIsAFault()
    {
        FormDriver driver(services());
        start(driver);
        QVERIFY(becomesAList(driver, "region"));
        QCOMPARE(driver.row("region").choices, QStringList({"BHS5", "EU-WEST-PAR", "GRA11", "SBG5"}));
        VERIFY_HAS(driver.row("image").help, "Choose a region");
        driver.type("region", "PARIS");
        QVERIFY(eventually([&] { return driver.problem("region").contains("has no region \"PARIS\""); }));

        driver.type("region", "SBG5");
        driver.type("requester_unique_id", "r");
        driver.type("image", "Windows 95");
        QVERIFY(eventually([&] { return driver.problem("image").contains("SBG5 has no image"); }));
        QVERIFY(!driver.form.isSound());
        driver.type("image", "Debian 13");
        driver.settle();
        QVERIFY2(driver.form.isSound(), qPrintable(driver.form.obstacle()));
    }

    void aTakenVlanGivesWayToAFreeOne()
    {
        for (const int vlan : {212, 213, 215}) {
            cloud().steer("add", QJsonObject{{"kind", "network"},
                                             {"name", "other"},
                                             {"region", "GRA11"},
                                             {"vlan", vlan},
                                             {"openstack_id", QString::number(vlan)}});
        }
        FormDriver driver(services());
        start(driver);
        QVERIFY(becomesAList(driver, "region"));
        driver.openAll();
        QCOMPARE(driver.row("vlan_id").text, "214");
    }

    void withNoApiTheFieldsAreTextAndSayWhy()
    {
        cloud().addAccount("prod", {"OVH_CONSUMER_KEY=x"});
        FormDriver driver(services());
        start(driver);
        QVERIFY(eventually([&] { return driver.row("region").help.contains("the account's consumer key"); }));
        QCOMPARE(driver.row("region").kind, forms::FormRow::Kind::Text);
        driver.type("region", "GRA11");
        driver.type("requester_unique_id", "r");
        driver.settle();
        QVERIFY2(driver.form.isSound(), qPrintable(driver.form.obstacle()));
    }
};

SUITE(CloudFormTest, "cloud_form")

} // namespace hpcdeck

#include "cloud_form_test.moc"
