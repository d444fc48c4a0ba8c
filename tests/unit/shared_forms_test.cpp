#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/forms.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QRegularExpression>

namespace hpcdeck {

class SharedFormsTest : public QObject {
    Q_OBJECT

    using Kind = forms::FormRow::Kind;
    Sandbox m_box;

    // Without the line that names the file.
    QString moduleFrom(const QString& contract)
    {
        return QFileInfo(
                   m_box.write(
                       contract + "/main.tf",
                       readText(sharedFile("contracts/" + contract + ".txt")).section('\n', 1).toUtf8()))
            .path();
    }

    // The HPCC contract has a table for the inputs, and one for each object.
    static QString typeFromTables(const QString& text, const QString& path, const QString& cell)
    {
        if (!cell.contains("object()")) {
            return cell.section('`', 1, 1);
        }
        const QRegularExpression heading('\n' + QRegularExpression::escape(path) +
                                         " object specification\n\n.*\n((?:`.*\n?)+)");
        QStringList members;
        for (const QString& line : heading.match(text).captured(1).split('\n', Qt::SkipEmptyParts)) {
            const QStringList cells = line.split('\t');
            const QString type = typeFromTables(text, path + '.' + cells[0].section('`', 1, 1), cells[2]);
            members << cells[0].section('`', 1, 1) + " = " +
                           (cells.last() == "`no`" ? "optional(" + type + ')' : type);
        }
        return cell.section('`', 1, 1).replace("object()", "object({" + members.join(", ") + "})");
    }
    QString hpccModule()
    {
        const QString text = readText(sharedFile("contracts/hpcc-on-aks.txt"));
        QString variables;
        for (const QString& line : text.section("\nInputs\n\n", 1).section("\n\n", 0, 0).split('\n').mid(1)) {
            const QStringList cells = line.split('\t');
            const QString name = cells[0].section('`', 1, 1);
            variables +=
                QString("variable \"%1\" {\n type = %2\n %3\n}\n")
                    .arg(name, typeFromTables(text, name, name == "ldap_tunables" ? "`object()`" : cells[2]),
                         cells.last() == "`no`" ? "default = null" : "");
        }
        return QFileInfo(m_box.write("hpcc/main.tf", variables.toUtf8())).path();
    }
    QJsonObject valuesOf(FormDriver& driver) { return driver.values(m_box.path("out.tfvars.json")); }

private Q_SLOTS:
    void theSlurmControllersForm()
    {
        FormDriver driver(m_box.services(), moduleFrom("slurm-gcp-controller-variables"));
        QCOMPARE(driver.ids(Kind::Section),
                 QStringList({"section Required", "section Other inputs", "section Deprecated"}));
        QCOMPARE(driver.ids(Kind::Text).mid(0, 3),
                 QStringList({"subnetwork_self_link", "disk_type", "disk_size_gb"}));
        VERIFY_HAS(errorOf([&] { driver.row("enable_smt"); }).text(), "There is no row");
        QCOMPARE(driver.row("bandwidth_tier").choices.last(), "tier_1_enabled");
        QCOMPARE(driver.form.obstacle(), "Still needed: subnetwork_self_link");

        driver.openAll();
        driver.type("subnetwork_self_link", "net");
        driver.type("disk_size_gb", "big");
        driver.type("enable_smt", "true");
        for (const char* id : {"static_ips", "static_ips", "guest_accelerator"}) {
            driver.add(id);
        }
        driver.type("guest_accelerator.0.type", "a100");
        driver.type("advanced_machine_features.visible_core_count", "4");
        VERIFY_HAS(driver.problem("disk_size_gb"), "number is required");
        VERIFY_HAS(driver.problem("guest_accelerator.0"), "\"count\" is required");
        QCOMPARE(driver.problem("static_ips"),
                 "The Slurm modules supports 0 or 1 static IPs on controller instance.");
        VERIFY_HAS(driver.problem("enable_smt"), "DEPRECATED");
        QCOMPARE(driver.row("disk_size_gb").text, "big");

        driver.type("disk_size_gb", "");
        driver.apply("enable_smt", forms::Verb::Unset);
        driver.apply("static_ips", forms::Verb::Empty);
        driver.type("guest_accelerator.0.count", "2");
        const QJsonObject values = valuesOf(driver);
        QVERIFY2(driver.form.isSound(), qPrintable(driver.form.obstacle()));
        QCOMPARE(values.keys(), QStringList({"advanced_machine_features", "guest_accelerator", "static_ips",
                                             "subnetwork_self_link"}));
        QCOMPARE(values["advanced_machine_features"]["threads_per_core"], 1);
        driver.form.setSearch("shielded boot");
        QCOMPARE(driver.ids(Kind::Group), QStringList("shielded_instance_config"));
    }

    void magicCastlesRoot()
    {
        FormDriver driver(m_box.services(), moduleFrom("magic-castle-root"));
        QCOMPARE(driver.ids(Kind::Secret), QStringList({"eyaml_key", "tfe_token", "prometheus_password"}));
        driver.type("TFC_WORKSPACE_NAME", "w");
        driver.type("eyaml_key", "hunter2");
        driver.type("pool", "[\n\"a\", oops]");
        VERIFY_HAS(driver.problem("pool"), "Line 2 does not hold a plain value");
        driver.type("pool", "[\"a\", {b = 1}] # mine");
        const QJsonObject values = valuesOf(driver);
        QVERIFY2(driver.form.isSound(), qPrintable(driver.form.obstacle()));
        QCOMPARE(compactJson(values["pool"]), R"(["a",{"b":1}])");
        QVERIFY(catalog::isReference(values["eyaml_key"]));
    }

    void hpccsNestedInputs()
    {
        FormDriver driver(m_box.services(), hpccModule());
        driver.openAll();
        driver.add("roxie_config");
        driver.add("thor_config");
        driver.openAll();
        driver.add("roxie_config.0.services");
        driver.openAll();
        const QStringList secrets = driver.ids(Kind::Secret);
        QVERIFY(secrets.contains("ldap_config.esp.ldap_admin_password") &&
                secrets.contains("hpcc_container_registry_auth.password"));
        QCOMPARE(driver.row("ldap_tunables.passwordExpirationWarningDays").kind, Kind::Text);
        driver.type("roxie_config.0.services.0.servicePort", "9876");
        driver.type("thor_config.0.workerResources.cpu", "3");
        driver.type("data_storage_config.internal.blob_nfs.storage_account_settings.delete_protection",
                    "false");
        driver.type("ldap_config.dali.hpcc_admin_password", "hunter2");
        const QJsonValue values = valuesOf(driver);
        QCOMPARE(values["roxie_config"][0]["services"][0]["servicePort"], 9876);
        QCOMPARE(values["thor_config"][0]["workerResources"]["cpu"], "3");
        QCOMPARE(values["data_storage_config"]["internal"]["blob_nfs"]["storage_account_settings"]
                       ["delete_protection"],
                 false);
        QVERIFY(catalog::isReference(values["ldap_config"]["dali"]["hpcc_admin_password"]));
        VERIFY_HAS(driver.problem("ldap_config"), "are required");
    }
};

SUITE(SharedFormsTest, "shared_forms")

} // namespace hpcdeck

#include "shared_forms_test.moc"
