#include "services/workflows/backup.h"

#include "services/backup/archive.h"
#include "services/backup/standing.h"
#include "services/cluster/kind.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"
#include "services/deploy/deployment_folder.h"
#include "services/vault/embedded.h"

#include <QDir>
#include <QTemporaryDir>

#include <future>

namespace hpcdeck::workflows {
namespace {

using backup::manifestFile;
using backup::storeFile;

// Another hpcdeck that waits for one of them is told that the cluster is busy, so none is held while we wait.
std::vector<Lock> lockAllClusters(Services& services, Progress& progress)
{
    for (QString awaited;; progress.pause(std::chrono::milliseconds(200))) {
        const QList<Cluster> clusters = services.store.clusters();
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
                locks.push_back(services.journal.lock(cluster.name));
            }
            return locks;
        } catch (const Error&) {
            if (std::none_of(clusters.begin() + std::ssize(locks), clusters.end(), isBusy)) {
                throw;
            }
        }
    }
}

void warnOfWhatIsLeftOut(Services& services, Progress& progress)
{
    for (const Cluster& cluster : services.store.clusters()) {
        if (cluster.isDeployed() && !cluster.deployment.folder.startsWith(paths::data() + '/')) {
            progress.warn("The folder of " + cluster.name +
                          " is not hpcdeck's own, and is left out: " + cluster.deployment.folder);
        }
        if (!cluster.vault.isEmbedded()) {
            progress.warn("The secrets of " + cluster.name + " are in " + cluster.vault.title() +
                          ", which needs a backup of its own.");
        }
    }
}

void askBeforeReplacing(const QString& path, const Secret& passphrase, Progress& progress)
{
    const QFileInfo file(path);
    if (file.exists() && !file.isFile()) {
        throw Error::input(path + " is not a file.", {}, "Give the name of the file to write.");
    }
    if (file.size() > 0 && backup::manifestOf(path, passphrase, progress).isEmpty()) {
        progress.require(
            {.title = "Replace " + path + '?',
             .warnings = {"It is not a backup with this passphrase. Its contents will be lost."}});
    }
}

void warnOfNewerBackup(const QString& path, const QJsonObject& manifest, const Secret& passphrase,
                       Progress& progress)
{
    const auto timeIn = [](const QJsonObject& other) {
        return QDateTime::fromString(other["made"].toString(), Qt::ISODate);
    };
    const QString latest = backup::latestBeside(path);
    const QDateTime made = timeIn(backup::manifestOf(latest, passphrase, progress));
    if (made.isValid() && made > timeIn(manifest)) {
        progress.warn("There is a newer backup beside it, made at " + localTime(made) + ": " + latest +
                      ". To use that one, restore it into another empty home.");
    }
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
void keepNodesWhereTheyAre(const QJsonObject& folders, Services& services)
{
    for (const QString& name : folders.keys()) {
        const QString folder = folders[name].toString();
        if (folder.isEmpty() || !QFileInfo::exists(folder)) {
            continue;
        }
        const Cluster cluster =
            services.store.update(name, [&](Cluster& stored) { stored.deployment.nodesFolder = folder; });
        const deploy::DeploymentFolder deployment(cluster.deployment);
        if (!cluster.deployment.adopted) {
            deployment.propose(local::inputsForNodesIn(folder));
            deployment.commit();
        }
    }
}

} // namespace

void backUp(const QString& file, bool once, const Secret& passphrase, Services& services, Progress& progress)
{
    const QString path = QFileInfo(file).absoluteFilePath();
    if (path.startsWith(paths::data() + '/')) {
        throw Error::input("The backup cannot be written inside a folder that it backs up.", {},
                           "Choose a place outside " + paths::data() + '.');
    }
    askBeforeReplacing(path, passphrase, progress);
    if (!once) {
        askBeforeReplacing(backup::latestBeside(path), passphrase, progress);
    }
    std::vector<Lock> locks = lockAllClusters(services, progress);
    progress.step("Copying");
    const backup::HomeCopy copy(services, progress);
    locks.clear();
    warnOfWhatIsLeftOut(services, progress);
    progress.step("Encrypting");
    services.journal.act({.cluster = "", .operation = "backup", .detail = path}, [&] {
        copy.writeTo(path, passphrase, progress);
        if (!once) {
            backup::keep(path, passphrase, copy, services, progress);
        }
    });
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
        throw Error::input("This hpcdeck home is already in use, and a restore never overwrites one.",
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
    const Secret keys =
        backup::readArchive(QFileInfo(file).absoluteFilePath(), copy.path(), passphrase, progress);
    if (!QFile::exists(copy.filePath(manifestFile)) || !QFile::exists(copy.filePath(storeFile))) {
        throw Error::input(file + " is not a backup of hpcdeck's.", "Nothing has changed.",
                           "Choose a file that was written by `hpcdeck backup`.");
    }
    const QJsonObject manifest = readJsonObject(copy.filePath(manifestFile));
    if (manifest["format"].toInt() > backup::newestFormat) {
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
    Services services;
    services.journal.act(
        {.cluster = "", .operation = "restore", .detail = "of " + manifest["made"].toString()}, [&] {
            backup::forget(services);
            keepNodesWhereTheyAre(manifest["nodes_folders"].toObject(), services);
        });
    warnOfNewerBackup(QFileInfo(file).absoluteFilePath(), manifest, passphrase, progress);
    return manifest["nodes_folders"].toObject().keys();
}

} // namespace hpcdeck::workflows
