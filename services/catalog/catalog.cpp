#include "services/catalog/catalog.h"

#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QCryptographicHash>
#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QTemporaryDir>

namespace hpcdeck {
namespace {

QJsonObject hintsOf(const QString& moduleName)
{
    const QString file = ":/modules/" + moduleName + "/hints.json";
    return QFile::exists(file) ? QJsonDocument::fromJson(readFile(file)).object() : QJsonObject();
}

QString digestOfBuiltIns()
{
    QStringList files;
    for (QDirIterator it(":/modules", QDir::Files, QDirIterator::Subdirectories); it.hasNext();) {
        files << it.next();
    }
    files.sort();
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (const QString& file : files) {
        hash.addData(file.toUtf8() + readFile(file));
    }
    return hash.result().toHex().left(16);
}

} // namespace

QList<Provider> Catalog::providers()
{
    QList<Provider> providers;
    for (const QJsonValue hint : hintsOf("hpc").value("providers").toArray()) {
        providers << Provider{hint["name"].toString(), hint["title"].toString(), hint["description"].toString()};
    }
    return providers;
}

QString Catalog::builtInFolder()
{
    static const QString digest = digestOfBuiltIns();
    QString folder = makePrivateFolder(paths::cache() + "/modules") + '/' + digest;
    if (!QFileInfo::exists(folder)) {
        // It appears whole or not at all. Where another process wins the race, its copy is the same.
        const QTemporaryDir scratch(folder + "-XXXXXX");
        copyFolder(":/modules", scratch.path());
        QDir().rename(scratch.path(), folder);
    }
    return folder;
}

void Catalog::entitle(const QString& moduleName, QList<Change>& changes)
{
    static const QRegularExpression resource(R"re(([\w-]+\.[\w-]+)(?:\["?(.*?)"?\])?\z)re");
    const QJsonValue titles = hintsOf(moduleName).value("resources");
    for (Change& change : changes) {
        const QRegularExpressionMatch match = resource.match(change.address);
        change.title = titles[match.captured(1)].toString(match.captured()).replace("{key}", match.captured(2));
    }
}

Module Catalog::withHints(Module module)
{
    const QJsonArray hints = hintsOf(module.name).value("inputs").toArray();
    QList<Input> ordered;
    for (const QJsonValue hint : hints) {
        if (const Input* known = module.input(hint["name"].toString())) {
            Input& input = ordered.emplace_back(*known);
            input.label = hint["label"].toString(input.label);
            input.page = hint["page"].toString();
            input.hidden = hint["hidden"].toBool() || (hint["cloud_only"].toBool() && module.provider == "local");
            module.inputs.removeIf([&](const Input& other) { return other.name == input.name; });
        }
    }
    module.inputs = ordered + module.inputs;
    return module;
}

Module Catalog::module(const QString& name, const QString& provider)
{
    if (name != "hpc") {
        throw Error::input("There is no module \"" + name + "\".", {}, "The catalog holds: hpc.", "module");
    }
    QStringList known;
    for (const Provider& other : providers()) {
        known << other.name;
    }
    if (!known.contains(provider)) {
        throw Error::input("There is no provider \"" + provider + "\".", {},
                           didYouMean(provider, known) + "Choose one of: " + known.join(", ") + '.', "provider");
    }

    const std::scoped_lock lock(m_mutex);
    const QString key = name + '/' + provider;
    if (!m_read.contains(key)) {
        Module module = readModule(builtInFolder() + '/' + name, provider);
        module.name = name;
        module.provider = provider;
        m_read[key] = withHints(module);
    }
    return m_read[key];
}

} // namespace hpcdeck
