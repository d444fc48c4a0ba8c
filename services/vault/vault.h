#pragma once

#include "services/vault/session.h"

#include <QDateTime>

#include <map>

namespace hpcdeck::vault {

struct VaultMount {
    QString path; // With its closing slash.
    int kvVersion = 2;
};

struct VaultVersion {
    int number = 0;
    QDateTime created;
    QString state; // current, old, deleted or destroyed
};

// An entry or a folder, and all that can be known of it without reading a value.
struct VaultEntry {
    QString path; // With its mount. A folder's ends in a slash.
    int kvVersion = 2;
    bool denied = false;
    bool deleted = false; // Its latest version.
    int version = 0;
    QDateTime created;
    QDateTime updated;
    QStringList keys;
    QList<VaultVersion> versions;
    QJsonObject facts; // Its custom metadata.

    bool isFolder() const { return path.endsWith('/'); }
    QString fact(const char* name) const { return facts[name].toString(); }
    // Why less is shown than usual; empty where all is.
    QString note() const;
};

// The settings of a mount that bear on what is kept in it.
struct MountRules {
    QString mount;
    bool requiresCheckAndSet = false;
    bool deletesOldEntries = false;
};

using SecretValues = std::map<QString, Secret>;

// The key-value engines of one Vault. Paths are written as for `vault kv`: the mount, then the rest.
// Thread-safe.
class Vault {
public:
    explicit Vault(VaultSettings settings) : m_session(std::move(settings)) {}

    const VaultSettings& settings() const { return m_session.settings(); }
    VaultSession& session() { return m_session; }

    // These request listings, metadata and key names, never a value.
    VaultMount mountOf(const QString& path);
    // What lies directly in `folder`, by path alone; the mounts where it is empty.
    QList<VaultEntry> list(const QString& folder);
    // Every entry below `folder`, by path alone, and every folder that is denied.
    QList<VaultEntry> listAll(const QString& folder, const Progress& progress = {});
    // Adds versions, times and facts. Entries that do not exist are dropped.
    QList<VaultEntry> withMetadata(QList<VaultEntry> entries, const Progress& progress = {});
    std::optional<VaultEntry> metadata(const QString& path);
    // With its key names too. Throws where there is none.
    VaultEntry describe(const QString& path);
    // Throws unless the token may write all of these entries.
    void requireWritable(const QStringList& paths);

    // Of the mount that holds that path. A token that may not read them writes an empty entry there to see
    // what becomes of it, and removes that again.
    MountRules rulesAt(const QString& sparePath);

    // These touch values, and are for workflows alone.
    // `facts` gets its custom metadata, which comes with the values.
    std::optional<SecretValues> read(const QString& path, QJsonObject* facts = nullptr);
    void write(const QString& path, const SecretValues& values, const QJsonObject& facts = {});
    // A token that yields the entry once, within `life`.
    Secret wrap(const QString& path, std::chrono::seconds life);
    // Removes the entry with all its versions.
    void purge(const QString& path);

    // The path of Vault's own API, as policies name it. `part` is data, metadata or subkeys.
    QString apiPath(const QString& path, const QString& part);

private:
    QList<VaultMount> mounts();
    std::optional<VaultMount> knownMountOf(const QString& path);
    Error refusal(const QString& action, const QString& path, const VaultReply& reply) const;

    VaultSession m_session;
    std::mutex m_mutex;
    QList<VaultMount> m_mounts;
};

} // namespace hpcdeck::vault
