#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/vault/embedded.h"
#include "services/workflows/vault_check.h"

#include <QJsonArray>

namespace hpcdeck {
namespace {

// A cluster's own entry is in the Vault that it was made with, whichever is current.
Vault& vaultHolding(const QString& path, Services& with)
{
    const QList<Cluster> clusters = with.store.clusters();
    if (ownerOf(path, with.vault().settings(), clusters).isEmpty()) {
        for (const Cluster& cluster : clusters) {
            if (!ownerOf(path, cluster.vault, {cluster}).isEmpty()) {
                return with.vault(cluster);
            }
        }
    }
    return with.vault();
}

QJsonObject entryJson(const VaultEntry& entry, const QString& owner)
{
    QJsonObject versions;
    for (const VaultVersion& version : entry.versions) {
        versions[QString::number(version.number)] = version.state + ", from " + version.created.toString(Qt::ISODate);
    }
    return {{"path", entry.path},
            {"keys", entry.kvVersion == 2 && !entry.denied ? QJsonValue(QJsonArray::fromStringList(entry.keys)) : QJsonValue()},
            {"version", entry.version > 0 ? QJsonValue(entry.version) : QJsonValue()},
            {"updated", orNull(entry.updated)},
            {"created", orNull(entry.created)},
            {"deleted", entry.deleted},
            {"versions", versions},
            {"metadata", entry.facts},
            {"cluster", orNull(owner)},
            {"note", orNull(entry.note())}};
}

} // namespace

void addVault(const Subcommand& root)
{
    const Subcommand vault = root.add("vault", "Browse and check Vault, without ever reading a value", "vault ls -r secret");

    const Subcommand list = vault.add("ls", "List a folder, or the mounts", "vault ls -rl secret/local");
    const QString& folder = list.text("[PATH]", "The folder, with its mount");
    const bool& recursive = list.flag("-r,--recursive", "Every entry below it");
    const bool& detailed = list.flag("-l,--long", "With versions and times");
    list.reports().runs([&](Context& context) {
        Vault& server = context.services().vault();
        const QList<VaultEntry> entries = recursive ? server.listAll(folder) : server.list(folder);
        context.print(entriesTable(detailed ? server.withMetadata(entries) : entries, detailed));
        return Done;
    });

    const Subcommand show = vault.add("show", "Show an entry's key names, versions and times", "vault show secret/ovh/acme/r42/simpl_user");
    const QString& path = show.text("PATH", "The entry, with its mount");
    show.reports(false).runs([&](Context& context) {
        Vault& server = vaultHolding(path, context.services());
        const VaultEntry entry = server.describe(path);
        context.print(entryJson(entry, ownerOf(entry.path, server.settings(), context.services().store.clusters())));
        return Done;
    });

    const Subcommand check = vault.add("check", "Compare Vault with the clusters; exit 3 if they differ", "vault check --logins");
    const bool& logins = check.flag("--logins", "Also read each password, and log in with it");
    check.reports().runs([&](Context& context) {
        return context.print(checkVault(logins, context.services(), context.console), "Vault and the clusters agree.");
    });

    vault.add("stop", "Stop the embedded Vault; it starts again when it is needed", "vault stop").runs([](Context&) {
        Console::say(embeddedVault::stop() ? "The embedded Vault is stopped." : "The embedded Vault was not running.");
        return Done;
    });
}

} // namespace hpcdeck
