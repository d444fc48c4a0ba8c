#include "services/workflows/backup.h"

#include "services/cluster/kind.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/core/text.h"
#include "services/deploy/deployment_folder.h"
#include "services/vault/embedded.h"
#include "services/vault/embedded_server.h"
#include "services/workflows/backup_archive.h"

#include <QDir>
#include <QJsonDocument>
#include <QTemporaryDir>

#include <future>

namespace hpcdeck::workflows {
namespace {

constexpr int backupFormat = 1;
constexpr auto manifestFile = "backup.json";
constexpr auto storeFile = "hpcdeck.db";

// What can be made again, or is of running things.
const QStringList& notBackedUp()
{
    static const QStringList names{".terraform", "terraform.d", ".nodes"};
    return names;
}

// Another hpcdeck that waits for one of them is told that the cluster is busy, so none is held while we wait.
std::vector<Lock> lockAllClusters(Services& with, Progress& progress)
{
    for (QString awaited;; progress.pause(std::chrono::milliseconds(200))) {
        const QList<Cluster> clusters = with.store.clusters();
        const auto isBusy = [](const Cluster& cluster) { return store::Journal::isBusy(cluster.name); };
        if (const auto busy = std::find_if(clusters.begin(), clusters.end(), isBusy);
            busy != clusters.end()) {
            if (std::exchange(awaited, busy->name) != busy->name) {
                progress.step("Waiting for the operation on " + awaited + " to end");
            }
            continue;
        }
        std::vector<Lock> locks;
        try {
            for (const Cluster& cluster : clusters) {
                locks.push_back(with.journal.lock(cluster.name));
            }
            return locks;
        } catch (const Error&) {
            if (std::none_of(clusters.begin() + std::ssize(locks), clusters.end(), isBusy)) {
                throw;
            }
        }
    }
}

QStringList stampsIn(const QString& folder)
{
    QStringList stamps;
    walkFolder(folder, {}, [&](const QFileInfo& entry) {
        stamps << entry.filePath() + ' ' + QString::number(entry.lastModified().toMSecsSinceEpoch());
    });
    return stamps;
}

// The server goes on running, so a copy counts only if nothing was written while it was made.
void copyVaultStorage(const QString& to, const Progress& progress)
{
    const QString storage = vault::embedded::server::storage();
    for (int tries = 0; tries < 100; ++tries, progress.pause(std::chrono::milliseconds(100))) {
        const QStringList before = stampsIn(storage);
        QDir(to).removeRecursively();
        try {
            copyFolder(storage, to);
        } catch (const Error&) {
            if (stampsIn(storage) == before) {
                throw;
            }
        }
        if (stampsIn(storage) == before) {
            return;
        }
    }
    throw Error("The embedded Vault was being written to all the time.", {}, "Try again when it is quieter.");
}

// Returns the manifest.
QJsonObject copyHome(const QString& to, bool hasVault, Services& with, Progress& progress)
{
    const std::vector<Lock> locks = lockAllClusters(with, progress);
    progress.step("Copying");
    with.database.query("VACUUM INTO ?", {to + '/' + storeFile});
    for (const QString& folder : QDir(paths::data()).entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (folder != "vault") {
            copyFolder(paths::data() + '/' + folder, to + '/' + folder, notBackedUp());
        }
    }
    if (hasVault) {
        copyVaultStorage(makePrivateFolder(to + "/vault") + "/storage", progress);
    }
    QJsonObject nodes;
    for (const Cluster& cluster : with.store.clusters()) {
        nodes[cluster.name] = cluster.deployment.nodesFolder;
        if (cluster.isDeployed() && !cluster.deployment.folder.startsWith(paths::data() + '/')) {
            progress.warn("The folder of " + cluster.name +
                          " is not hpcdeck's own, and is left out: " + cluster.deployment.folder);
        }
        if (!cluster.vault.isEmbedded()) {
            progress.warn("The secrets of " + cluster.name + " are in " + cluster.vault.title() +
                          ", which needs a backup of its own.");
        }
    }
    return {{"format", backupFormat},
            {"made", toJson(QDateTime::currentDateTimeUtc())},
            {"nodes_folders", nodes}};
}

// A thread keeps the store open until it ends, and this one is about to be moved or removed.
auto lookInto(const QString& path, const auto& look)
{
    return std::async(std::launch::async, look, store::Database(path)).get();
}

// Any command makes one.
bool isEmptyStore(const QString& path)
{
    return lookInto(path, [](const store::Database& database) {
        return database
            .query("SELECT 1 FROM clusters UNION ALL SELECT 1 FROM journal UNION ALL SELECT 1 FROM settings "
                   "LIMIT 1")
            .isEmpty();
    });
}

// Local nodes are where they were, and may be running there.
void keepNodesWhereTheyAre(const QJsonObject& folders, Services& with)
{
    for (const QString& name : folders.keys()) {
        const QString folder = folders[name].toString();
        if (folder.isEmpty() || !QFileInfo::exists(folder)) {
            continue;
        }
        const Cluster cluster =
            with.store.update(name, [&](Cluster& stored) { stored.deployment.nodesFolder = folder; });
        const deploy::DeploymentFolder deployment(cluster.deployment);
        if (!cluster.deployment.adopted) {
            deployment.propose(cluster::providerOf(cluster).inputsForNodesIn(folder));
            deployment.commit();
        }
    }
}

} // namespace

void backUp(const QString& file, const Secret& passphrase, Services& with, Progress& progress)
{
    const QString path = QFileInfo(file).absoluteFilePath();
    if (path.startsWith(paths::data() + '/')) {
        throw Error::input("A backup cannot lie in what it backs up.", {},
                           "Choose a place outside " + paths::data() + '.');
    }
    const QTemporaryDir copy(paths::state() + "/backup-XXXXXX");
    const Secret keys = vault::embedded::keys();
    const QJsonObject manifest = copyHome(copy.path(), !keys.isEmpty(), with, progress);
    writeFile(copy.filePath(manifestFile), QJsonDocument(manifest).toJson());
    progress.step("Encrypting");
    with.journal.act({.cluster = "", .operation = "backup", .detail = path},
                     [&] { writeArchive(path, copy.path(), keys, passphrase, progress); });
}

void requireEmptyHome()
{
    QStringList held = QDir(paths::data()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
    held.removeIf([](const QString& name) {
        const QString path = paths::data() + '/' + name;
        return name == "vault.lock" || (QFileInfo(path).isDir() && QDir(path).isEmpty()) ||
               (name == storeFile && isEmptyStore(path));
    });
    if (!held.isEmpty()) {
        throw Error::input("This home is in use, and a restore overwrites nothing.",
                           paths::data() + " holds " + held.mid(0, 5).join(", ") + '.',
                           "Set HPCDECK_HOME to a new folder, and restore there.");
    }
}

QStringList restore(const QString& file, const Secret& passphrase, Progress& progress)
{
    requireEmptyHome();
    progress.step("Decrypting");
    // Beside the data, so that it is renamed into place in one step.
    const QString data = QFileInfo(paths::data()).canonicalFilePath();
    QTemporaryDir copy(data + ".restore-XXXXXX");
    const Secret keys = readArchive(QFileInfo(file).absoluteFilePath(), copy.path(), passphrase, progress);
    if (!QFile::exists(copy.filePath(manifestFile)) || !QFile::exists(copy.filePath(storeFile))) {
        throw Error::input(file + " is no backup of hpcdeck's.", "Nothing has changed.",
                           "Give what `hpcdeck backup` wrote.");
    }
    const QJsonObject manifest = readJsonObject(copy.filePath(manifestFile));
    if (manifest["format"].toInt() > backupFormat) {
        throw Error(file + " was made by a newer hpcdeck.", "Nothing has changed.", "Upgrade hpcdeck.");
    }
    QFile::remove(copy.filePath(manifestFile));
    lookInto(copy.filePath(storeFile), &store::Database::requireIntact);

    requireEmptyHome();
    if (!QDir(data).removeRecursively() || !QDir().rename(copy.path(), data)) {
        throw Error("The backup cannot be moved to " + data + '.', qt_error_string(),
                    "Check that folder's permissions.");
    }
    if (!keys.isEmpty()) {
        vault::embedded::adoptKeys(keys);
    }
    Services with;
    with.journal.act({.cluster = "", .operation = "restore", .detail = "of " + manifest["made"].toString()},
                     [&] { keepNodesWhereTheyAre(manifest["nodes_folders"].toObject(), with); });
    return manifest["nodes_folders"].toObject().keys();
}

} // namespace hpcdeck::workflows
