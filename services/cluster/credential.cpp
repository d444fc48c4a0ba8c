#include "services/cluster/credential.h"

#include "services/cluster/kind.h"
#include "services/core/error.h"
#include "services/core/text.h"

namespace hpcdeck::cluster {

bool Credential::isOf(const Cluster& cluster) const
{
    return can(cluster, isPassword() ? Ability::Renew : Ability::ManageAccess);
}

QDateTime Credential::made(const Cluster& cluster) const
{
    if (isPassword()) {
        return cluster.renewed;
    }
    const QDateTime known = QDateTime::fromString(cluster.keysRenewed[version].toString(), Qt::ISODate);
    return known.isValid() ? known : cluster.created;
}

QDateTime Credential::due(const Cluster& cluster) const
{
    const int days = cluster.preferences.*maxAgeDays;
    return days > 0 ? made(cluster).addDays(days) : QDateTime();
}

bool Credential::isDue(const Cluster& cluster) const
{
    const QDateTime time = due(cluster);
    return !cluster.deployment.stopped && time.isValid() && time <= QDateTime::currentDateTimeUtc();
}

const QList<Credential>& allCredentials()
{
    using store::Preferences;
    static const QList<Credential> all{
        {"password",
         "the user's password",
         {},
         &Preferences::maxAgeDays,
         "Users stay logged in, and running jobs continue."},
        {"admin-key", "the admin's key", "admin_key", &Preferences::adminKeyMaxAgeDays,
         "Copies of the old admin's key stop working on every node."},
        {"host-keys", "the host keys", "host_keys", &Preferences::hostKeysMaxAgeDays,
         "Users' ssh will warn that the head's host key has changed. Send them the new fingerprint."},
        {"munge", "the munge key", "munge", &Preferences::mungeMaxAgeDays,
         "All running jobs are suspended for a few seconds and then resumed. No job starts during that "
         "time."},
    };
    return all;
}

const Credential& credentialCalled(const QString& name)
{
    QStringList names;
    for (const Credential& credential : allCredentials()) {
        if (credential.name == name) {
            return credential;
        }
        names << credential.name;
    }
    throw Error::input("There is no credential \"" + name.left(60) + "\".", {},
                       didYouMean(name, names) + "Choose " + names.join(", ") + " or all.");
}

QStringList credentialNames(const QStringList& given)
{
    QStringList asked = given.isEmpty() ? QStringList("password") : given;
    const bool isAll = asked.removeAll("all") > 0;
    std::for_each(asked.cbegin(), asked.cend(), credentialCalled);
    QStringList names;
    for (const Credential& credential : allCredentials()) {
        if (isAll || asked.contains(credential.name)) {
            names << credential.name;
        }
    }
    return names;
}

QString titleOfCredentials(const QStringList& names)
{
    QStringList titles;
    for (const QString& name : names) {
        titles << credentialCalled(name).title;
    }
    const QString last = titles.takeLast();
    return titles.isEmpty() ? last : titles.join(", ") + " and " + last;
}

int passwordVersion(const vault::VaultEntry& entry)
{
    const int marker = entry.fact("credentials_version").toInt();
    return marker > 0 ? marker : entry.version;
}

} // namespace hpcdeck::cluster
