#include "services/vault/vault.h"

#include "services/core/text.h"

#include <QJsonArray>

namespace hpcdeck::vault {
namespace {

QString cleanVaultPath(const QString& path)
{
    const QStringList segments = path.split('/', Qt::SkipEmptyParts);
    if (segments.contains("..") || segments.contains(".")) {
        throw Error::input('"' + path + "\" is not a Vault path.",
                           "The path contains . or .. as a folder name.",
                           "Write it out, starting with its mount.");
    }
    return segments.join('/');
}

std::optional<VaultMount> kvMount(const QString& path, const QJsonValue& mount)
{
    if (mount["type"] != "kv" && mount["type"] != "generic") {
        return std::nullopt;
    }
    return VaultMount{path, mount["options"]["version"] == "2" ? 2 : 1};
}

QDateTime vaultTime(const QJsonValue& text)
{
    return QDateTime::fromString(text.toString(), Qt::ISODateWithMs);
}

void readMetadata(const QJsonObject& data, VaultEntry& entry)
{
    entry.version = data["current_version"].toInt();
    entry.created = vaultTime(data["created_time"]);
    entry.updated = vaultTime(data["updated_time"]);
    entry.facts = data["custom_metadata"].toObject();
    entry.deleted = true;
    const QJsonObject versions = data["versions"].toObject();
    for (auto it = versions.begin(); it != versions.end(); ++it) {
        const QJsonValue facts = it.value();
        VaultVersion version{it.key().toInt(), vaultTime(facts["created_time"]),
                             it.key().toInt() == entry.version ? "current" : "old"};
        // A deletion time may lie ahead, where the mount deletes versions at an age.
        const QDateTime deletion = vaultTime(facts["deletion_time"]);
        if (facts["destroyed"].toBool() ||
            (deletion.isValid() && deletion <= QDateTime::currentDateTimeUtc())) {
            version.state = facts["destroyed"].toBool() ? "destroyed" : "deleted";
        }
        if (version.state == "current") {
            entry.deleted = false;
            entry.updated = version.created;
        }
        entry.versions << version;
    }
    std::sort(entry.versions.begin(), entry.versions.end(),
              [](const auto& a, const auto& b) { return a.number > b.number; });
}

QList<VaultEntry> childrenOf(const VaultEntry& folder, const VaultReply& listing)
{
    QList<VaultEntry> children;
    for (const QJsonValue name : listing.data()["keys"].toArray()) {
        children << VaultEntry{folder.path + name.toString(), folder.kvVersion};
    }
    return children;
}

QList<VaultEntry> sortedByPath(QList<VaultEntry> entries)
{
    std::sort(entries.begin(), entries.end(),
              [](const auto& a, const auto& b) { return compareNaturally(a.path, b.path) < 0; });
    return entries;
}

} // namespace

QString VaultEntry::note() const
{
    if (denied) {
        return isFolder() ? "Denied: the token may not list this folder."
                          : "Denied: the token may not read all of this entry's metadata.";
    }
    if (kvVersion == 1 && !isFolder()) {
        return "KV version 1 gives key names only together with their values, so only the path is shown.";
    }
    return deleted ? "The latest version is deleted." : QString();
}

Error Vault::refusal(const QString& action, const QString& path, const VaultReply& reply) const
{
    if (reply.status == 403) {
        return Error("Permission to " + action + ' ' + path + " is denied by " + settings().title() + '.', {},
                     "Check the path, and log in with a token whose policy allows it: docs/vault.md has the "
                     "policies.",
                     Error::Kind::Refused)
            .about(Error::Topic::Permission);
    }
    return {"Cannot " + action + ' ' + path + " in " + settings().title() + '.', reply.errors(),
            "See that server's log, then try again."};
}

QList<VaultMount> Vault::mounts()
{
    const VaultReply reply = m_session.send({.path = "sys/internal/ui/mounts"});
    if (!reply.ok()) {
        throw refusal("list", "the mounts", reply);
    }
    QList<VaultMount> found;
    const QJsonObject engines = reply.data()["secret"].toObject();
    for (auto it = engines.begin(); it != engines.end(); ++it) {
        if (const auto mount = kvMount(it.key(), it.value())) {
            found << *mount;
        }
    }
    const std::scoped_lock lock(m_mutex);
    return m_mounts = found;
}

std::optional<VaultMount> Vault::knownMountOf(const QString& path)
{
    const std::scoped_lock lock(m_mutex);
    for (const VaultMount& mount : m_mounts) {
        if ((path + '/').startsWith(mount.path)) {
            return mount;
        }
    }
    return std::nullopt;
}

VaultMount Vault::mountOf(const QString& path)
{
    const QString clean = cleanVaultPath(path);
    if (const std::optional<VaultMount> known = knownMountOf(clean)) {
        return *known;
    }
    const VaultReply reply = m_session.send({.path = "sys/internal/ui/mounts/" + clean});
    if (const auto mount = kvMount(reply.data()["path"].toString(), reply.data())) {
        const std::scoped_lock lock(m_mutex);
        return m_mounts.emplace_back(*mount);
    }
    // Vault does not tell a mount that is missing from one that is denied.
    if (!reply.ok() && reply.status != 403 && reply.status != 404) {
        throw refusal("find", path, reply);
    }
    throw Error("There is no key-value mount for \"" + path + "\" in " + settings().title() + '.',
                "Either none exists, or the token has no permission on it.",
                "`hpcdeck vault ls` shows the mounts that it can use.", Error::Kind::Refused);
}

QString Vault::apiPath(const QString& path, const QString& part)
{
    const VaultMount mount = mountOf(path);
    return mount.path + (mount.kvVersion == 2 ? part + '/' : QString()) +
           cleanVaultPath(path).mid(mount.path.size());
}

QList<VaultEntry> Vault::list(const QString& folder)
{
    const QString path = cleanVaultPath(folder) + '/';
    // Above a mount, such as teams/ above teams/hpc/, only mounts lie.
    if (!knownMountOf(path)) {
        QList<VaultEntry> below;
        for (const VaultMount& mount : mounts()) {
            if (path == "/" || (mount.path.startsWith(path) && mount.path != path)) {
                below << VaultEntry{mount.path, mount.kvVersion};
            }
        }
        if (path == "/" || !below.isEmpty()) {
            return below;
        }
    }
    const VaultReply reply = m_session.send({"LIST", apiPath(path, "metadata")});
    if (!reply.ok() && reply.status != 404) {
        throw refusal("list", path, reply);
    }
    return sortedByPath(childrenOf({path, mountOf(path).kvVersion}, reply));
}

QList<VaultEntry> Vault::listAll(const QString& folder, const Progress& progress)
{
    QList<VaultEntry> found;
    for (QList<VaultEntry> level = list(folder); !level.isEmpty();) {
        QList<VaultEntry> folders;
        QList<VaultRequest> requests;
        for (const VaultEntry& entry : std::exchange(level, {})) {
            if (!entry.isFolder()) {
                found << entry;
            } else {
                folders << entry;
                requests << VaultRequest{"LIST", apiPath(entry.path, "metadata")};
            }
        }
        const QList<VaultReply> replies = m_session.send(requests, progress);
        for (qsizetype index = 0; index < folders.size(); ++index) {
            if (replies[index].status == 403) {
                found << VaultEntry{folders[index].path, folders[index].kvVersion, true};
            } else if (!replies[index].ok() && replies[index].status != 404) {
                throw refusal("list", folders[index].path, replies[index]);
            }
            level << childrenOf(folders[index], replies[index]);
        }
    }
    return sortedByPath(found);
}

QList<VaultEntry> Vault::withMetadata(QList<VaultEntry> entries, const Progress& progress)
{
    const auto hasMetadata = [](const VaultEntry& entry) {
        return !entry.isFolder() && entry.kvVersion == 2;
    };
    QList<VaultRequest> requests;
    for (const VaultEntry& entry : entries) {
        if (hasMetadata(entry)) {
            requests << VaultRequest{.path = apiPath(entry.path, "metadata")};
        }
    }
    const QList<VaultReply> replies = m_session.send(requests, progress);

    QList<VaultEntry> known;
    auto next = replies.begin();
    for (VaultEntry& entry : entries) {
        if (hasMetadata(entry)) {
            const VaultReply& reply = *next++;
            entry.denied = reply.status == 403;
            if (reply.status == 404) {
                continue;
            }
            if (reply.ok()) {
                readMetadata(reply.data(), entry);
            } else if (!entry.denied) {
                throw refusal("describe", entry.path, reply);
            }
        }
        known << std::move(entry);
    }
    return known;
}

std::optional<VaultEntry> Vault::metadata(const QString& path)
{
    const VaultMount mount = mountOf(path);
    const VaultEntry entry{cleanVaultPath(path), mount.kvVersion};
    if (entry.path + '/' == mount.path) {
        return std::nullopt;
    }
    const QList<VaultEntry> found =
        mount.kvVersion == 2 ? withMetadata({entry}) : list(entry.path.section('/', 0, -2));
    const auto same = std::find_if(found.begin(), found.end(),
                                   [&](const VaultEntry& other) { return other.path == entry.path; });
    return same == found.end() ? std::nullopt : std::optional(*same);
}

VaultEntry Vault::describe(const QString& path)
{
    std::optional<VaultEntry> entry = metadata(path);
    if (!entry) {
        throw Error("There is no entry " + path + " in " + settings().title() + '.', {},
                    "`hpcdeck vault ls` shows what a folder holds.");
    }
    if (entry->denied) {
        throw refusal("describe", path, {403});
    }
    if (entry->kvVersion == 2 && !entry->deleted) {
        const VaultReply reply = m_session.send({.path = apiPath(path, "subkeys")});
        // Before Vault 1.10 there is no such path.
        if (!reply.ok() && reply.status != 403 && reply.status != 404) {
            throw refusal("describe", path, reply);
        }
        entry->keys = reply.data()["subkeys"].toObject().keys();
        entry->denied = reply.status == 403;
    }
    return *entry;
}

void Vault::requireWritable(const QStringList& paths)
{
    QStringList needed;
    for (const QString& path : paths) {
        if (mountOf(path).kvVersion != 2) {
            throw Error("The mount " + mountOf(path).path + " is KV version 1.",
                        "Credentials need versions and metadata.",
                        "Upgrade it with `vault kv enable-versioning " + mountOf(path).path + "`.");
        }
        needed << apiPath(path, "data") << apiPath(path, "metadata");
    }
    const VaultReply reply =
        m_session.send({"POST", "sys/capabilities-self", {{"paths", QJsonArray::fromStringList(needed)}}});
    for (const QString& path : needed) {
        const QJsonArray allowed = reply.data()[path].toArray();
        // A token that may not even ask is found out by the write itself.
        if (reply.ok() && !allowed.contains("root") &&
            !(allowed.contains("create") && allowed.contains("update"))) {
            throw refusal("write", path, {403});
        }
    }
}

MountRules Vault::rulesAt(const QString& sparePath)
{
    MountRules rules{mountOf(sparePath).path};
    if (const VaultReply config = m_session.send({.path = rules.mount + "config"}); config.ok()) {
        rules.requiresCheckAndSet = config.data()["cas_required"].toBool();
        rules.deletesOldEntries = config.data()["delete_version_after"].toString("0s") != "0s";
        return rules;
    }
    const VaultReply written =
        m_session.send({"POST", apiPath(sparePath, "data"), {{"data", QJsonObject()}}});
    rules.requiresCheckAndSet = written.status == 400;
    rules.deletesOldEntries = !written.data()["deletion_time"].toString().isEmpty();
    if (written.ok()) {
        purge(sparePath);
    }
    return rules;
}

std::optional<SecretValues> Vault::read(const QString& path, QJsonObject* facts)
{
    const VaultReply reply = m_session.send({.path = apiPath(path, "data")});
    if (reply.status == 404) {
        return std::nullopt;
    }
    if (!reply.ok()) {
        throw refusal("read", path, reply);
    }
    if (facts != nullptr && mountOf(path).kvVersion == 2) {
        *facts = reply.body["data"]["metadata"]["custom_metadata"].toObject();
    }
    SecretValues values;
    const QJsonObject data = mountOf(path).kvVersion == 2 ? reply.data()["data"].toObject() : reply.data();
    for (auto it = data.begin(); it != data.end(); ++it) {
        values[it.key()] = Secret(plainJson(it.value()));
    }
    return values;
}

void Vault::write(const QString& path, const SecretValues& values, const QJsonObject& facts)
{
    QJsonObject data;
    for (const auto& [key, value] : values) {
        data[key] = QString::fromUtf8(value.reveal());
    }
    requireWritable({path});
    QJsonObject body{{"data", data}};
    // A mount can demand that each write names the version that it replaces.
    if (const VaultEntry present = metadata(path).value_or(VaultEntry()); !present.denied) {
        body["options"] = QJsonObject{{"cas", present.version}};
    }
    VaultReply reply = m_session.send({"POST", apiPath(path, "data"), body});
    if (reply.ok() && !facts.isEmpty()) {
        reply = m_session.send({"POST", apiPath(path, "metadata"), {{"custom_metadata", facts}}});
    }
    if (!reply.ok()) {
        throw refusal("write", path, reply);
    }
}

Secret Vault::wrap(const QString& path, std::chrono::seconds life)
{
    // Vault would wrap its answer that there is none.
    if (const std::optional<VaultEntry> entry = metadata(path); !entry || entry->deleted) {
        throw Error("The entry " + path + " is deleted, so there is nothing to hand over.", {},
                    "Restore it with `vault kv undelete`, or renew the password.");
    }
    const VaultReply reply =
        m_session.send({.path = apiPath(path, "data"), .wrapFor = QString::number(life.count())});
    if (!reply.ok()) {
        throw refusal("read", path, reply);
    }
    return Secret(reply.body["wrap_info"]["token"].toString());
}

void Vault::purge(const QString& path)
{
    if (const VaultReply reply = m_session.send({"DELETE", apiPath(path, "metadata")});
        !reply.ok() && reply.status != 404) {
        throw refusal("delete", path, reply);
    }
}

} // namespace hpcdeck::vault
