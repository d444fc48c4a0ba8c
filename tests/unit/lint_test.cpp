#include "services/catalog/catalog.h"
#include "services/catalog/lint.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QDir>

namespace hpcdeck {

class LintTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    // A module that keeps every rule, with one more file.
    QString findingsWith(const QString& file, const QByteArray& text)
    {
        const QByteArray licence = "# Copyright the authors\n";
        QDir(m_box.path("m")).removeRecursively();
        m_box.write("m/README.md", "");
        m_box.write("m/main.tf", licence);
        m_box.write("m/variables.tf",
                    licence + "variable \"zone\" {\n  description = \"Where.\"\n  type = string\n}\n");
        m_box.write("m/metadata.yaml", licence + "spec: {requirements: {services: []}}\n");
        m_box.write("m/" + file, file == "bare.tf" ? text : licence + text);
        QStringList found;
        for (const catalog::LintFinding& finding : catalog::lintModule(m_box.path("m"))) {
            found << QString("%1 %2:%3").arg(finding.rule, finding.file).arg(finding.line);
        }
        return found.join(", ");
    }
    static QByteArray variable(const QByteArray& name, const QByteArray& rest)
    {
        return "variable \"" + name + "\" {\n  description = \"It.\"\n  " + rest + "\n}\n";
    }
    static QByteArray output(const QByteArray& name, const QByteArray& value)
    {
        return "output \"" + name + "\" {\n  description = \"It.\"\n  value = " + value + "\n}\n";
    }

private Q_SLOTS:
    void eachRuleFindsItsFaultAlone()
    {
        const QByteArray disk = "resource \"google_compute_disk\" \"d\" {\n  labels = ";
        for (const auto& [text, expected] : QList<std::pair<QByteArray, QString>>{
                 {"", ""},
                 {"provider \"google\" {}", "no-provider a.tf:2"},
                 {disk + "{ a = 1 }\n}", "labels a.tf:2"},
                 {disk + "var.labels\n}\n" + variable("labels", "type = map(string)"), ""},
                 {variable("labels", "type = list(string)"), "common-type a.tf:2"},
                 {variable("instance_image", "type = string"), "common-type a.tf:2"},
                 {variable("gcp_project", "type = string"), "common-name a.tf:2"},
                 {variable("network_name", "type = string"), "self-link a.tf:2"},
                 {variable("region", "type = string\n  default = \"r\""), "no-default a.tf:2"},
                 {"variable \"a\" {}", "description a.tf:2"},
                 {variable("a", "default = 1\n  type = number"), "attribute-order a.tf:5"},
                 {variable("network_storage",
                           "type = list(object({ server_ip = string, mount_runner = map(string) }))"),
                  ""},
                 {variable("network_storage", "type = list(object({ server = string }))"),
                  "network-storage a.tf:2"},
                 {output("network_storage", "{ server_ip = \"a\" }"), "network-storage a.tf:2"},
                 {variable("extra_runner", "type = string"), "runner a.tf:2"},
                 {"locals {\n  a_runner = { type = \"python\", destination = \"a\" }\n}", "runner a.tf:3"},
                 {"locals {\n  a_runner = { \"type\" = \"shell\", destination = \"a\" }\n}", ""},
                 {variable("db", "type = object({ password = string })"), "sensitive a.tf:2"},
                 {variable("db", "type = object({ password = string })\n  sensitive = true"), ""},
                 {output("accounts", "{ guests = { password = \"a\" } }"), "sensitive a.tf:2"}}) {
            QCOMPARE(findingsWith("a.tf", text), expected);
        }
        QCOMPARE(findingsWith("bare.tf", "locals {}\n# license"), "license-header bare.tf:1");
        QCOMPARE(findingsWith("metadata.yaml", "spec: {}\nghpc:\n  inject_module_id: nome\n"),
                 "metadata metadata.yaml:2, metadata metadata.yaml:4");
    }

    void aRuleIsTurnedOffWithAReason()
    {
        m_box.write("bare/a.tf", "");
        QCOMPARE(each(json({"module", "lint", m_box.path("bare")}, 3), "rule"),
                 QStringList({"readme", "license-header", "structure", "metadata", "structure"}));
        m_box.write("bare/hpcdeck-lint.yaml",
                    "disable:\n  readme: It is tiny.\n  structure: So too.\n  metadata: And so.\n");
        QCOMPARE(json({"module", "lint", m_box.path("bare"), "--disable", "license-header"}), QJsonArray());
        m_box.write("bare/hpcdeck-lint.yaml", "disable:\n  readme:\n");
        VERIFY_HAS(must({"module", "lint", m_box.path("bare")}, 2), "without a reason");
        VERIFY_HAS(must({"module", "lint", "hpc/ovh", "--disable", "lables"}, 2), "Did you mean labels?");
    }

    void ourOwnModulesPass()
    {
        for (const char* folder : {"local", "ovh", "aws", "openstack", "design", "configure"}) {
            QCOMPARE(json({"module", "lint", catalog::builtInFolder() + "/hpc/" + folder}), QJsonArray());
        }
    }
};

SUITE(LintTest, "lint")

} // namespace hpcdeck

#include "lint_test.moc"
