#include "services/credentials/lock_out.h"

#include "services/cluster/login.h"
#include "services/credentials/trial_login.h"

namespace hpcdeck::credentials {
namespace {

// Empty where Vault has none, or cannot be read.
Secret publishedPassword(const Cluster& cluster, Services& services)
{
    try {
        vault::SecretValues values =
            services.vault(cluster).read(cluster.credentialsRef).value_or(vault::SecretValues());
        return std::move(values["password"]);
    } catch (const Error&) {
        return {};
    }
}

} // namespace

QString consumersStanding(const Cluster& cluster, const Secret& before, Services& services)
{
    const QString& user = cluster.access.user;
    const Secret published = publishedPassword(cluster, services);
    ssh::Endpoint login = cluster::headOf(cluster);
    login.password = std::make_shared<Secret>(published.isEmpty() ? before.copy() : published.copy());
    if (login.password->isEmpty()) {
        return user + " is locked out: Vault has no password for them.";
    }
    try {
        Progress unasked;
        if (!logsInUnnoted(login, cluster, services, unasked)) {
            return user + " is locked out: the head has a new password, which cannot be had from Vault.";
        }
    } catch (const Error&) {
        return user + " may be locked out: the head cannot be asked which password it has.";
    }
    if (*login.password == before) {
        return user + " still logs in with the old password.";
    }
    return user + " logs in with the new password, which is in Vault.";
}

} // namespace hpcdeck::credentials
