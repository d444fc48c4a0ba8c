#include "services/catalog/values.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include "services/tofu/tofu.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <cmath>

namespace hpcdeck {
namespace {

constexpr qint64 largestValuesFile = 1 << 20;

QProcessEnvironment withoutVariables()
{
    QProcessEnvironment environment = tofuEnvironment();
    for (const QString& name : environment.keys().filter(QRegularExpression("^TF_VAR_"))) {
        environment.remove(name);
    }
    return environment;
}

// Has OpenTofu evaluate constant expressions. They go by environment and come back by pipe, as they may be secret.
QJsonObject evaluate(const QList<hcl::Attribute>& attributes, const QString& source)
{
    const QTemporaryDir folder;
    Command command{tofuProgram(), {"console", "-no-color"}, folder.path(), withoutVariables()};
    QString declarations;
    QStringList members;
    for (const hcl::Attribute& attribute : attributes) {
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
        const QString line = QRegularExpression(R"(line_(\d+)_)").match(said).captured(1);
        throw Error::input(source + (line.isEmpty() ? QString() : ':' + line) + " does not hold a plain value.",
                           QRegularExpression("Error: (.*)").match(said).captured(1) + '.',
                           "Put text in double quotes, and use no variable or function.");
    }
    return QJsonDocument::fromJson(QByteArray::fromBase64(output.out)).object();
}

QJsonObject readValuesFile(const QString& path)
{
    const QString text = readText(path, largestValuesFile);
    if (!path.endsWith(".json") && !text.trimmed().startsWith('{')) {
        const hcl::Block file = hcl::parse(text, path);
        if (!file.blocks.isEmpty()) {
            throw Error::input(QString("%1:%2 starts a block.").arg(path).arg(file.blocks.first().line),
                               "A values file holds only NAME = VALUE.", "Add the equals sign, or give a script with --script.");
        }
        return file.attributes.isEmpty() ? QJsonObject() : evaluate(file.attributes, path);
    }
    QJsonParseError problem;
    const QJsonDocument json = QJsonDocument::fromJson(text.toUtf8(), &problem);
    if (!json.isObject()) {
        throw Error::input(QString("%1:%2 is not a JSON object.").arg(path).arg(text.toUtf8().left(problem.offset).count('\n') + 1),
                           json.isNull() ? problem.errorString() + '.' : QString(), "Write it like {\"compute_node_count\": 2}.");
    }
    return json.object();
}

// The variable blocks, and the locals that their rules need. Each goes in a file named after it.
void writeDeclarations(const Module& module, const QJsonObject& values, bool complete, const QString& folder)
{
    QString all;
    for (const hcl::Block& variable : module.outline.blocksOf("variable")) {
        const QString name = variable.labels.value(0);
        const bool isAbsent = !complete && !values.contains(name) && module.requireInput(name).required;
        const QString text = isAbsent ? "variable \"" + name + "\" { default = null }" : variable.text;
        writeFile(folder + '/' + name + ".tf", text.toUtf8() + '\n');
        all += text;
    }
    QList<hcl::Attribute> unused;
    for (const hcl::Block& locals : module.outline.blocksOf("locals")) {
        unused << locals.attributes;
    }
    QString needed;
    for (qsizetype before = -1; before != unused.size();) {
        before = unused.size();
        unused.removeIf([&](const hcl::Attribute& local) {
            const bool isUsed = (all + needed).contains(QRegularExpression("\\blocal\\." + local.name + "(?![\\w-])"));
            needed += isUsed ? local.name + " = " + local.expression + '\n' : QString();
            return isUsed;
        });
    }
    writeFile(folder + "/0.locals.tf", ("locals {\n" + needed + "}\n").toUtf8());
}

} // namespace

QJsonValue valueFromText(const Input& input, const QString& text)
{
    const QString bare = text.trimmed();
    if (input.type == "string") {
        return text;
    }
    if (input.type == "number") {
        bool isNumber = false;
        const double number = bare.toDouble(&isNumber);
        return isNumber && std::isfinite(number) ? QJsonValue(number) : QJsonValue(text);
    }
    if (input.type == "bool") {
        return bare.toLower() == "true" || bare.toLower() == "false" ? QJsonValue(bare.toLower() == "true") : QJsonValue(text);
    }
    if (const QJsonArray json = QJsonDocument::fromJson('[' + bare.toUtf8() + ']').array(); json.size() == 1) {
        return json.first();
    }
    const bool isStructure = bare.startsWith('{') || bare.startsWith('[');
    return isStructure ? evaluate({{input.name, bare, 1}}, input.name).value(input.name) : QJsonValue(text);
}

QJsonObject gatherValues(const Module& module, const QStringList& files, const QStringList& assignments)
{
    QJsonObject values;
    for (const QString& file : files) {
        const QJsonObject read = readValuesFile(file);
        for (auto it = read.begin(); it != read.end(); ++it) {
            values[module.requireInput(it.key()).name] = it.value();
        }
    }
    for (const QString& assignment : assignments) {
        if (!assignment.contains('=')) {
            throw Error::input("--var " + assignment.left(60) + " has no value.", {}, "Write it as NAME=VALUE.");
        }
        const Input& input = module.requireInput(assignment.section('=', 0, 0).trimmed());
        values[input.name] = valueFromText(input, assignment.section('=', 1));
    }
    return values;
}

QList<Problem> checkValues(const Module& module, const QJsonObject& values, const Progress& progress, bool complete)
{
    const QTemporaryDir folder;
    writeDeclarations(module, values, complete, folder.path());

    // One value to a line, so that a line names its input. The file is our pipe, as values may be secret.
    const QStringList names = values.keys();
    QStringList lines;
    for (const QString& name : names) {
        lines << compactJson(name) + ':' + compactJson(values[name]);
    }
    QFile::link("/dev/stdin", folder.filePath("values.json"));
    const QStringList arguments{"plan", "-json", "-input=false", "-lock=false", "-var-file=values.json"};
    const Output output =
        run({tofuProgram(), arguments, folder.path(), withoutVariables(), ('{' + lines.join(",\n") + '}').toUtf8()}, progress);

    const TofuEvents events = TofuEvents::of(output.out + output.err);
    QList<Problem> problems;
    for (const Diagnostic& error : events.errors) {
        const QString name = error.file == "values.json" ? names.value(error.line - 1) : error.file.section('.', 0, 0);
        if (module.input(name) == nullptr) {
            throw events.failure("The module's inputs cannot be checked.", "Correct what OpenTofu names.");
        }
        static const QRegularExpression wrongType(R"(\AThe given value is not suitable for .*? declared at \S+ (.))");
        QString message = error.summary.startsWith("No value") ? "This input needs a value." : error.detail;
        if (const QRegularExpressionMatch match = wrongType.match(message); match.hasMatch()) {
            message.replace(0, match.capturedLength(), match.captured(1).toUpper());
        }
        // A rule that fails to run on a bad value says less than the rule that refused it.
        const auto same = std::find_if(problems.begin(), problems.end(), [&](const Problem& other) { return other.input == name; });
        if (same == problems.end()) {
            problems << Problem{name, message};
        }
    }
    if (!output.ok() && problems.isEmpty()) {
        throw events.failure("The module's inputs cannot be checked.", "Run `hpcdeck doctor`.");
    }
    return problems;
}

void requireValidValues(const Module& module, const QJsonObject& values, const Progress& progress, bool complete)
{
    const QList<Problem> problems = checkValues(module, values, progress, complete);
    QStringList lines;
    for (const Problem& problem : problems) {
        lines << problem.input + ": " + problem.message;
    }
    if (!problems.isEmpty()) {
        throw Error::input(problems.size() == 1 ? "An input is not valid." : "Some inputs are not valid.", lines.join('\n'),
                           "Nothing has changed. Correct that, and try again.", problems.first().input);
    }
}

} // namespace hpcdeck
