#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/credentials/owners.h"
#include "services/credentials/vault_check.h"
#include "services/vault/embedded.h"

#include <QJsonArray>

namespace hpcdeck::commands {
namespace {

// A cluster's own entry is in the Vault that it was made with, whichever is current.
vault::Vault& vaultHolding(const QString& path, Services& services)
{
    const QList<Cluster> clusters = services.store.clusters();
    if (credentials::Owners(services.vault().settings(), clusters).of(path).isEmpty()) {
        for (const Cluster& cluster : clusters) {
            if (!credentials::Owners(cluster.vault, {cluster}).of(path).isEmpty()) {
                return services.vault(cluster);
            }
        }
    }
    return services.vault();
}

// Only a mount can be empty, or what lies above mounts. Any other folder exists through what it holds.
void requireRoot(const QString& folder, vault::Vault& server)
{
    const QString path = folder.split('/', Qt::SkipEmptyParts).join('/') + '/';
    if (path == "/" || !server.list(path).isEmpty()) {
        return;
    }
    const QString mount = server.mountOf(path).path;
    if (path != mount) {
        throw Error("There is no folder " + path + " in " + server.settings().title() + '.', {},
                    "`hpcdeck vault ls -r " + mount + "` shows what that mount holds.");
    }
}

QJsonObject entryJson(const vault::VaultEntry& entry, const QString& owner)
{
    QJsonObject versions;
    for (const vault::VaultVersion& version : entry.versions) {
        versions[QString::number(version.number)] =
            version.state + ", from " + version.created.toString(Qt::ISODate);
    }
    const bool knowsKeys = entry.kvVersion == 2 && !entry.denied;
    return {{"path", entry.path},
            {"keys", knowsKeys ? QJsonValue(QJsonArray::fromStringList(entry.keys)) : QJsonValue()},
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
    const Subcommand vault =
        root.add("vault", "Browse and check Vault, without ever reading a value", "vault ls -r secret");

    const Subcommand list = vault.add("ls", "List a folder, or the mounts", "vault ls -rl secret/local");
    const QString& folder = list.text("[PATH]", "The folder, with its mount");
    const bool& recursive = list.flag("-r,--recursive", "List every entry below the folder");
    const bool& detailed = list.flag("-l,--long", "Also show versions and times");
    list.reports().runs([&](Context& context) {
        vault::Vault& server = context.services().vault();
        const QList<vault::VaultEntry> entries = recursive ? server.listAll(folder) : server.list(folder);
        if (entries.isEmpty()) {
            requireRoot(folder, server);
        }
        context.print(tables::entriesTable(detailed ? server.withMetadata(entries) : entries, detailed));
        return Done;
    });

    const Subcommand show = vault.add("show", "Show an entry's key names, versions and times",
                                      "vault show secret/local/default/r42/simpl_user");
    const QString& path = show.text("PATH", "The entry, with its mount");
    show.reports(false).runs([&](Context& context) {
        vault::Vault& server = vaultHolding(path, context.services());
        const vault::VaultEntry entry = server.describe(path);
        const credentials::Owners owners(server.settings(), context.services().store.clusters());
        context.print(entryJson(entry, owners.of(entry.path)));
        return Done;
    });

    const Subcommand check =
        vault.add("check", "Compare Vault with the clusters; exit 3 if they differ", "vault check --logins");
    const bool& logins = check.flag("--logins", "Also read each password, and log in with it");
    check.reports().runs([&](Context& context) {
        return context.print(credentials::checkVault(logins, context.services(), context.console),
                             "Vault and the clusters agree.");
    });

    vault.add("stop", "Stop the embedded Vault; it starts again when it is needed", "vault stop")
        .runs([](Context&) {
            Console::say(vault::embedded::stop() ? "The embedded Vault is stopped."
                                                 : "The embedded Vault was not running.");
            return Done;
        });
}

} // namespace hpcdeck::commands
