#include "services/catalog/values.h"

#include "services/catalog/secrecy.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/process.h"
#include "services/core/text.h"
#include "services/tofu/tofu.h"

#include <QJsonDocument>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <cmath>

namespace hpcdeck::catalog {
namespace {

constexpr qint64 largestValuesFile = 1 << 20;
// Linux takes no longer variable in an environment.
constexpr qsizetype longestExpression = 120'000;

void requireShallow(const QJsonValue& value, const QString& source, int depth = 0)
{
    if (depth > hcl::deepestNesting) {
        throw Error::input(source + " nests too deep.",
                           QString("The limit is %1 levels.").arg(hcl::deepestNesting), "Flatten the value.");
    }
    for (const QString& key : keysOf(value)) {
        requireShallow(valueAt(value, {key}), source, depth + 1);
    }
}

// In their order, and with their repeats, which Qt's parser drops.
QList<hcl::Attribute> namesInJson(const QString& text)
{
    static const QRegularExpression token(R"re("((?:[^"\\]++|\\.)*+)"(?=\s*(:))?|[\[\]{}\n])re");
    QList<hcl::Attribute> names;
    int depth = 0;
    int line = 1;
    for (const QRegularExpressionMatch& match : token.globalMatch(text)) {
        const QChar first = text[match.capturedStart()];
        if (first == '\n') {
            ++line;
        } else if (first != '"') {
            depth += first == '{' || first == '[' ? 1 : -1;
        } else if (depth == 1 && match.hasCaptured(2) && match.captured(1) != "//") {
            names << hcl::Attribute{.name = match.captured(1), .line = line};
        }
    }
    return names;
}

void requireEachOnce(const QList<hcl::Attribute>& attributes, const QString& path)
{
    QHash<QString, int> lines;
    for (const hcl::Attribute& attribute : attributes) {
        if (lines.contains(attribute.name)) {
            throw Error::input(
                path + " sets " + attribute.name.left(80) + " twice.",
                QString("It does so in lines %1 and %2.").arg(lines[attribute.name]).arg(attribute.line),
                "Remove one of them.");
        }
        lines[attribute.name] = attribute.line;
    }
}

QJsonObject readValuesFile(const QString& path)
{
    const QString text = readUtf8(path, largestValuesFile);
    static const QRegularExpression braced(R"(\A(?:\s|#.*|//.*|/\*[\s\S]*?\*/)*+\{)");
    if (!path.endsWith(".json") && !text.contains(braced)) {
        const hcl::Block file = hcl::parse(text, path);
        if (!file.blocks.isEmpty()) {
            throw Error::input(QString("%1:%2 starts a block.").arg(path).arg(file.blocks.first().line),
                               "A values file holds only NAME = VALUE.",
                               "Add the equals sign, or give a script with --script.");
        }
        requireEachOnce(file.attributes, path);
        return file.attributes.isEmpty() ? QJsonObject() : evaluate(file.attributes, path);
    }
    // Editors put comments and last commas in JSON. They give way to blanks, so that lines keep their
    // numbers.
    static const QRegularExpression extra(
        R"("(?:[^"\\\n]++|\\.)*+"(*SKIP)(*FAIL)|(?:#|//).*|/\*[\s\S]*?\*/|,(?=\s*[\]}]))");
    QString plain = text;
    for (const QRegularExpressionMatch& match : extra.globalMatch(text)) {
        std::replace_if(
            plain.begin() + match.capturedStart(), plain.begin() + match.capturedEnd(),
            [](QChar c) { return c != '\n'; }, ' ');
    }
    QJsonObject values = parseJsonObject(plain, path);
    requireShallow(values, path);
    requireEachOnce(namesInJson(plain), path);
    // HCL's way to write a comment in JSON.
    values.remove("//");
    return values;
}

// A part's inputs may be grouped under its id.
QJsonObject ungrouped(const Module& module, QJsonObject values)
{
    for (const Part& part : module.parts) {
        if (module.input(part.id) == nullptr && values.value(part.id).isObject()) {
            const QJsonObject group = values.take(part.id).toObject();
            for (const QString& name : group.keys()) {
                values[part.askedAs.value(name, part.id + '.' + name)] = group[name];
            }
        }
    }
    return values;
}

// One file may serve several modules.
QString warningOfUnknown(const QStringList& names, const QString& file, const Module& module)
{
    constexpr int mostNamed = 10;
    const QString list = names.mid(0, mostNamed).join(", ") + (names.size() > mostNamed ? ", and more" : "");
    return (file + " sets what the module has no input for, which is left out: " + list + ". " +
            didYouMean(names.first(), module.inputNames()))
        .trimmed();
}

} // namespace

// They go by environment and come back by pipe, as they may be secret.
QJsonObject evaluate(const QList<hcl::Attribute>& attributes, const QString& source)
{
    const QTemporaryDir folder;
    Command command{tofu::tofuProgram(),
                    {"console", "-no-color"},
                    folder.path(),
                    tofu::tofuEnvironmentWithoutVariables()};
    QString declarations;
    QStringList members;
    for (const hcl::Attribute& attribute : attributes) {
        if (attribute.expression.toUtf8().size() > longestExpression) {
            throw Error::input(QString("%1:%2 holds too long a value.").arg(source).arg(attribute.line),
                               "In HCL the limit is 120 kB.", "Give it in a .tfvars.json file.");
        }
        const QString variable = QString("line_%1_%2").arg(attribute.line).arg(members.size());
        declarations += "variable \"" + variable + "\" { type = any }\n";
        command.environment.insert("TF_VAR_" + variable, attribute.expression + '\n');
        members << hcl::literal(attribute.name) + " = var." + variable;
    }
    writeFile(folder.filePath("main.tf"), declarations.toUtf8());
    command.input = ("base64encode(jsonencode({" + members.join(", ") + "}))").toUtf8();
    const Output output = run(command);
    if (!output.ok() || output.err.contains("Error: ")) {
        const QString said = QString::fromUtf8(output.err);
        const QRegularExpressionMatch place =
            QRegularExpression(R"(line_(\d+)_\d+>?(?: line (\d+))?)").match(said);
        const int line = place.captured(1).toInt() + std::max(place.captured(2).toInt() - 1, 0);
        const QString where = line == 0 ? source : source + ':' + QString::number(line);
        throw Error::input(where + " does not hold a plain value.",
                           QRegularExpression("Error: (.*)").match(said).captured(1) + '.',
                           "Put text in double quotes, and use no variable or function.");
    }
    return QJsonDocument::fromJson(QByteArray::fromBase64(output.out)).object();
}

QJsonValue primitiveFromText(const Type& type, const QString& text)
{
    const QString bare = text.trimmed().toLower();
    bool fits = false;
    if (type.kind == Type::Kind::Number) {
        if (const qint64 whole = bare.toLongLong(&fits); fits) {
            return whole;
        }
        if (const double number = bare.toDouble(&fits); fits && std::isfinite(number)) {
            return number;
        }
    }
    if (type.kind == Type::Kind::Bool && (bare == "true" || bare == "false")) {
        return bare == "true";
    }
    return type.kind != Type::Kind::String && bare == "null" ? QJsonValue() : text;
}

QJsonValue valueFromText(const Type& type, const QString& text, const QString& source)
{
    if (type.isPrimitive()) {
        return primitiveFromText(type, text);
    }
    const QString bare = text.trimmed();
    if (const QJsonArray json = QJsonDocument::fromJson('[' + bare.toUtf8() + ']').array();
        json.size() == 1) {
        requireShallow(json.first(), source);
        return json.first();
    }
    if (!bare.startsWith('{') && !bare.startsWith('[') && !bare.startsWith('"') && !bare.startsWith("<<")) {
        return text;
    }
    hcl::parse("value = " + bare + '\n', source);
    return evaluate({{"value", bare, 1}}, source).value("value");
}

QJsonObject gatherValues(const Module& module, const QStringList& files, const QStringList& assignments,
                         Progress& progress)
{
    QJsonObject values;
    for (const QString& file : files) {
        const QJsonObject read = ungrouped(module, readValuesFile(file));
        QStringList unknown;
        for (auto it = read.begin(); it != read.end(); ++it) {
            if (module.input(it.key()) != nullptr) {
                values[it.key()] = it.value();
            } else {
                unknown << it.key().left(80);
            }
        }
        if (!unknown.isEmpty()) {
            progress.warn(warningOfUnknown(unknown, file, module));
        }
    }
    for (const QString& assignment : assignments) {
        if (!assignment.contains('=')) {
            throw Error::input("A --var has no equals sign.", {}, "Write it as NAME=VALUE.");
        }
        const Input& input = module.requireInput(assignment.section('=', 0, 0).trimmed());
        const QJsonValue value = valueFromText(input.type, assignment.section('=', 1), input.name);
        if (const QString secret = firstSecretInClear(Place::of(input), value, module.notSecret).join('.');
            !secret.isEmpty()) {
            QString advice = "Give it as vault:PATH#KEY, or in a --var-file, from which it is put in Vault.";
            if (!input.sensitive) {
                advice += " If it is no secret, add --not-secret " + secret + '.';
            }
            throw Error::input(secret + " is a secret, and --var takes only a reference for it.",
                               "Every user of this machine can see arguments.", advice, input.name);
        }
        values[input.name] = value;
    }
    return values;
}

QByteArray valuesFileOf(const Module& module, const QJsonObject& values, bool asJson)
{
    const QJsonObject safe = withoutSecrets(module, values);
    QJsonValue grouped = QJsonObject();
    QStringList order;
    for (const Input& input : module.inputs) {
        if (safe.contains(input.name)) {
            grouped = withValueAt(grouped, input.name.split('.'), safe[input.name]);
            order << input.name.section('.', 0, 0);
        }
    }
    order.removeDuplicates();
    QString text;
    for (const QString& name : order) {
        text += name + " = " + hcl::literal(valueAt(grouped, {name})) + '\n';
    }
    return asJson ? QJsonDocument(grouped.toObject()).toJson() : text.toUtf8();
}

QJsonObject withSupplied(const Module& module, QJsonObject values, const QString& clusterName)
{
    for (const Input& input : module.inputs) {
        if (input.supplied && !values.contains(input.name)) {
            values[input.name] =
                input.defaultValue == "{NAME}" ? clusterName.toLower().replace('_', '-') : input.defaultValue;
        }
    }
    return values;
}

} // namespace hpcdeck::catalog
