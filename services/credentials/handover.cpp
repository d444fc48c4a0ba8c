#include "services/credentials/handover.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/ssh/host_keys.h"
#include "services/vault/embedded.h"

#include <QHostAddress>
#include <QUrl>

namespace hpcdeck::credentials {
namespace {

void requireConsumerEntry(const Cluster& cluster)
{
    if (cluster.credentialsRef.isEmpty() && cluster.deployment.users.contains(cluster.access.user)) {
        throw Error::input(cluster.access.user +
                               " logs in with their own key, so there is no secret to hand over.",
                           {}, "Send them the details.");
    }
    if (!cluster::can(cluster, cluster::Ability::HandOver)) {
        throw Error::input(cluster.name + " has no user's entry in Vault.", {},
                           "Only a cluster of the hpc contract, or of a catalog entry that names its "
                           "accounts, can be handed over.");
    }
}

} // namespace

QString Handover::note() const
{
    const QString server = QUrl(vault).host();
    if (server != "localhost" && !QHostAddress(server).isLoopback()) {
        return {};
    }
    return "This Vault listens only on this machine, so a user elsewhere cannot reach it or unwrap a "
           "token. "
           "Copy the password and send it through a safe channel, or deploy with a Vault that they can "
           "reach.";
}

QString Handover::command() const
{
    return shellCommand({"ssh", "-p", QString::number(port), user + '@' + host});
}

QString Handover::summary() const
{
    const QString way = "Log in:       " + command() + "\nHost key:     " + fingerprint;
    if (reference.isEmpty()) {
        return way + "\nCredentials:  their own SSH key";
    }
    return way + "\nVault:        " + vault + "\nCredentials:  " + reference +
           (note().isEmpty() ? "" : "\n\n" + note());
}

QString Handover::text() const
{
    return summary() + (reference.isEmpty() ? "\n" : "\n\nA Vault policy for that entry alone:\n\n" + policy);
}

Handover handoverOf(const Cluster& cluster, Services& services)
{
    const store::Access& access = cluster.access;
    if (cluster.credentialsRef.isEmpty() && cluster.deployment.users.contains(access.user)) {
        return {access.host, access.port, access.user, ssh::fingerprintOf(access.headKey)};
    }
    requireConsumerEntry(cluster);
    // A colleague may have renewed the host keys. The request also starts the embedded Vault, which has an
    // address only while it runs.
    const vault::VaultEntry entry =
        services.vault(cluster).metadata(cluster.credentialsRef).value_or(vault::VaultEntry());
    QString key = entry.facts["host_key"].toString(access.headKey);
    if (key.isEmpty()) {
        key = access.hostKeys[cluster::headOf(cluster).knownAs()].toString();
    }
    const QString path = services.vault(cluster).apiPath(cluster.credentialsRef, "data");
    // In a policy these two match other entries, the admin's among them.
    if (path.endsWith('*') || path.split('/').contains("+")) {
        throw Error("No Vault policy can name " + cluster.credentialsRef + " alone.",
                    "Its path holds a wildcard.", "Move the entry.");
    }
    return {access.host,
            access.port,
            access.user,
            key.isEmpty() ? "see known_hosts" : ssh::fingerprintOf(key),
            cluster.vault.isEmbedded() ? vault::embedded::address() : cluster.vault.address,
            cluster.credentialsRef,
            "path " + catalog::hcl::literal(path) + " {\n  capabilities = [\"read\"]\n}\n"};
}

QString clipboardNote(HandoverSecret which)
{
    const QString where = " is on the clipboard for " + duration(clipboardLife.count()) + '.';
    if (which == HandoverSecret::Password) {
        return "The password" + where;
    }
    const QString life = duration(std::chrono::seconds(wrappingTokenLife).count());
    return "A wrapping token" + where + " `vault unwrap` turns it into the credentials, once, within " +
           life + '.';
}

void handOverSecret(const Cluster& cluster, HandoverSecret which, Services& services, Progress& progress,
                    const std::function<void(Secret)>& deliver)
{
    requireConsumerEntry(cluster);
    const auto hasOnlyKey = [&](const store::Login& login) {
        return login.reference == cluster.credentialsRef && !login.hasPassword;
    };
    if (which == HandoverSecret::Password && std::ranges::any_of(cluster.deployment.logins, hasOnlyKey)) {
        throw Error::input(cluster.access.user + " logs in with a key, and has no password.", {},
                           "Hand over a wrapping token instead, which the user can exchange for the key.");
    }
    if (which == HandoverSecret::Password) {
        progress.require({.title = "Put the password of " + cluster.access.user + " on the clipboard?",
                          .detail = "Any program of yours can read it there, for " +
                                    duration(clipboardLife.count()) +
                                    ". A wrapping token is safer: it works once."});
    }
    const QString what =
        which == HandoverSecret::Password ? "password to the clipboard" : "wrapping token to the clipboard";
    const QString whose =
        cluster.deployment.users.contains(cluster.access.user) ? cluster.access.user + "'s " : "";
    services.journal.act({.cluster = cluster.name, .operation = "handover", .detail = whose + what}, [&] {
        if (which == HandoverSecret::Password) {
            deliver(cluster::routeTo(cluster, cluster::Role::Consumer, services).last().password->copy());
        } else {
            deliver(services.vault(cluster).wrap(cluster.credentialsRef, wrappingTokenLife));
        }
    });
}

} // namespace hpcdeck::credentials
