#include "services/deploy/script.h"

#include "services/catalog/secrecy.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/text.h"

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck::deploy {

QString sourcePlaceholder(const catalog::Module& module)
{
    return module.name.toUpper().replace('-', '_') + "_SOURCE";
}

QString scriptFor(const catalog::Module& module, const QJsonObject& values)
{
    QList<std::pair<QString, QString>> arguments{{"source", "\"{" + sourcePlaceholder(module) + "}\""}};
    const Placeholders filled{{"deployment_id", "UUID"},
                              {"cloud_account", "CLOUD_ACCOUNT"},
                              {"requester_unique_id", "REQUESTER_UNIQUE_ID"}};
    for (const catalog::Input& input : module.inputs) {
        if (filled.contains(input.name)) {
            arguments.emplace_back(input.name, "\"{" + filled[input.name] + "}\"");
        } else if (values.contains(input.name)) {
            arguments.emplace_back(input.name, catalog::hcl::literal(values[input.name], 2));
        }
    }
    qsizetype width = 0;
    for (const auto& argument : arguments) {
        width = std::max(width, argument.first.size());
    }

    QString script = "module \"" + module.name + "\" {\n";
    for (const auto& [name, value] : arguments) {
        script += "  " + name.leftJustified(width) + " = " + value + '\n';
    }
    script += "}\n";
    const QList<catalog::hcl::Block> blocks = module.first().outline.blocksOf("output");
    for (const QString& output : module.first().outputs) {
        const bool isMarked =
            std::any_of(blocks.begin(), blocks.end(), [&](const catalog::hcl::Block& block) {
                return block.labels.value(0) == output && block.expression("sensitive") == "true";
            });
        const bool looksSecret = catalog::isSecretName(output) && !module.notSecret.contains(output);
        const QString value = "module." + module.name + '.' + output;
        script += "\noutput \"" + output + "\" {\n";
        if (isMarked || looksSecret) {
            script += "  value     = " + value + "\n  sensitive = true\n}\n";
        } else {
            script += "  value = " + value + "\n}\n";
        }
    }
    return script;
}

QString fillPlaceholders(const QString& script, const QString& file, const Placeholders& placeholders)
{
    // A comment is matched only to be passed over; ${NAME} is HCL's own, or a shell's.
    static const QRegularExpression placeholder(R"(^\s*(?:#|//).*|(?<![$%])\{([A-Z][A-Z0-9_]+)\})",
                                                QRegularExpression::MultilineOption);
    QString filled;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : placeholder.globalMatch(script)) {
        const QString name = match.captured(1);
        if (name.isEmpty()) {
            continue;
        }
        if (!placeholders.contains(name)) {
            throw Error::input(QString("%1:%2 has the unknown placeholder {%3}.")
                                   .arg(file)
                                   .arg(script.left(match.capturedStart()).count('\n') + 1)
                                   .arg(name),
                               {},
                               didYouMean(name, placeholders.keys()) + "These exist: {" +
                                   placeholders.keys().join("}, {") + "}.",
                               "script");
        }
        filled += script.sliced(done, match.capturedStart() - done) + placeholders[name];
        done = match.capturedEnd();
    }
    return filled + script.sliced(done);
}

void installScript(const QString& path, const QString& folder, const Placeholders& placeholders)
{
    const auto install = [&](const QString& from, const QString& to) {
        const QString script = fillPlaceholders(readText(from), from, placeholders);
        if (!from.endsWith(".json")) {
            catalog::hcl::parse(script, from);
        }
        writeFile(to, script.toUtf8());
    };
    if (!QFileInfo(path).isDir()) {
        install(path, folder + (path.endsWith(".json") ? "/main.tf.json" : "/main.tf"));
        return;
    }

    const QStringList scripts = QDir(path).entryList({"*.tf", "*.tofu", "*.tf.json"}, QDir::Files);
    if (scripts.isEmpty()) {
        throw Error::input(path + " holds no .tf file.", {}, "Give a script, or a folder with one.",
                           "script");
    }
    if (QFile::exists(path + "/terraform.tfstate") || QFile::exists(path + "/errored.tfstate")) {
        throw Error::input(path + " has been deployed already.", {}, "`hpcdeck adopt` takes it over.",
                           "script");
    }
    copyFolder(path, folder, {".git", ".terraform", "terraform.d", ".nodes"});
    for (const QString& name : scripts) {
        install(path + '/' + name, folder + '/' + name);
    }
}

QJsonObject plainArguments(const catalog::hcl::Block& call, bool* allPlain)
{
    QJsonObject values;
    bool plain = true;
    for (const catalog::hcl::Attribute& attribute : call.attributes) {
        const QJsonArray json = QJsonDocument::fromJson('[' + attribute.expression.toUtf8() + ']').array();
        if (json.size() != 1 || attribute.expression.contains("${") || attribute.expression.contains("%{")) {
            plain = false;
        } else if (attribute.name != "source" && attribute.name != "version") {
            values[attribute.name] = json.first();
        }
    }
    if (allPlain != nullptr) {
        *allPlain = plain;
    }
    return values;
}

} // namespace hpcdeck::deploy
