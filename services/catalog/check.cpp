#include "services/catalog/check.h"

#include "services/catalog/secrecy.h"
#include "services/catalog/values.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/process.h"
#include "services/core/text.h"
#include "services/tofu/events.h"
#include "services/tofu/tofu.h"

#include <QJsonDocument>
#include <QRegularExpression>
#include <QTemporaryDir>

namespace hpcdeck::catalog {
namespace {

// One variable of one part. All parts are checked in one folder, so each has a prefix on its variables and
// locals.
struct Declaration {
    QString input; // As the form calls it.
    QString variable;
    QString attributes;
    QStringList rules;
    QJsonValue value{QJsonValue::Undefined};
    bool secret = false;
};

QString prefixed(QString text, const QString& prefix)
{
    static const QRegularExpression named(R"((?<![\w.])(var|local)\.)");
    return text.replace(named, "\\1." + prefix);
}

bool mentions(const QString& text, const QString& name)
{
    for (qsizetype at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
        const QChar next = at + name.size() < text.size() ? text[at + name.size()] : ' ';
        if (!next.isLetterOrNumber() && next != '_' && next != '-') {
            return true;
        }
    }
    return false;
}

QString validationBlock(const QString& condition, const QString& message)
{
    return "validation {\ncondition = " + condition + "\nerror_message = " + hcl::literal(message) + "\n}";
}

// Some modules keep rules in metadata.yaml. Those on one plain value are put in OpenTofu's words.
QStringList rulesInMetadata(const Part& part, const Input& input)
{
    QStringList rules;
    const QString self = "var." + input.name;
    for (const QJsonValue validator : part.metadata["ghpc"]["validators"].toArray()) {
        const QJsonValue given = validator["inputs"];
        QString condition;
        if (!given["vars"].toArray().contains(input.name) || validator["level"] == "warning" ||
            !input.type.isPrimitive()) {
            continue;
        }
        if (validator["validator"] == "regex") {
            condition = "can(regex(" + hcl::literal(given["pattern"]) + ", " + self + "))";
        } else if (validator["validator"] == "allowed_enum" && given["case_sensitive"] != "false") {
            condition = "contains(" + hcl::literal(given["allowed"]) + ", tostring(" + self + "))";
        } else if (validator["validator"] == "range" && input.type.kind == Type::Kind::Number) {
            condition = self + " >= " + hcl::literal(given["min"].toString("-1e99")) + " && " + self +
                        " <= " + hcl::literal(given["max"].toString("1e99"));
        } else {
            continue;
        }
        const QString message =
            validator["error_message"].toString("The module's metadata.yaml refuses this value.");
        rules << validationBlock(self + " == null ? true : " + condition, message);
    }
    return rules;
}

// They are those of a variable of their own, as a variable's rule may not use a local that is made from it.
Declaration rulesInEntry(const Module& module, const QString& input, const QString& prefix)
{
    const QString name = "rules_on_" + input.section('.', -1);
    Declaration declaration{input, prefix + name, "default = true\n", {}};
    for (const QJsonValue rule : module.entry["rules"].toArray()) {
        if (rule["input"] == input) {
            const QString condition = rule["condition"].toVariant().toStringList().join(' ');
            declaration.rules << validationBlock(prefixed("var." + name + " && (" + condition + ')', prefix),
                                                 rule["message"].toString());
        }
    }
    return declaration;
}

// OpenTofu says that a value does not fit its type, but seldom where. This finds the likely place, and judges
// nothing.
std::optional<Path> misfitIn(const Type& type, const QJsonValue& value)
{
    if (type.kind == Type::Kind::Any || value.isNull()) {
        return std::nullopt;
    }
    if (type.isPrimitive()) {
        const bool isStructure = value.isObject() || value.isArray();
        const bool fits = !isStructure && (type.kind == Type::Kind::String ||
                                           !primitiveFromText(type, plainJson(value)).isString());
        return fits ? std::nullopt : std::optional(Path());
    }
    if (type.isKeyed() ? !value.isObject() : !value.isArray()) {
        return Path();
    }
    const QStringList keys = keysOf(value);
    if (std::any_of(type.members.begin(), type.members.end(), [&](const Type& member) {
            return !type.isCollection() && !member.optional && !keys.contains(member.name);
        })) {
        return Path();
    }
    for (const QString& key : keys) {
        if (const std::optional<Path> below = misfitIn(type.at(key), valueAt(value, {key}))) {
            return Path{key} + *below;
        }
    }
    return std::nullopt;
}

// For the place beside a field, so without the variable's name and file.
QString messageOf(const tofu::Diagnostic& error)
{
    if (error.detail.contains("included a sensitive value")) {
        return "The module refuses this value. Its reason quotes the secret, so it is not shown.";
    }
    static const QRegularExpression unfit(R"(\A(?:The given value is not suitable for .*? declared at \S+)"
                                          R"(|Unsuitable value for \S+ .*?:) (.))");
    const QRegularExpressionMatch match = unfit.match(error.detail);
    return match.captured(1).toUpper() + error.detail.mid(match.capturedLength());
}

// OpenTofu's diagnostics carry no code, so only their summaries tell one kind from another.
class Checker {
public:
    Checker(const Module& module, const QJsonObject& values, const CheckOptions& options)
        : m_module(module), m_values(values)
    {
        for (const QString& name : values.keys()) {
            resolve(module.requireInput(name), options);
        }
        for (qsizetype index = 0; index < module.parts.size(); ++index) {
            const Part& part = module.parts[index];
            if (!part.toggle.isEmpty() && values.contains(part.toggle) && !values[part.toggle].isBool()) {
                add({part.toggle, "Give true or false.", {part.toggle}});
            }
            if (part.isOn(values)) {
                declare(part, QString("hpcdeck%1_").arg(index), options.complete);
            }
        }
    }

    QList<Problem> check(const Progress& progress)
    {
        while (!attempt(progress)) {
        }
        const auto rank = [this](const Problem& problem) { return m_module.input(problem.input); };
        std::stable_sort(m_problems.begin(), m_problems.end(),
                         [&](const Problem& a, const Problem& b) { return rank(a) < rank(b); });
        return m_problems;
    }

private:
    // Empty, and the input unknown, where the secret cannot be read.
    QString secretAt(const Place& place, const QString& reference, const CheckOptions& options)
    {
        const QString& input = place.path.first();
        try {
            if (options.resolve) {
                return QString::fromUtf8(options.resolve(reference).reveal());
            }
        } catch (const Error& error) {
            m_problems << Problem{input, error.sentence(), place.path};
        }
        m_unknown << input;
        return {};
    }

    void resolve(const Input& input, const CheckOptions& options)
    {
        const auto real = [&](const Place& place, const QJsonValue& leaf) -> QJsonValue {
            m_secretInputs << input.name;
            if (!isReference(leaf)) {
                m_secrets << plainJson(leaf);
                return leaf;
            }
            const QString text = secretAt(place, leaf.toString(), options);
            m_secrets << text;
            if (place.type->members.empty()) {
                return text;
            }
            // A secret that stands for a list or an object is JSON.
            const QJsonArray json = QJsonDocument::fromJson('[' + text.toUtf8() + ']').array();
            return json.size() == 1 ? json.first() : text;
        };
        m_values[input.name] =
            replaceSecrets(Place::of(input), m_values.value(input.name), m_module.notSecret, real);
    }

    void declare(const Part& part, const QString& prefix, bool complete)
    {
        QStringList unknown;
        QList<Declaration> own;
        const QList<hcl::Block> variables = part.outline.blocksOf("variable");
        for (const Input& input : part.inputs) {
            const QString asked = part.askedAs[input.name];
            const bool isFed = !m_module.feedersOf(part, input.name, m_values).isEmpty();
            const bool isMissing = !m_values.contains(asked) && !isFed &&
                                   (input.required || m_module.requireInput(asked).required);
            if (isMissing && complete) {
                add({asked, "This input needs a value.", {asked}, true});
            }
            if (isMissing || m_unknown.contains(asked) || (isFed && !m_values.contains(asked))) {
                unknown << "var." + prefix + input.name;
                continue;
            }
            Declaration declaration{asked, prefix + input.name,   {},
                                    {},    m_values.value(asked), m_secretInputs.contains(asked)};
            const hcl::Block& block =
                *std::find_if(variables.begin(), variables.end(),
                              [&](const hcl::Block& other) { return other.labels.value(0) == input.name; });
            for (const hcl::Attribute& attribute : block.attributes) {
                if (attribute.name == "type" || attribute.name == "nullable") {
                    declaration.attributes += attribute.name + " = " + attribute.expression + '\n';
                }
            }
            if (!input.required) {
                declaration.attributes += "default = " + hcl::literal(input.defaultValue) + '\n';
            }
            for (const hcl::Block& rule : block.blocksOf("validation")) {
                declaration.rules << rule.text;
            }
            declaration.rules << rulesInMetadata(part, input);
            for (QString& rule : declaration.rules) {
                rule = prefixed(rule, prefix);
            }
            own << declaration;
            if (const Declaration more = rulesInEntry(m_module, asked, prefix); !more.rules.isEmpty()) {
                own << more;
            }
        }
        for (const hcl::Block& locals : part.outline.blocksOf("locals")) {
            for (const hcl::Attribute& local : locals.attributes) {
                m_locals[prefix + local.name] = prefixed(local.expression, prefix);
            }
        }
        m_declarations << own;
        dropRulesOn(unknown);
    }

    // Drops the locals and rules that need these names, directly or not. True where it dropped any.
    bool dropRulesOn(QStringList names)
    {
        qsizetype dropped = 0;
        for (qsizetype index = 0; index < names.size(); ++index) {
            const QString name = names[index];
            for (const QString& local : m_locals.keys()) {
                if (name == "local." + local || mentions(m_locals[local], name)) {
                    dropped += m_locals.remove(local);
                    names << "local." + local;
                }
            }
            for (Declaration& declaration : m_declarations) {
                dropped +=
                    declaration.rules.removeIf([&](const QString& rule) { return mentions(rule, name); });
            }
        }
        return dropped > 0;
    }

    // Returns the values file: one value to a line, so that a line names its input.
    QByteArray write(const QString& folder)
    {
        QString variables;
        QStringList lines;
        m_owners.clear();
        for (qsizetype index = 0; index < m_declarations.size(); ++index) {
            const Declaration& declaration = m_declarations[index];
            const auto append = [&](const QString& text, qsizetype rule) {
                variables += text + '\n';
                m_owners.insert(m_owners.size(), text.count('\n') + 1, {index, rule});
            };
            const QString mark = declaration.secret ? "sensitive = true" : "";
            append("variable \"" + declaration.variable + "\" {\n" + declaration.attributes + mark, -1);
            for (qsizetype rule = 0; rule < declaration.rules.size(); ++rule) {
                append(declaration.rules[rule], rule);
            }
            append("}", -1);
            QString line;
            if (!declaration.value.isUndefined()) {
                line = compactJson(declaration.variable) + ':' + compactJson(declaration.value) + ',';
            }
            lines << line;
        }
        writeFile(folder + "/variables.tf", variables.toUtf8());
        // Each local that the rules need has a file named after it.
        QStringList unused = m_locals.keys();
        for (qsizetype before = -1; before != unused.size();) {
            before = unused.size();
            unused.removeIf([&](const QString& name) {
                const bool isUsed = mentions(variables, "local." + name);
                if (isUsed) {
                    writeFile(folder + '/' + name + ".tf",
                              ("locals {\n" + name + " = " + m_locals[name] + "\n}\n").toUtf8());
                    variables += m_locals[name] + '\n';
                }
                return isUsed;
            });
        }
        return ('{' + lines.join('\n') + "\"//\":0}").toUtf8();
    }

    // False where a rule could not be run here, and has been dropped for another try.
    bool attempt(const Progress& progress)
    {
        const QTemporaryDir folder;
        // The file is our pipe, as values may be secret.
        QFile::link("/dev/stdin", folder.filePath("values.json"));
        const QStringList arguments{"plan", "-json", "-input=false", "-lock=false", "-var-file=values.json"};
        const Output output = run({tofu::tofuProgram(), arguments, folder.path(),
                                   tofu::tofuEnvironmentWithoutVariables(), write(folder.path())},
                                  progress, std::chrono::seconds(30));
        const tofu::TofuEvents events = tofu::TofuEvents::of(output.out + output.err);

        static const QRegularExpression needsMore(
            "^Reference to undeclared|unknown function|function provider|^Invalid function provider",
            QRegularExpression::CaseInsensitiveOption);
        bool dropped = false;
        QList<std::pair<qsizetype, qsizetype>> unrunnable;
        for (const tofu::Diagnostic& error : events.errors) {
            const auto owner = m_owners.value(error.line - 1, {-1, -1});
            if (error.file.startsWith("hpcdeck")) {
                dropped = dropRulesOn({"local." + error.file.chopped(3)}) || dropped;
            } else if (error.file == "variables.tf" && owner.second >= 0 &&
                       error.summary.contains(needsMore) && !unrunnable.contains(owner)) {
                unrunnable << owner;
            }
        }
        if (!dropped) {
            std::sort(unrunnable.rbegin(), unrunnable.rend());
            for (const auto& [index, rule] : unrunnable) {
                m_declarations[index].rules.removeAt(rule);
            }
        }
        if (dropped || !unrunnable.isEmpty()) {
            return false;
        }
        report(events, output.ok());
        return true;
    }

    // Its index; -1 where the error is about none.
    qsizetype declarationOf(const tofu::Diagnostic& error) const
    {
        if (error.file == "values.json") {
            return error.line - 1;
        }
        return error.file == "variables.tf" ? m_owners.value(error.line - 1, {-1, -1}).first : -1;
    }

    void report(tofu::TofuEvents events, bool passed)
    {
        // A rule that fails to run on a bad value says less than the rule that refused it.
        std::stable_partition(events.errors.begin(), events.errors.end(), [](const tofu::Diagnostic& error) {
            return error.summary.startsWith("Invalid value for");
        });
        for (tofu::Diagnostic& error : events.errors) {
            for (const QString& secret : std::as_const(m_secrets)) {
                error.detail = scrubbed(error.detail, secret);
            }
            error.detail.remove(QRegularExpression(R"(hpcdeck\d+_)"));
        }
        for (const tofu::Diagnostic& error : std::as_const(events.errors)) {
            const qsizetype index = declarationOf(error);
            if (index < 0 || index >= m_declarations.size()) {
                throw events.failure("The module's inputs cannot be checked.",
                                     "Correct what OpenTofu names.");
            }
            const QString& input = m_declarations[index].input;
            Path path{input};
            if (error.summary.contains("input variable")) {
                path << misfitIn(m_module.requireInput(input).type, m_values.value(input)).value_or(Path());
            }
            add({input, messageOf(error), path});
        }
        if (!passed && events.errors.isEmpty()) {
            throw Error("The module's inputs cannot be checked.", "OpenTofu exited with no error message.",
                        "Run `hpcdeck doctor`.");
        }
    }

    // Each input keeps its first.
    void add(const Problem& problem)
    {
        const auto isOfSameInput = [&](const Problem& other) { return other.input == problem.input; };
        if (std::none_of(m_problems.begin(), m_problems.end(), isOfSameInput)) {
            m_problems << problem;
        }
    }

    const Module& m_module;
    QJsonObject m_values;
    QStringList m_secrets;
    QStringList m_secretInputs;
    QStringList m_unknown;
    QList<Declaration> m_declarations;
    QMap<QString, QString> m_locals;
    // For each line of variables.tf, its declaration and its rule or -1.
    QList<std::pair<qsizetype, qsizetype>> m_owners;
    QList<Problem> m_problems;
};

} // namespace

QList<Problem> checkValues(const Module& module, const QJsonObject& values, const Progress& progress,
                           const CheckOptions& options)
{
    return Checker(module, values, options).check(progress);
}

void requireValidValues(const Module& module, const QJsonObject& values, const Progress& progress,
                        const CheckOptions& options)
{
    const QList<Problem> problems = checkValues(module, values, progress, options);
    QStringList lines;
    for (const Problem& problem : problems) {
        lines << problem.path.join('.') + ": " + problem.message;
    }
    if (!problems.isEmpty()) {
        throw Error::input(problems.size() == 1 ? "An input is not valid." : "Some inputs are not valid.",
                           lines.join('\n'), "Nothing has changed. Correct that, and try again.",
                           problems.first().input);
    }
}

} // namespace hpcdeck::catalog
