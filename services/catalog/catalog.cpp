#include "services/catalog/catalog.h"

#include "services/catalog/entry.h"
#include "services/catalog/provider_names.h"
#include "services/catalog/traits.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/core/text.h"
#include "services/store/store.h"

#include <QDir>
#include <QRegularExpression>
#include <QTemporaryDir>

namespace hpcdeck::catalog {
namespace {

const QJsonObject& hpcHints()
{
    static const QJsonObject hints = readJsonObject(":/modules/hpc/hints.json");
    return hints;
}

void applyHpcHints(Module& module)
{
    QJsonArray hints = hpcHints()["inputs"].toArray();
    for (const QJsonValue hint : descriptionOfProvider(module.provider).value("inputs").toArray()) {
        const auto isSame = [&](const QJsonValue& usual) { return usual["name"] == hint["name"]; };
        if (const auto usual = std::find_if(hints.begin(), hints.end(), isSame); usual != hints.end()) {
            hints.erase(usual);
        }
        hints << hint;
    }
    applyHints(hints, module);

    QVariantMap presets = hpcHints()["presets"].toObject().toVariantMap();
    presets.insert(descriptionOfProvider(module.provider).value("presets").toObject().toVariantMap());
    module.presets = QJsonObject::fromVariantMap(presets);
    module.foldedPages = hpcHints()["folded"].toVariant().toStringList();
}

// Those of the providers are all there, as a resource's name tells whose it is.
QJsonObject hpcTitles()
{
    QVariantMap titles = hpcHints()["resources"].toObject().toVariantMap();
    for (const QString& provider : hpcProviders()) {
        titles.insert(descriptionOfProvider(provider).value("resources").toObject().toVariantMap());
    }
    return QJsonObject::fromVariantMap(titles);
}

QString addedFolder()
{
    return paths::data() + "/catalog";
}

CatalogItem itemOf(const QString& name, const QJsonObject& entry, bool added)
{
    CatalogItem item{.module = name, .title = entry["title"].toString(name), .added = added};
    fromJson(entry["source"], item.source);
    item.description = entry["description"].toString("Your module, from " + item.source.text());
    item.needs = needsOf(entry);
    item.needsFetching = !item.source.isOnThisMachine();
    return item;
}

Module hpcFor(const QString& provider)
{
    if (const QStringList known = hpcProviders(); !known.contains(provider)) {
        throw Error::input("The hpc module has no provider \"" + provider + "\".", {},
                           didYouMean(provider, known) + "Choose one of: " + known.join(", ") +
                               ". `hpcdeck module list` has modules for other clouds.",
                           "provider");
    }
    Module module = readHpc(builtInFolder() + "/hpc", provider);
    // The module's own default stays, so that no running cluster changes with it.
    for (const QJsonValue hint : hpcHints()["inputs"].toArray()) {
        for (Input& input : module.inputs) {
            if (input.name == hint["name"] && !hint["for_new_cluster"].isUndefined()) {
                input.defaultValue = hint["for_new_cluster"];
                input.supplied = true;
            }
        }
    }
    return module;
}

// Its URL is not the operator's to correct.
QString fetchReadyEntry(CatalogItem item, Progress& progress)
{
    try {
        return item.source.fetch(progress);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Input) {
            throw;
        }
        throw Error::input(
            item.title + " could not be fetched.", error.cause(),
            "It is fetched once. Check the network, or set HTTPS_PROXY. To take it from a mirror, run "
            "`git config --global url.MIRROR.insteadOf " +
                item.source.url + "`.",
            "module");
    }
}

Module moduleCalled(const QString& text, Progress& progress)
{
    const bool isName = text.contains(QRegularExpression(R"(\A[\w-]+\z)"));
    if (const QJsonObject entry = isName ? readyEntry(text) : QJsonObject(); !entry.isEmpty()) {
        const QString fetched = fetchReadyEntry(itemOf(text, entry, false), progress);
        return readEntry(text, entry, withOverlay(fetched, entry, ":/catalog"));
    }
    if (isName && QFileInfo::exists(addedFolder() + '/' + text)) {
        return readCopy(text, addedFolder() + '/' + text);
    }
    if (isName && !QFileInfo::exists(text)) {
        QStringList names;
        for (const CatalogItem& item : items()) {
            names << item.module;
        }
        names.removeDuplicates();
        throw Error::input("There is no module \"" + text + "\".", {},
                           didYouMean(text, names) + "The catalog holds: " + names.join(", ") + '.',
                           "module");
    }
    const Source source = Source::parse(text);
    return readSource(source.name(), source, progress);
}

} // namespace

QString builtInFolder()
{
    static const QString digest = digestOfFolder(":/modules");
    QString folder = makePrivateFolder(paths::cache() + "/modules") + '/' + digest;
    if (!QFileInfo::exists(folder)) {
        // It appears whole or not at all. Where another process wins the race, its copy is the same.
        const QTemporaryDir scratch(folder + "-XXXXXX");
        copyFolder(":/modules", scratch.path());
        QDir().rename(scratch.path(), folder);
    }
    return folder;
}

void entitle(const QString& moduleName, QList<Change>& changes)
{
    static const QRegularExpression resource(R"re(([\w-]+\.[\w-]+)(?:\["?(.*?)"?\])?\z)re");
    static const QJsonObject titles = hpcTitles();
    for (Change& change : changes) {
        if (moduleName != "hpc") {
            static const QRegularExpression modules(R"(\bmodule\.(main\.)?)");
            change.title = QString(change.address).remove(modules);
        } else {
            const QRegularExpressionMatch match = resource.match(change.address);
            change.title = titles[match.captured(1)].toString(match.captured());
            change.title.replace("{key}", match.captured(2));
        }
    }
}

Module readHpc(const QString& root, const QString& folder)
{
    Module module{.name = "hpc",
                  .provider = QDir(root + '/' + folder).dirName(),
                  .root = root,
                  .parts = {readPart(root, folder)}};
    module.inputs = module.first().inputs;
    applyHpcHints(module);
    return module;
}

QList<CatalogItem> items()
{
    QList<CatalogItem> all;
    for (const QString& provider : hpcProviders()) {
        const QJsonObject about = descriptionOfProvider(provider);
        all << CatalogItem{"hpc", provider, about["title"].toString(), about["description"].toString()};
    }
    for (const QFileInfo& file :
         QDir(":/catalog").entryInfoList({"*.json"}, QDir::Files, QDir::Name | QDir::Reversed)) {
        all << itemOf(file.baseName(), readJsonObject(file.filePath()), false);
    }
    for (const QString& name : QDir(addedFolder()).entryList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        try {
            all << itemOf(name, readJsonObject(addedFolder() + '/' + name + '/' + entryFile), true);
        } catch (const Error& error) {
            all << CatalogItem{.module = name, .title = name, .description = error.cause(), .added = true};
        }
    }
    return all;
}

Module module(const QString& nameOrSource, const QString& provider, Progress& progress)
{
    if (nameOrSource == "hpc") {
        return hpcFor(provider.isEmpty() ? providerWithoutCloud() : provider);
    }
    if (nameOrSource.startsWith("hpc/") && !QFileInfo::exists(nameOrSource)) {
        return hpcFor(nameOrSource.section('/', 1));
    }
    Module found = moduleCalled(nameOrSource, progress);
    if (!found.hasGeneratedRoot()) {
        if (!provider.isEmpty()) {
            found.provider = provider;
        }
        applyHpcHints(found);
    } else if (!provider.isEmpty() && provider != providerWithoutCloud() &&
               found.provider == providerWithoutCloud()) {
        // Its resources are in modules that it calls, so it could not tell.
        found.provider = provider;
        found.entry["accounts"] = QJsonArray{provider};
    } else if (!provider.isEmpty() && provider != found.provider) {
        throw Error::input("The provider of " + nameOrSource + " is " + found.provider + ", and not " +
                               provider + '.',
                           {}, "Leave --provider out.", "provider");
    }
    return found;
}

Module module(const QString& nameOrSource, const QString& provider)
{
    Progress unheard;
    return module(nameOrSource, provider, unheard);
}

Module add(const QString& name, const Source& source, bool replace, Progress& progress)
{
    store::requireSoundName(name, "module");
    const QString folder = makePrivateFolder(addedFolder()) + '/' + name;
    const bool isOurs = name == "hpc" || hpcProviders().contains(name) || !readyEntry(name).isEmpty();
    const QString taken = "The catalog has a module \"" + name + "\" already.";
    if (isOurs) {
        throw Error::input(taken, {}, "Choose another name.", "module");
    }
    if (QFileInfo::exists(folder) && !replace) {
        throw Error::input(taken, {},
                           "Choose another name, or run `hpcdeck module add --replace`. Clusters keep the "
                           "version that they have.",
                           "module");
    }
    const Module module = readSource(name, source, progress);
    const QTemporaryDir scratch(addedFolder() + "/.new-XXXXXX");
    copyModule(module, scratch.filePath("new"));
    readCopy(name, scratch.filePath("new"));
    QDir().rename(folder, scratch.filePath("old"));
    if (!QDir().rename(scratch.filePath("new"), folder)) {
        QDir().rename(scratch.filePath("old"), folder);
        throw Error("Cannot write " + folder + '.', qt_error_string(),
                    "Check its permissions, and the free space.");
    }
    return readCopy(name, folder);
}

void remove(const QString& name)
{
    store::requireSoundName(name, "module");
    if (QDir folder(addedFolder() + '/' + name); !folder.exists() || !folder.removeRecursively()) {
        throw Error::input("You have added no module \"" + name + "\".", {},
                           "`hpcdeck module list` shows them.");
    }
}

} // namespace hpcdeck::catalog
