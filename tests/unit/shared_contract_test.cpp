#include "services/catalog/catalog.h"
#include "services/catalog/check.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck {

class SharedContractTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static catalog::Module module(const QString& provider) { return catalog::module("hpc", provider); }

    // The first column of the contract's table that follows the heading.
    static QStringList tabled(const QString& heading)
    {
        QStringList names;
        for (const QString& line : readText(sharedFile("contracts/hpc-module.txt"))
                                       .section(heading + "\tDescription\n", 1)
                                       .section("\n\n", 0, 0)
                                       .split('\n')) {
            names << line.section('\t', 0, 0).split(", ");
        }
        names.sort();
        return names;
    }

    static QStringList departures(const catalog::hcl::Block& block, const QJsonValue& schema,
                                  const QString& path)
    {
        QStringList found;
        const QJsonObject attributes = schema["attributes"].toObject();
        for (const catalog::hcl::Attribute& attribute : block.attributes) {
            const QJsonValue known = attributes[attribute.name];
            if (!known["required"].toBool() && !known["optional"].toBool() && attribute.name != "for_each" &&
                attribute.name != "depends_on") {
                found << path + '.' + attribute.name + " cannot be set";
            }
        }
        for (const QString& name : attributes.keys()) {
            found << (attributes[name]["required"].toBool() && block.expression(name).isEmpty()
                          ? QStringList(path + '.' + name + " is missing")
                          : QStringList());
        }
        const QJsonObject kinds = schema["block_types"].toObject();
        for (const QString& name : kinds.keys()) {
            const qsizetype count = block.blocksOf(name).size();
            found << (count < kinds[name]["min_items"].toInt() || count > kinds[name]["max_items"].toInt(99)
                          ? QStringList(path + '.' + name + " has the wrong count")
                          : QStringList());
        }
        for (const catalog::hcl::Block& inner : block.blocks) {
            if (inner.type != "lifecycle") {
                found << (kinds.contains(inner.type)
                              ? departures(inner, kinds[inner.type]["block"], path + '.' + inner.type)
                              : QStringList(path + '.' + inner.type + " is no block"));
            }
        }
        return found;
    }

    static QStringList departuresFromOvh(const catalog::hcl::Block& outline)
    {
        const QJsonDocument schemas =
            QJsonDocument::fromJson(readFile(sharedFile("data/ovh-2.19-schema.json")));
        QStringList found;
        for (const catalog::hcl::Block& block : outline.blocks) {
            if (const QString type = block.labels.value(0); type.startsWith("ovh_")) {
                const QJsonValue schema =
                    schemas[block.type == "data" ? "data_source_schemas" : "resource_schemas"][type]["block"];
                found << (schema.isObject() ? departures(block, schema, type)
                                            : QStringList(type + " is no type"));
            }
            for (const auto& match :
                 QRegularExpression(R"((data\.)?(ovh_\w+)\.\w+\.(\w+))").globalMatch(block.text)) {
                const QJsonValue schema =
                    schemas[match.hasCaptured(1) ? "data_source_schemas" : "resource_schemas"]
                           [match.captured(2)]["block"];
                found << (schema["attributes"][match.captured(3)].isObject()
                              ? QStringList()
                              : QStringList(match.captured() + " does not exist"));
            }
        }
        return found;
    }

private Q_SLOTS:
    void bothProvidersHaveTheContractsInterface()
    {
        const catalog::Module ovh = module("ovh");
        const catalog::Module local = module("local");
        QStringList names;
        for (const catalog::Input& input : ovh.inputs) {
            names << input.name;
            QCOMPARE(local.requireInput(input.name).typeText, input.typeText);
            QVERIFY(input.name == "region" ||
                    local.requireInput(input.name).defaultValue == input.defaultValue);
        }
        names.sort();
        QCOMPARE(local.inputs.size(), names.size() + 2);
        // The inputs beyond the contract's have defaults.
        for (const char* added :
             {"accounting", "job_limits", "key_versions", "users", "node_groups", "node_addresses",
              "partitions", "packages", "setup_script", "mounts", "home_size_gb", "move_home",
              "compute_always_on", "idle_minutes", "monthly_budget", "prices", "home_quota_gb"}) {
            QVERIFY(names.removeOne(added));
            QVERIFY(!ovh.requireInput(added).required);
        }
        QCOMPARE(names, tabled("Variable"));
        QCOMPARE(ovh.first().outputs, tabled("Output"));
        QCOMPARE(local.first().outputs, ovh.first().outputs);
    }

    void theDefaultsAreTheContracts()
    {
        const catalog::Module ovh = module("ovh");
        int compared = 0;
        const QRegularExpression stated(R"(^([a-z_, ]+)\t.*, defaults? (?:to )?(.+?)(?:\. |, |$))",
                                        QRegularExpression::MultilineOption);
        for (const auto& match : stated.globalMatch(readText(sharedFile("contracts/hpc-module.txt")))) {
            for (const QString& name : match.captured(1).split(", ")) {
                QCOMPARE(plainJson(ovh.requireInput(name).defaultValue), match.captured(2));
                ++compared;
            }
        }
        QCOMPARE(compared, 12);
    }

    void ovhFitsItsProvidersSchema()
    {
        // The schema is an extract, which lacks these types. The cloud's suites run them.
        const QStringList found = departuresFromOvh(module("ovh").first().outline);
        QCOMPARE(found.filter(" is no type").size(), 4);
        QCOMPARE(found, found.filter(QRegularExpression(
                            "floating_ips|storage_block_volume|oauth2_client|iam_policy")));
        QCOMPARE(departuresFromOvh(catalog::hcl::parse("resource \"ovh_cloud_floating_ip\" \"a\" {\n id = "
                                                       "ovh_cloud_floating_ip.b.ip\n disk {}\n}",
                                                       "f"))
                     .size(),
                 4);
    }
};

SUITE(SharedContractTest, "shared_contract")

} // namespace hpcdeck

#include "shared_contract_test.moc"
