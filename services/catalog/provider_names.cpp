#include "services/catalog/provider_names.h"

#include "services/core/files.h"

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

QStringList providersOfResources(const QStringList& types)
{
    QStringList providers;
    for (const QJsonValue known : providerFacts()["resource_types"].toArray()) {
        const QString prefix = known["prefix"].toString();
        const auto isIts = [&](const QString& type) { return type.startsWith(prefix); };
        if (std::any_of(types.begin(), types.end(), isIts)) {
            providers << known["provider"].toString();
        }
    }
    providers.removeDuplicates();
    return providers;
}

} // namespace hpcdeck::catalog
