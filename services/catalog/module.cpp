#include "services/catalog/module.h"

#include "services/catalog/provider_names.h"
#include "services/catalog/values.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/core/yaml.h"
#include "services/tofu/tofu.h"

#include <QDir>
#include <QJsonDocument>
#include <QRegularExpression>

#include <mutex>

namespace hpcdeck::catalog {
namespace {

// The list in a rule of the form contains([…], var.NAME), which may let null pass first.
QStringList choicesOf(const hcl::Block& variable)
{
    static const QRegularExpression rule(
        R"(\A\(?\s*(?:var\.[\w-]+\s*==\s*null\s*(?:\|\||\?\s*true\s*:)\s*)?)"
        R"(contains\(\s*(\[[^\]]*\])\s*,\s*var\.([\w-]+)\s*,?\s*\)\s*\)?\z)");
    for (const hcl::Block& validation : variable.blocksOf("validation")) {
        if (const auto match = rule.match(validation.expression("condition"));
            match.captured(2) == variable.labels.value(0)) {
            QStringList choices =
                QJsonDocument::fromJson('[' + hcl::items(match.captured(1)).join(',').toUtf8() + ']')
                    .toVariant()
                    .toStringList();
            choices.removeAll(QString());
            return choices;
        }
    }
    return {};
}

QStringList choicesInMetadata(const QJsonObject& metadata, const QString& name)
{
    for (const QJsonValue validator : metadata["ghpc"]["validators"].toArray()) {
        if (validator["validator"] == "allowed_enum" &&
            validator["inputs"]["vars"].toArray().contains(name)) {
            return validator["inputs"]["allowed"].toVariant().toStringList();
        }
    }
    return {};
}

void findUnreadDefaults(Type& type, QList<Type*>& unread)
{
    if (!type.defaultText.isEmpty() && type.defaultValue.isUndefined()) {
        unread << &type;
    }
    for (Type& member : type.members) {
        findUnreadDefaults(member, unread);
    }
}

// OpenTofu does not tell the defaults inside optional(), but it evaluates them when asked.
void readOptionalDefaults(QList<Input>& inputs)
{
    QList<Type*> unread;
    for (Input& input : inputs) {
        findUnreadDefaults(input.type, unread);
    }
    QList<hcl::Attribute> expressions;
    for (const Type* type : unread) {
        expressions << hcl::Attribute{QString::number(expressions.size()), type->defaultText};
    }
    const QJsonObject values = expressions.isEmpty() ? QJsonObject() : evaluate(expressions, "A default");
    for (qsizetype index = 0; index < unread.size(); ++index) {
        unread[index]->defaultValue = values[QString::number(index)];
    }
}

QStringList cloudsIn(const hcl::Block& outline)
{
    QStringList types;
    for (const hcl::Block& block : outline.blocksOf("resource") + outline.blocksOf("data")) {
        types << block.labels.value(0);
    }
    return providersOfResources(types);
}

void readInputs(const QString& path, Part& part)
{
    static const QRegularExpression deprecated(R"(\bDEPRECATED\b|(?i)\A\W*deprecated)");
    const QJsonObject described = tofu::describeModule(path);
    part.outputs = described["outputs"].toObject().keys();
    QSet<QString> seen;
    // OpenTofu does not tell their order.
    for (const hcl::Block& variable : part.outline.blocksOf("variable")) {
        const QString name = variable.labels.value(0);
        if (seen.contains(name)) {
            continue;
        }
        seen << name;
        const QJsonValue facts = described["variables"][name];
        const QString type = variable.expression("type");
        const QString description = facts["description"].toString().trimmed();
        part.inputs << Input{
            .name = name,
            .type = Type::parse(type),
            .typeText = type.isEmpty() ? "any" : type.simplified(),
            .description = description,
            .defaultValue = facts["default"],
            .required = facts["required"].toBool(),
            .sensitive = facts["sensitive"].toBool() || variable.expression("ephemeral") == "true",
            .nullable = variable.expression("nullable") != "false",
            .deprecated = description.contains(deprecated) || !variable.expression("deprecated").isEmpty(),
            .label = name,
            .choices = choicesOf(variable)};
    }
    readOptionalDefaults(part.inputs);
}

} // namespace

bool Module::hasGeneratedRoot() const
{
    return parts.size() > 1 || input("deployment_id") == nullptr || input("cloud_account") == nullptr ||
           input("requester_unique_id") == nullptr;
}

const Input* Module::input(const QString& inputName) const
{
    const auto found = std::find_if(inputs.begin(), inputs.end(),
                                    [&](const Input& input) { return input.name == inputName; });
    return found == inputs.end() ? nullptr : &*found;
}

QStringList Module::inputNames() const
{
    QStringList names;
    for (const Input& each : inputs) {
        names << each.name;
    }
    return names;
}

const Input& Module::requireInput(const QString& inputName) const
{
    if (const Input* found = input(inputName)) {
        return *found;
    }
    throw Error::input("The module has no input \"" + inputName.left(80) + "\".", {},
                       didYouMean(inputName, inputNames()) + "`hpcdeck module inputs` lists them.",
                       inputName);
}

QStringList Module::feedersOf(const Part& part, const QString& inputName, const QJsonObject& values) const
{
    QStringList feeders = part.feeders.value(inputName);
    for (const Part& other : parts) {
        feeders.removeIf(
            [&](const QString& feeder) { return !other.isOn(values) && feeder.startsWith(other.id + '.'); });
    }
    return feeders;
}

QStringList Module::clouds(const QJsonObject& values) const
{
    QStringList all = entry["accounts"].toVariant().toStringList();
    for (const Part& part : parts) {
        if (part.isOn(values)) {
            all << part.clouds;
        }
    }
    all.removeDuplicates();
    return all;
}

Part readPart(const QString& root, const QString& folder)
{
    const QString path = QDir::cleanPath(root + '/' + folder);
    Part part{.folder = folder, .outline = hcl::parseFolder(path)};
    if (QDir(path).entryList({"*.tf", "*.tofu", "*.tf.json"}, QDir::Files).isEmpty()) {
        throw Error::input(path + " holds no module.",
                           QFileInfo::exists(path) ? "It has no .tf file." : "There is no such folder.",
                           "Give the folder that holds the module's variables.", "module");
    }

    // An operation reads its module several times, and each asks OpenTofu.
    static std::mutex mutex;
    static QHash<QString, Part> known;
    QString text;
    for (const hcl::Block& block : part.outline.blocks) {
        text += block.text;
    }
    std::unique_lock lock(mutex);
    if (!known.contains(text) || text.isEmpty()) {
        lock.unlock();
        readInputs(path, part);
        lock.lock();
        known[text] = part;
    }
    part.inputs = known[text].inputs;
    part.outputs = known[text].outputs;
    lock.unlock();

    part.clouds = cloudsIn(part.outline);
    if (QFile::exists(path + "/metadata.yaml")) {
        part.metadata = parseYaml(readText(path + "/metadata.yaml"), path + "/metadata.yaml").toObject();
    }
    for (Input& input : part.inputs) {
        if (input.choices.isEmpty() && input.type.isPrimitive()) {
            input.choices = choicesInMetadata(part.metadata, input.name);
        }
        part.askedAs[input.name] = input.name;
    }
    return part;
}

} // namespace hpcdeck::catalog
