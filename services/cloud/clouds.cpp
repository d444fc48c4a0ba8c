#include "services/cloud/clouds.h"

#include "services/catalog/provider_names.h"
#include "services/cloud/provider.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/record.h"
#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::cloud {

const AccountField* Cloud::field(const QString& fieldName) const
{
    for (const AccountField& known : fields) {
        const QStringList names = known.otherNames + QStringList(known.variable);
        if (names.contains(fieldName, Qt::CaseInsensitive)) {
            return &known;
        }
    }
    return nullptr;
}

Cloud Cloud::describedByModule(const QString& name)
{
    const QJsonObject json = catalog::descriptionOfProvider(name);
    Cloud cloud{name};
    fromJson(json["title"], cloud.title);
    fromJson(json["files"], cloud.files);
    fromJson(json["where_to_get_keys"], cloud.whereToGetKeys);
    fromJson(json["typical_prices"], cloud.typicalPrices);
    fromJson(json["fields"], cloud.fields);
    fromJson(json["needs"], cloud.needs);
    fromJson(json["logins"], cloud.logins);
    fromJson(json["project_fields"], cloud.projectFields);
    fromJson(json["variables"], cloud.variables);
    fromJson(json["provider_source"], cloud.providerSource);
    fromJson(json["project_input"], cloud.projectInput);
    fromJson(json["region_variable"], cloud.regionVariable);
    fromJson(json["unique_inputs"], cloud.uniqueInputs);
    fromJson(json["billed_while_stopped"], cloud.billedWhileStopped);
    fromJson(json["price_of_disk_while_off"], cloud.priceOfDiskWhileOff);
    fromJson(json["flavors_wiped_by_stop"], cloud.flavorsWipedByStop);
    fromJson(json["parts_of_login"], cloud.partsOfLogin);
    fromJson(json["shares_variables"], cloud.sharesVariables);
    fromJson(json["has_no_prices"], cloud.hasNoPrices);
    fromJson(json["revokes_credential_first"], cloud.revokesCredentialFirst);
    fromJson(json["root_disk_gb"], cloud.rootDiskGb);
    fromJson(json["advice"], cloud.advice);
    fromJson(json["resource_types"], cloud.resourceTypes);
    return cloud;
}

bool Cloud::hasSeveralLogins(const vault::SecretValues& values) const
{
    const auto isGiven = [&](const QString& variable) { return values.contains(variable); };
    const auto isBegun = [&](const QStringList& login) { return std::ranges::any_of(login, isGiven); };
    return std::ranges::count_if(logins, isBegun) > 1;
}

QString Cloud::adviceOn(const QString& failure) const
{
    for (const QString& pattern : advice.keys()) {
        if (failure.contains(QRegularExpression(pattern))) {
            return advice[pattern].toString();
        }
    }
    return {};
}

QString valueIn(const vault::SecretValues& account, const QString& variable)
{
    return account.contains(variable) ? QString::fromUtf8(account.at(variable).reveal()) : QString();
}

ResourceType Cloud::type(const QString& typeName) const
{
    const auto found = std::ranges::find(resourceTypes, typeName, &ResourceType::type);
    return found != resourceTypes.end() ? *found : ResourceType();
}

const QList<Cloud>& knownClouds()
{
    static const QList<Cloud> clouds = [] {
        QList<Cloud> found;
        for (const Provider* provider : allProviders()) {
            found << *provider->cloud();
        }
        return found;
    }();
    return clouds;
}

QStringList cloudNames()
{
    QStringList names;
    for (const Cloud& cloud : knownClouds()) {
        names << cloud.name;
    }
    return names;
}

const Cloud& cloudCalled(const QString& name)
{
    if (const Cloud* cloud = providerCalled(name).cloud()) {
        return *cloud;
    }
    const QStringList names = cloudNames();
    throw Error::input("The provider \"" + name + "\" has no accounts.", {},
                       didYouMean(name, names) + "Accounts exist for: " + names.join(", ") + '.', "provider");
}

vault::SecretValues readAccountFile(const QString& cloudName, const QString& path, const QString& name)
{
    const Cloud& cloud = cloudCalled(cloudName);
    const AccountFile file{cloud, path, readText(path, largestAccountFile), name};
    vault::SecretValues values = providerCalled(cloudName).readAccount(file);
    if (values.empty()) {
        throw Error::input(path + " holds no " + cloud.name + " account.",
                           "Nothing in it sets " + cloud.fields.first().variable + " or its like.",
                           "Give " + cloud.files.left(1).toLower() + cloud.files.sliced(1) + '.');
    }
    return values;
}

} // namespace hpcdeck::cloud
