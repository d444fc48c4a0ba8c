#include "services/catalog/provider_names.h"

#include "services/core/files.h"

#include <QDir>
#include <QJsonArray>

namespace hpcdeck::catalog {
namespace {

const QJsonObject& providerFacts()
{
    static const QJsonObject facts = readJsonObject(":/providers.json");
    return facts;
}

} // namespace

QString providerWithoutCloud()
{
    return providerFacts()["without_cloud"].toString();
}

QStringList hpcProviders()
{
    QStringList providers = QDir(":/modules/hpc").entryList(QDir::Dirs, QDir::Name);
    providers.removeIf([](const QString& name) {
        return name == providerWithoutCloud() || descriptionOfProvider(name).isEmpty();
    });
    std::ranges::sort(providers, {},
                      [](const QString& name) { return descriptionOfProvider(name).value("order").toInt(); });
    return QStringList(providerWithoutCloud()) + providers;
}

QJsonObject descriptionOfProvider(const QString& provider)
{
    const QString file = ":/modules/hpc/" + provider + "/cloud.json";
    return QFile::exists(file) ? readJsonObject(file) : QJsonObject();
}

QStringList providersOfResources(const QStringList& types)
{
    QStringList providers;
    QJsonArray prefixes = providerFacts()["resource_types"].toArray();
    for (const QString& provider : hpcProviders().mid(1)) {
        prefixes << QJsonObject{{"prefix", descriptionOfProvider(provider).value("resource_prefix")},
                                {"provider", provider}};
    }
    for (const QJsonValue known : std::as_const(prefixes)) {
        const QString prefix = known["prefix"].toString();
        const auto isIts = [&](const QString& type) { return type.startsWith(prefix); };
        if (!prefix.isEmpty() && std::any_of(types.begin(), types.end(), isIts)) {
            providers << known["provider"].toString();
        }
    }
    providers.removeDuplicates();
    return providers;
}

} // namespace hpcdeck::catalog
