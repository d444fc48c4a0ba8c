#include "services/providers/clouds.h"

#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/providers/provider.h"

namespace hpcdeck::providers {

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

const QList<Cloud>& knownClouds()
{
    static const QList<Cloud> clouds = [] {
        QList<Cloud> found;
        for (const Provider* provider : allProviders()) {
            if (provider->cloud() != nullptr) {
                found << *provider->cloud();
            }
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

} // namespace hpcdeck::providers
