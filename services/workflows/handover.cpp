#include "services/workflows/handover.h"

#include "services/core/text.h"
#include "services/ssh/host_keys.h"
#include "services/vault/embedded.h"
#include "services/workflows/login.h"

namespace hpcdeck {
namespace {

void requireConsumerEntry(const Cluster& cluster)
{
    if (cluster.credentialsRef.isEmpty() || cluster.access.host.isEmpty()) {
        throw Error::input(cluster.name + " has no consumer's entry in Vault.", {},
                           "Only a cluster deployed to the hpc contract can be handed over.");
    }
}

} // namespace

QString Handover::text() const
{
    return QString("Log in:       %1\nHost key:     %2\nVault:        %3\nCredentials:  %4\n\nA Vault policy for that entry alone:\n\n%5")
        .arg(shellCommand({"ssh", "-p", QString::number(port), user + '@' + host}), fingerprint, vault, reference, policy);
}

Handover handoverOf(const Cluster& cluster, Services& with)
{
    requireConsumerEntry(cluster);
    const Access& access = cluster.access;
    const QString key = access.headKey.isEmpty() ? access.hostKeys[headOf(cluster).knownAs()].toString() : access.headKey;
    const QString path = with.vault(cluster).apiPath(cluster.credentialsRef, "data");
    // In a policy these two match other entries, the admin's among them.
    if (path.endsWith('*') || path.split('/').contains("+")) {
        throw Error("No Vault policy can name " + cluster.credentialsRef + " alone.", "Its path holds a wildcard.", "Move the entry.");
    }
    // The embedded Vault has an address only while it runs, and a request starts it.
    if (cluster.vault.isEmbedded()) {
        with.vault(cluster).metadata(cluster.credentialsRef);
    }
    return {access.host,
            access.port,
            access.user,
            key.isEmpty() ? "see known_hosts" : fingerprintOf(key),
            cluster.vault.isEmbedded() ? embeddedVault::address() : cluster.vault.address,
            cluster.credentialsRef,
            "path " + hcl::literal(path) + " {\n  capabilities = [\"read\"]\n}\n"};
}

QString noteOnGift(Gift gift)
{
    const QString where = " is on the clipboard for " + duration(clipboardLife.count()) + '.';
    return gift == Gift::Password ? "The password" + where
                                  : "A wrapping token" + where + " `vault unwrap` turns it into the credentials, once, within " +
                                        duration(std::chrono::seconds(wrappingTokenLife).count()) + '.';
}

void giveSecret(const Cluster& cluster, Gift gift, Services& with, Progress& progress, const std::function<void(Secret)>& deliver)
{
    requireConsumerEntry(cluster);
    if (gift == Gift::Password) {
        progress.require({.title = "Put the password of " + cluster.access.user + " on the clipboard?",
                          .detail = "Any program of yours can read it there, for " + duration(clipboardLife.count()) +
                                    ". A wrapping token is safer: it works once."});
    }
    const QString what = gift == Gift::Password ? "password to the clipboard" : "wrapping token to the clipboard";
    with.journal.act({.cluster = cluster.name, .operation = "handover", .detail = what}, [&] {
        deliver(gift == Gift::Password ? routeTo(cluster, Role::Consumer, with).last().password->copy()
                                       : with.vault(cluster).wrap(cluster.credentialsRef, wrappingTokenLife));
    });
}

} // namespace hpcdeck
