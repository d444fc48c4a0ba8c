#include "services/catalog/lint.h"

#include "services/catalog/module.h"
#include "services/catalog/secrecy.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/core/yaml.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::catalog {
namespace {

constexpr auto lintSettings = "hpcdeck-lint.yaml";

// The type that an input of this common name should have, where it has another.
QString typeExpectedOf(const Input& input)
{
    static const QRegularExpression text(
        "^(project_id|region|zone|deployment_name|enable_oslogin"
        "|network_(name|id|self_link)|subnetwork_(name|self_link|address))$");
    const Type& type = input.type;
    const bool isTextMap = type.kind == Type::Kind::Map && type.at({}).kind == Type::Kind::String;
    const bool isImage = type.members.size() == 2 && type.at("family").kind == Type::Kind::String &&
                         type.at("project").kind == Type::Kind::String;
    if (input.name.contains(text) && type.kind != Type::Kind::String) {
        return "string";
    }
    if (input.name == "labels" && !isTextMap) {
        return "map(string)";
    }
    if (input.name == "instance_image" && !isImage && !isTextMap) {
        return "object({family = string, project = string}) or map(string)";
    }
    return {};
}

class Linter {
public:
    explicit Linter(const QString& folder)
        : m_folder(folder), m_part(readPart(folder, ".")), m_module{.inputs = m_part.inputs}
    {
    }

    QList<LintFinding> findAll()
    {
        checkFiles();
        checkMetadata();
        checkLabels();
        for (const hcl::Block& block : m_part.outline.blocks) {
            const Input* input = m_module.input(block.labels.value(0));
            if (block.type == "provider") {
                add("no-provider", block,
                    "A reusable module should not configure a provider. Move this block to the root module.");
            } else if (block.type == "variable" && input != nullptr && !block.file.endsWith(".json")) {
                checkDescription(block, {"description", "type", "default"});
                checkNameAndType(block, *input);
                checkShapes(block, *input);
                if (!input->sensitive && holdsSecret(*input)) {
                    add("sensitive", block,
                        input->name + " is or holds a secret, by its name. Set sensitive = true.");
                }
            } else if (block.type == "output") {
                checkDescription(block, {"description", "value"});
                checkOutput(block);
            } else if (block.type == "locals") {
                for (const hcl::Attribute& local : block.attributes) {
                    checkRunner(local.name, local.expression, block.file, local.line);
                }
            }
        }
        return m_findings;
    }

private:
    void add(const QString& rule, const hcl::Block& block, const QString& message, int line = 0)
    {
        m_findings << LintFinding{rule, block.file, line > 0 ? line : block.line, message};
    }

    // The members of an object that is written out, directly or as a local. Empty where it is computed.
    QMap<QString, QString> membersOf(QString expression) const
    {
        for (const hcl::Block& locals : m_part.outline.blocksOf("locals")) {
            const QString local = locals.expression(expression.section('.', 1));
            if (expression.startsWith("local.") && !local.isEmpty()) {
                expression = local;
            }
        }
        if (!expression.startsWith('{') || !expression.endsWith('}')) {
            return {};
        }
        QMap<QString, QString> members;
        for (const QString& item : hcl::items(expression)) {
            const hcl::Attribute member = hcl::member(item);
            if (member.name.isEmpty() || member.name.contains("${")) {
                return {};
            }
            members[member.name] = member.expression;
        }
        return members;
    }

    void checkFiles()
    {
        static const QRegularExpression header(R"(\A(?:\s|(?:#|//).*|/\*[\s\S]*?\*/|---)*+)");
        static const QRegularExpression licence("copyright|licen[sc]e",
                                                QRegularExpression::CaseInsensitiveOption);
        for (const QString& name : QDir(m_folder).entryList(
                 {"*.tf", "*.tofu", "*.sh", "*.py", "metadata.yaml"}, QDir::Files, QDir::Name)) {
            if (!header.match(readText(m_folder + '/' + name)).captured().contains(licence)) {
                m_findings << LintFinding{"license-header", name, 1,
                                          "It does not start with a licence header. Add one as a comment."};
            }
        }
        for (const auto& [name, rule] :
             {std::pair{"main.tf", "structure"}, {"variables.tf", "structure"}, {"README.md", "readme"}}) {
            if (!QFile::exists(m_folder + '/' + name)) {
                m_findings << LintFinding{rule, name, 1, QString("The module has no %1.").arg(name)};
            }
        }
    }

    void checkMetadata()
    {
        const QString name = "metadata.yaml";
        if (!QFile::exists(m_folder + '/' + name)) {
            m_findings << LintFinding{"metadata", name, 1, "The module has no metadata.yaml."};
            return;
        }
        const QString text = readText(m_folder + '/' + name);
        const auto fault = [&](const QString& key, const QString& message) {
            const QString above = text.left(std::max<qsizetype>(text.indexOf(key + ':'), 0));
            m_findings << LintFinding{"metadata", name, static_cast<int>(above.count('\n')) + 1, message};
        };
        const QJsonValue toolkit = m_part.metadata.value("ghpc");
        if (!m_part.metadata.value("spec")["requirements"]["services"].isArray()) {
            fault("spec", "spec.requirements.services must be a list. Write [] where none is needed.");
        }
        if (const QJsonValue injected = toolkit["inject_module_id"];
            !injected.isUndefined() && m_module.input(injected.toString()) == nullptr) {
            fault("inject_module_id", "inject_module_id names no variable of the module.");
        }
        if (!QStringList{"true", "false"}.contains(toolkit["has_to_be_used"].toString("false").toLower())) {
            fault("has_to_be_used", "has_to_be_used must be true or false.");
        }
    }

    // Which resources take labels only their provider knows. One that sets some must include the module's.
    void checkLabels()
    {
        static const QRegularExpression inStateOnly("^(random|tls|null|time|local|terraform|vault)_");
        QList<hcl::Block> resources = m_part.outline.blocksOf("resource");
        resources.removeIf(
            [](const hcl::Block& block) { return block.labels.value(0).contains(inStateOnly); });
        const QList<hcl::Block>& all = m_part.outline.blocks;
        const bool applied = std::any_of(all.begin(), all.end(), [](const hcl::Block& block) {
            return block.type != "variable" && block.text.contains("var.labels");
        });
        if (!resources.isEmpty() && !applied) {
            add("labels", resources.first(),
                m_module.input("labels") == nullptr
                    ? "The module makes resources, and has no variable \"labels\" to put on them."
                    : "The variable \"labels\" is not applied to any resource.");
            return;
        }
        for (const hcl::Block& resource : resources) {
            if (const QString labels = resource.expression("labels");
                labels.startsWith('{') && !labels.contains(".labels")) {
                add("labels", resource,
                    resource.labels.join('.') + " has labels of its own alone. Merge var.labels into them.");
            }
        }
    }

    void checkDescription(const hcl::Block& block, const QStringList& order)
    {
        if (block.expression("description").size() <= 2) {
            add("description", block,
                "The " + block.type + ' ' + block.labels.value(0) + " has no description.");
        }
        qsizetype reached = 0;
        for (const hcl::Attribute& attribute : block.attributes) {
            if (const qsizetype rank = order.indexOf(attribute.name);
                rank >= 0 && std::exchange(reached, rank) > rank) {
                add("attribute-order", block,
                    "In " + block.labels.value(0) + ", the order should be: " + order.join(", ") + '.',
                    attribute.line);
                return;
            }
        }
    }

    void checkNameAndType(const hcl::Block& block, const Input& input)
    {
        static const QRegularExpression otherName(
            "^(?:(?:gcp|google)_(project|project_id|region|zone|labels)|(project|deployment))$");
        if (const QString expected = typeExpectedOf(input); !expected.isEmpty()) {
            add("common-type", block, input.name + " should be of type " + expected + '.');
        }
        if (const QRegularExpressionMatch match = otherName.match(input.name); match.hasMatch()) {
            const QString word = match.captured(1) + match.captured(2);
            static const QHash<QString, QString> inFull{{"project", "project_id"},
                                                        {"deployment", "deployment_name"}};
            add("common-name", block,
                "Call it " + inFull.value(word, word) + ", so that it is filled in with the others.");
        }
        const QString link = input.name.chopped(std::min<qsizetype>(4, input.name.size())) + "self_link";
        if ((input.name == "network_name" || input.name == "subnetwork_name") &&
            m_module.input(link) == nullptr) {
            add("self-link", block, "Take " + link + ": a name alone does not work with a shared network.");
        }
        if (QStringList{"project_id", "region", "zone", "deployment_name"}.contains(input.name) &&
            !input.required) {
            add("no-default", block, input.name + " depends on the environment, and should have no default.");
        }
    }

    static const QStringList& storageFields()
    {
        static const QStringList fields{"server_ip",     "remote_mount",          "local_mount", "fs_type",
                                        "mount_options", "client_install_runner", "mount_runner"};
        return fields;
    }

    void checkShapes(const hcl::Block& block, const Input& input)
    {
        const Type& element = input.type.at({});
        const auto isRunner = [](const Type& type) {
            return type.kind == Type::Kind::Map && type.at({}).kind == Type::Kind::String;
        };
        if (input.name == "network_storage") {
            if (input.type.kind != Type::Kind::List || element.kind != Type::Kind::Object) {
                add("network-storage", block, "network_storage should be a list(object({…})).");
                return;
            }
            for (const Type& member : element.members) {
                const bool hasItsType =
                    member.name.endsWith("_runner") ? isRunner(member) : member.kind == Type::Kind::String;
                if (!storageFields().contains(member.name) || !hasItsType) {
                    add("network-storage", block,
                        member.name + " is not a field of network_storage, or is not of its type.");
                }
            }
        } else if (input.name.contains(QRegularExpression("(^|_)runner$")) && !isRunner(input.type) &&
                   input.type.kind != Type::Kind::Bool) {
            add("runner", block, input.name + " should be of type map(string).");
        } else if (input.name.contains(QRegularExpression("(^|_)runners$")) &&
                   (input.type.kind != Type::Kind::List || !isRunner(element))) {
            add("runner", block, input.name + " should be of type list(map(string)).");
        }
        checkRunner(input.name, block.expression("default"), block.file, block.line);
    }

    void checkRunner(const QString& name, const QString& expression, const QString& file, int line)
    {
        if (!name.endsWith("runner") || expression.startsWith("local.")) {
            return;
        }
        const QMap<QString, QString> members = membersOf(expression);
        if (members.isEmpty()) {
            return;
        }
        QStringList strange = members.keys();
        strange.removeIf([](const QString& key) {
            return QStringList{"destination", "type", "content", "source", "args"}.contains(key);
        });
        const QString type = members.value("type");
        const bool isWrongType = type.startsWith('"') && !type.contains("${") &&
                                 !QStringList{"\"shell\"", "\"ansible-local\"", "\"data\""}.contains(type);
        if (type.isEmpty() || isWrongType || !members.contains("destination") || !strange.isEmpty()) {
            m_findings << LintFinding{"runner", file, line,
                                      name + " needs a destination and a type (shell, ansible-local or "
                                             "data), and may have content, source and args."};
        }
    }

    void checkOutput(const hcl::Block& block)
    {
        static const QRegularExpression key(R"re("?([\w-]+)"?\s*=(?![=>]))re");
        const QString name = block.labels.value(0);
        const QString value = block.expression("value");
        checkRunner(name, value, block.file, block.line);
        if (const QMap<QString, QString> members = membersOf(value);
            name == "network_storage" && !members.isEmpty()) {
            QStringList missing = storageFields();
            missing.removeIf([&](const QString& field) { return members.contains(field); });
            if (!missing.isEmpty()) {
                add("network-storage", block,
                    "The output network_storage lacks: " + missing.join(", ") + '.');
            }
        }
        bool secret = isSecretName(name);
        if (value.startsWith('{') || value.startsWith('[')) {
            for (const QRegularExpressionMatch& match : key.globalMatch(value)) {
                secret = secret || isSecretName(match.captured(1));
            }
        }
        if (secret && block.expression("sensitive") != "true") {
            add("sensitive", block,
                "The output " + name + " is or holds a secret, by its name. Set sensitive = true.");
        }
    }

    QString m_folder;
    Part m_part;
    Module m_module;
    QList<LintFinding> m_findings;
};

} // namespace

QStringList lintRules()
{
    return {"attribute-order", "common-name", "common-type",     "description", "labels",
            "license-header",  "metadata",    "network-storage", "no-default",  "no-provider",
            "readme",          "runner",      "self-link",       "sensitive",   "structure"};
}

QList<LintFinding> lintModule(const QString& folder, QStringList disabled)
{
    const QString file = folder + '/' + lintSettings;
    const QJsonObject reasons =
        QFile::exists(file) ? parseYaml(readText(file), file)["disable"].toObject() : QJsonObject();
    for (const QString& rule : reasons.keys()) {
        if (reasons[rule].toString().trimmed().isEmpty()) {
            throw Error::input(file + " turns off " + rule + " without a reason.", {},
                               "Write the reason after the rule's name and a colon.");
        }
    }
    disabled << reasons.keys();
    for (const QString& rule : disabled) {
        if (!lintRules().contains(rule)) {
            throw Error::input("There is no rule \"" + rule + "\" to turn off.", {},
                               didYouMean(rule, lintRules()) + "These exist: " + lintRules().join(", ") +
                                   '.');
        }
    }
    QList<LintFinding> findings = Linter(folder).findAll();
    findings.removeIf([&](const LintFinding& finding) { return disabled.contains(finding.rule); });
    std::stable_sort(findings.begin(), findings.end(), [](const LintFinding& a, const LintFinding& b) {
        return std::tie(a.file, a.line) < std::tie(b.file, b.line);
    });
    return findings;
}

} // namespace hpcdeck::catalog
