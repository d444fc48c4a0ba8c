#include "services/catalog/entry.h"

#include "services/catalog/provider_names.h"
#include "services/catalog/traits.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/record.h"
#include "services/core/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QRegularExpression>

#include <future>

namespace hpcdeck::catalog {
namespace {

constexpr int mostParts = 64;

Error brokenEntry(const Module& module, const QString& why)
{
    return Error::input("The entry " + module.name + " is not valid.", why,
                        "Correct its " + QString(entryFile) + '.', "module");
}

QString folderAbove(const QStringList& folders)
{
    QString root = folders.first();
    for (const QString& folder : folders) {
        while (root != "/" && !(folder + '/').startsWith(root + '/')) {
            root = QFileInfo(root).path();
        }
    }
    return root;
}

QStringList foldersOf(const Module& module)
{
    QStringList folders;
    for (const Part& part : module.parts) {
        folders << QDir(module.root + '/' + part.folder).canonicalPath();
    }
    return folders;
}

// Each runs OpenTofu, so a few are read at once.
void readParts(const QJsonArray& listed, Module& module)
{
    constexpr qsizetype atOnce = 8;
    for (qsizetype start = 0; start < listed.size(); start += atOnce) {
        std::vector<std::future<Part>> reading;
        for (qsizetype index = start; index < std::min(start + atOnce, listed.size()); ++index) {
            reading.push_back(
                std::async(std::launch::async, readPart, module.root, listed[index]["folder"].toString(".")));
        }
        for (std::future<Part>& part : reading) {
            module.parts << part.get();
        }
    }
}

// A part takes the outputs of those that it uses, where it has an input of the same name. It uses only
// earlier ones.
void connectPart(const QJsonValue& listed, qsizetype index, Module& module)
{
    Part& part = module.parts[index];
    const auto earlier = [&](const QString& id) -> const Part& {
        const auto end = module.parts.begin() + index;
        const auto found =
            std::find_if(module.parts.begin(), end, [&](const Part& other) { return other.id == id; });
        if (found == end) {
            throw brokenEntry(module, part.id + " uses \"" + id +
                                          "\", and no module of that id is listed before it.");
        }
        return *found;
    };
    for (const QString& id : listed["use"].toVariant().toStringList()) {
        for (const QString& output : earlier(id).outputs) {
            if (part.askedAs.contains(output) && output != "labels") {
                part.feeders[output] << id + '.' + output;
            }
        }
    }
    const QJsonObject wires = listed["wires"].toObject();
    for (const QString& input : wires.keys()) {
        const QString feeder = wires[input].toString();
        if (!part.askedAs.contains(input) ||
            !earlier(feeder.section('.', 0, 0)).outputs.contains(feeder.section('.', 1))) {
            throw brokenEntry(module, part.id + " has no input \"" + input + "\", or there is no output \"" +
                                          feeder + "\" to feed it.");
        }
        part.feeders[input] = {feeder};
    }
}

void requireUsed(const Module& module)
{
    QStringList feeders;
    for (const Part& part : module.parts) {
        for (const QStringList& some : part.feeders) {
            feeders << some;
        }
    }
    for (const Part& part : module.parts) {
        const bool isUsed = std::any_of(feeders.begin(), feeders.end(), [&](const QString& feeder) {
            return feeder.startsWith(part.id + '.');
        });
        if (!isUsed && part.metadata["ghpc"]["has_to_be_used"].toString().toLower() == "true") {
            throw brokenEntry(
                module,
                "The module " + part.id +
                    " has to be used, as its metadata.yaml says, and no other takes an output of it.");
        }
    }
}

// The inputs that all parts share.
QStringList commonInputs(const Module& module)
{
    QStringList common{"project_id", "region", "zone", "deployment_name", "labels"};
    if (module.entry.contains("common")) {
        common = module.entry["common"].toVariant().toStringList();
    }
    return common << "credentials_version";
}

void addToggle(const QJsonValue& listed, Part& part, Module& module)
{
    part.toggle = "use_" + part.id;
    module.inputs << Input{.name = part.toggle,
                           .type = {Type::Kind::Bool},
                           .typeText = "bool",
                           .description = listed["description"].toString(),
                           .defaultValue = false,
                           .nullable = false,
                           .label = listed["title"].toString(part.id),
                           .page = "Options"};
}

// Of two parts' common input, the one that needs a value decides how it is asked for.
void mergeCommon(Input& known, const Input& other)
{
    const bool sensitive = known.sensitive || other.sensitive;
    if (!known.required && !known.supplied && (other.required || other.supplied)) {
        known = other;
    }
    known.sensitive = sensitive;
}

// A common input is asked once. Any other is named after its part, unless that is the main one.
void askFor(const QJsonValue& listed, Part& part, Module& module)
{
    const QStringList common = commonInputs(module);
    const QJsonObject obvious{
        {"labels", QJsonObject()}, {"deployment_name", "{NAME}"}, {"credentials_version", "1"}};
    const bool alone = module.parts.size() == 1;
    const QString title = listed["title"].toString(part.id);
    if (listed["optional"].toBool()) {
        addToggle(listed, part, module);
    }
    for (Input input : part.inputs) {
        const bool isCommon = !alone && common.contains(input.name);
        for (const QString& feeder : part.feeders.value(input.name)) {
            input.fedBy << feeder.section('.', 0, 0);
        }
        // The common value comes first, as it does in a blueprint.
        if (isCommon) {
            input.fedBy.clear();
        }
        if (part.metadata.value("ghpc")["inject_module_id"] == input.name) {
            input.defaultValue = part.id;
            input.supplied = true;
        } else if (input.required && obvious.contains(input.name)) {
            input.defaultValue = obvious[input.name];
            input.supplied = true;
        }
        input.required = input.required && !input.supplied && input.fedBy.isEmpty();
        input.section = alone || isCommon ? QString() : title;
        input.hidden = input.name == "credentials_version";
        const QString name =
            alone || isCommon || listed["main"].toBool() ? input.name : part.id + '.' + input.name;
        part.askedAs[input.name] = name;
        input.name = name;

        const auto same = std::find_if(module.inputs.begin(), module.inputs.end(),
                                       [&](const Input& other) { return other.name == name; });
        if (same == module.inputs.end()) {
            module.inputs << input;
        } else if (!isCommon) {
            throw brokenEntry(module, "Two of its inputs are called " + name + '.');
        } else {
            mergeCommon(*same, input);
        }
    }
}

} // namespace

void applyHints(const QJsonArray& hints, Module& module)
{
    QList<Input> ordered;
    for (const QJsonValue hint : hints) {
        const auto known = std::find_if(module.inputs.begin(), module.inputs.end(),
                                        [&](const Input& other) { return other.name == hint["name"]; });
        if (known == module.inputs.end()) {
            continue;
        }
        Input& input = *known;
        input.label = hint["label"].toString(input.label);
        input.page = hint["page"].toString(input.page);
        input.description = hint["help"].toString(input.description);
        const bool isLocal = module.provider == providerWithoutCloud();
        input.hidden = hint["hidden"].toBool() || (hint["cloud_only"].toBool() && isLocal);
        input.columns =
            hint[isLocal && hint["local_columns"].isArray() ? "local_columns" : "columns"].toArray();
        if (hint["type"].isString()) {
            input.type = Type::parse(hint["type"].toString());
        }
        if (hint["choices"].isArray()) {
            input.choices = hint["choices"].toVariant().toStringList();
        }
        input.required = hint["required"].toBool(input.required);
        if (!hint["value"].isUndefined()) {
            input.defaultValue = hint["value"];
            input.supplied = true;
            input.required = false;
        }
        const QJsonObject members = hint["set"].toObject();
        for (const QString& path : members.keys()) {
            input.defaultValue = withValueAt(input.defaultValue, path.split('.'), members[path]);
            input.supplied = true;
        }
        if (hint["page"].isString()) {
            ordered << input;
            module.inputs.erase(known);
        }
    }
    module.inputs = ordered + module.inputs;
}

void requireSoundProof(const Module& module)
{
    const QJsonValue proof = module.entry["proof"];
    const bool bySsh =
        (proof["ssh"] == "password" || proof["ssh"] == "key") && module.entry["ssh"].isObject();
    const bool byCommand = proof["command"][0].isString();
    if (!proof.isUndefined() && (!proof["secret"].isString() || bySsh == byCommand)) {
        throw brokenEntry(module,
                          "\"proof\" takes the output \"secret\", and either a \"command\" as a list of "
                          "words, or \"ssh\": \"password\" or \"key\" beside the entry's own \"ssh\".");
    }
}

Module readEntry(const QString& name, QJsonObject entry, const QString& base)
{
    const bool isBare = !entry.contains("modules");
    QJsonArray listed = isBare ? QJsonArray{QJsonObject{{"id", "main"}}} : entry["modules"].toArray();
    Module module{.name = name,
                  .root = base,
                  .entry = entry,
                  .notSecret = entry["not_secret"].toVariant().toStringList()};
    if (listed.isEmpty() || listed.size() > mostParts) {
        throw brokenEntry(module, QString("\"modules\" must list from 1 to %1 modules.").arg(mostParts));
    }
    requireSoundProof(module);
    readParts(listed, module);

    const QStringList folders = foldersOf(module);
    module.root = folderAbove(neededFolders(folders));
    QStringList ids;
    for (qsizetype index = 0; index < listed.size(); ++index) {
        Part& part = module.parts[index];
        part.id = listed.at(index)["id"].toString();
        if (!part.id.contains(QRegularExpression(R"(\A[A-Za-z][\w-]*\z)")) || ids.contains(part.id)) {
            throw brokenEntry(module, "The id \"" + part.id +
                                          "\" is taken, or is not made of letters, digits, - and _.");
        }
        ids << part.id;
        part.folder = QDir(module.root).relativeFilePath(folders[index]);
        listed[index] = withValueAt(listed.at(index), {"folder"}, part.folder);
        connectPart(listed.at(index), index, module);
        askFor(listed.at(index), part, module);
    }
    // A module that is only looked at has nobody to use it.
    if (module.parts.size() > 1) {
        requireUsed(module);
    }
    module.entry["modules"] = listed;
    module.provider = module.clouds().value(0, providerWithoutCloud());
    applyHints(entry["inputs"].toArray(), module);
    module.presets = module.entry.value("presets").toObject();
    return module;
}

QString withOverlay(const QString& fetched, const QJsonObject& entry, const QString& beside)
{
    const QString overlay = entry["overlay"].toString();
    if (overlay.isEmpty()) {
        return fetched;
    }
    if (overlay.contains(QRegularExpression(R"([^\w-])")) || !QFileInfo(beside + '/' + overlay).isDir()) {
        throw Error::input("The entry's overlay \"" + overlay.left(60) +
                               "\" is not a folder beside its file.",
                           {}, "Correct its " + QString(entryFile) + '.', "module");
    }
    return laidOver(fetched, beside + '/' + overlay);
}

Module readSource(const QString& name, Source source, Progress& progress)
{
    const QFileInfo place(source.fetch(progress));
    if (place.isFile() && place.suffix() != "json") {
        throw Error::input(place.filePath() + " is a file.", {},
                           "Give the module's folder, or an entry's JSON file.", "module");
    }
    const QString file = place.isFile() ? place.filePath() : place.filePath() + '/' + entryFile;
    QJsonObject entry = QFile::exists(file) ? readJsonObject(file) : QJsonObject();
    QString base = QFileInfo(file).path();
    if (entry["source"].toObject().contains("git") && !entry["copied"].toBool()) {
        source = {};
        fromJson(entry["source"], source);
        base = withOverlay(source.fetch(progress), entry, base);
    }
    entry["source"] = toJson(source);
    return readEntry(name, entry, base);
}

void copyModule(const Module& module, const QString& to)
{
    if (module.entry.isEmpty()) {
        copyFolder(module.root, to);
        return;
    }
    copyNeededFolders(neededFolders(foldersOf(module)), QDir(module.root).canonicalPath(), to);
    QJsonObject entry = module.entry;
    entry["copied"] = true;
    writeFile(to + '/' + entryFile, QJsonDocument(entry).toJson());
}

Module readCopy(const QString& name, const QString& folder)
{
    QJsonObject entry = readJsonObject(folder + '/' + entryFile);
    const bool isOfReadyEntry = entry.value("source")["commit"] == readyEntry(name).value("source")["commit"];
    if (isOfReadyEntry && traitsIn(entry).isEmpty()) {
        const QJsonObject traits = traitsOfOlderCopy(name);
        for (const QString& key : traits.keys()) {
            entry[key] = traits[key];
        }
    }
    return readEntry(name, entry, folder);
}

} // namespace hpcdeck::catalog
