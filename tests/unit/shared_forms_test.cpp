#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/forms.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QRegularExpression>

namespace hpcdeck {

class SharedFormsTest : public QObject {
    Q_OBJECT

    using Kind = FormRow::Kind;
    Sandbox m_box;

    // Without the line that names the file.
    QString moduleFrom(const QString& contract)
    {
        return QFileInfo(
                   m_box.write(contract + "/main.tf", readText(sharedFile("contracts/" + contract + ".txt")).section('\n', 1).toUtf8()))
            .path();
    }

    // The HPCC contract has a table for the inputs, and one for each object.
    static QString typeFromTables(const QString& text, const QString& path, const QString& cell)
    {
        if (!cell.contains("object()")) {
            return cell.section('`', 1, 1);
        }
        const QRegularExpression heading('\n' + QRegularExpression::escape(path) + " object specification\n\n.*\n((?:`.*\n?)+)");
        QStringList members;
        for (const QString& line : heading.match(text).captured(1).split('\n', Qt::SkipEmptyParts)) {
            const QStringList cells = line.split('\t');
            const QString type = typeFromTables(text, path + '.' + cells[0].section('`', 1, 1), cells[2]);
            members << cells[0].section('`', 1, 1) + " = " + (cells.last() == "`no`" ? "optional(" + type + ')' : type);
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
            variables += QString("variable \"%1\" {\n type = %2\n %3\n}\n")
                             .arg(name, typeFromTables(text, name, name == "ldap_tunables" ? "`object()`" : cells[2]),
                                  cells.last() == "`no`" ? "default = null" : "");
        }
        return QFileInfo(m_box.write("hpcc/main.tf", variables.toUtf8())).path();
    }
    QJsonObject valuesOf(FormHands& hands) { return hands.values(m_box.path("out.tfvars.json")); }

private Q_SLOTS:
    void theSlurmControllersForm()
    {
        FormHands hands(m_box.services(), moduleFrom("slurm-gcp-controller-variables"));
        QCOMPARE(hands.ids(Kind::Section), QStringList({"section Required", "section Other inputs", "section Deprecated"}));
        QCOMPARE(hands.ids(Kind::Text).mid(0, 3), QStringList({"subnetwork_self_link", "disk_type", "disk_size_gb"}));
        VERIFY_HAS(errorOf([&] { hands.row("enable_smt"); }).text(), "There is no row");
        QCOMPARE(hands.row("bandwidth_tier").choices.last(), "tier_1_enabled");
        QCOMPARE(hands.form.obstacle(), "Still needed: subnetwork_self_link");

        hands.openAll();
        hands.type("subnetwork_self_link", "net");
        hands.type("disk_size_gb", "big");
        hands.type("enable_smt", "true");
        for (const char* id : {"static_ips", "static_ips", "guest_accelerator"}) {
            hands.add(id);
        }
        hands.type("guest_accelerator.0.type", "a100");
        hands.type("advanced_machine_features.visible_core_count", "4");
        VERIFY_HAS(hands.problem("disk_size_gb"), "number is required");
        VERIFY_HAS(hands.problem("guest_accelerator.0"), "\"count\" is required");
        QCOMPARE(hands.problem("static_ips"), "The Slurm modules supports 0 or 1 static IPs on controller instance.");
        VERIFY_HAS(hands.problem("enable_smt"), "DEPRECATED");
        QCOMPARE(hands.row("disk_size_gb").text, "big");

        hands.type("disk_size_gb", "");
        hands.apply("enable_smt", Verb::Unset);
        hands.apply("static_ips", Verb::Empty);
        hands.type("guest_accelerator.0.count", "2");
        const QJsonObject values = valuesOf(hands);
        QVERIFY2(hands.form.isSound(), qPrintable(hands.form.obstacle()));
        QCOMPARE(values.keys(), QStringList({"advanced_machine_features", "guest_accelerator", "static_ips", "subnetwork_self_link"}));
        QCOMPARE(values["advanced_machine_features"]["threads_per_core"], 1);
        hands.form.setSearch("shielded boot");
        QCOMPARE(hands.ids(Kind::Group), QStringList("shielded_instance_config"));
    }

    void magicCastlesRoot()
    {
        FormHands hands(m_box.services(), moduleFrom("magic-castle-root"));
        QCOMPARE(hands.ids(Kind::Secret), QStringList({"eyaml_key", "tfe_token", "prometheus_password"}));
        hands.type("TFC_WORKSPACE_NAME", "w");
        hands.type("eyaml_key", "hunter2");
        hands.type("pool", "[\n\"a\", oops]");
        VERIFY_HAS(hands.problem("pool"), "Line 2 does not hold a plain value");
        hands.type("pool", "[\"a\", {b = 1}] # mine");
        const QJsonObject values = valuesOf(hands);
        QVERIFY2(hands.form.isSound(), qPrintable(hands.form.obstacle()));
        QCOMPARE(compactJson(values["pool"]), R"(["a",{"b":1}])");
        QVERIFY(isReference(values["eyaml_key"]));
    }

    void hpccsNestedInputs()
    {
        FormHands hands(m_box.services(), hpccModule());
        hands.openAll();
        hands.add("roxie_config");
        hands.add("thor_config");
        hands.openAll();
        hands.add("roxie_config.0.services");
        hands.openAll();
        const QStringList secrets = hands.ids(Kind::Secret);
        QVERIFY(secrets.contains("ldap_config.esp.ldap_admin_password") && secrets.contains("hpcc_container_registry_auth.password"));
        QCOMPARE(hands.row("ldap_tunables.passwordExpirationWarningDays").kind, Kind::Text);
        hands.type("roxie_config.0.services.0.servicePort", "9876");
        hands.type("thor_config.0.workerResources.cpu", "3");
        hands.type("data_storage_config.internal.blob_nfs.storage_account_settings.delete_protection", "false");
        hands.type("ldap_config.dali.hpcc_admin_password", "hunter2");
        const QJsonValue values = valuesOf(hands);
        QCOMPARE(values["roxie_config"][0]["services"][0]["servicePort"], 9876);
        QCOMPARE(values["thor_config"][0]["workerResources"]["cpu"], "3");
        QCOMPARE(values["data_storage_config"]["internal"]["blob_nfs"]["storage_account_settings"]["delete_protection"], false);
        QVERIFY(isReference(values["ldap_config"]["dali"]["hpcc_admin_password"]));
        VERIFY_HAS(hands.problem("ldap_config"), "are required");
    }
};

SUITE(SharedFormsTest, "shared_forms")

} // namespace hpcdeck

#include "shared_forms_test.moc"
