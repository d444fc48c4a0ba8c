#include "services/backup/home_copy.h"

#include "services/backup/archive.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/vault/embedded.h"
#include "services/vault/embedded_server.h"

#include <QDir>
#include <QJsonDocument>

namespace hpcdeck::backup {
namespace {

// What can be made again, or is of running things.
const QStringList& notBackedUp()
{
    static const QStringList names{".terraform", "terraform.d", ".nodes"};
    return names;
}

QStringList stampsIn(const QString& folder)
{
    QStringList stamps;
    walkFolder(folder, notBackedUp(), [&](const QFileInfo& entry) {
        stamps << entry.filePath() + ' ' + QString::number(entry.lastModified().toMSecsSinceEpoch());
    });
    return stamps;
}

// These tell inputs that are only proposed from those that count.
void copyNotesOnProposals(const QString& from, const QString& to)
{
    for (const QString& deployment : QDir(from).entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        const QString notes = '/' + deployment + "/.terraform";
        for (const QFileInfo& note : QDir(from + notes).entryInfoList({"hpcdeck-before-*"}, QDir::Files)) {
            writeFile(makePrivateFolder(to + notes) + '/' + note.fileName(), readFile(note.filePath()));
        }
    }
}

// Vault and operations go on, so a copy counts only if nothing was written while it was made.
void copyWhileStill(const QString& from, const QString& to, const Progress& progress)
{
    for (int tries = 0; tries < 100; ++tries, progress.pause(std::chrono::milliseconds(100))) {
        const QStringList before = stampsIn(from);
        QDir(to).removeRecursively();
        try {
            copyFolder(from, to, notBackedUp());
            copyNotesOnProposals(from, to);
        } catch (const Error&) {
            if (stampsIn(from) == before) {
                throw;
            }
        }
        if (stampsIn(from) == before) {
            return;
        }
    }
    throw Error(from + " was being written to all the time.", {}, "Try again when hpcdeck is less busy.");
}

} // namespace

HomeCopy::HomeCopy(Services& services, const Progress& progress)
    : m_folder(paths::state() + "/backup-XXXXXX"), m_vaultKeys(vault::embedded::keys())
{
    if (!m_folder.isValid()) {
        throw Error("Cannot make a folder in " + paths::state() + '.', m_folder.errorString(),
                    "Check the free space.");
    }
    services.database.query("VACUUM INTO ?", {m_folder.filePath(storeFile)});
    for (const QString& folder : QDir(paths::data()).entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (folder != "vault") {
            copyWhileStill(paths::data() + '/' + folder, m_folder.filePath(folder), progress);
        }
    }
    if (!m_vaultKeys.isEmpty()) {
        copyWhileStill(vault::embedded::server::storage(),
                       makePrivateFolder(m_folder.filePath("vault")) + "/storage", progress);
    }
    QJsonObject nodes;
    for (const Cluster& cluster : services.store.clusters()) {
        nodes[cluster.name] = cluster.deployment.nodesFolder;
    }
    const QJsonObject manifest{
        {"format", newestFormat}, {"made", m_made.toString(Qt::ISODateWithMs)}, {"nodes_folders", nodes}};
    writeFile(m_folder.filePath(manifestFile), QJsonDocument(manifest).toJson());
}

void HomeCopy::writeTo(const QString& file, const Secret& passphrase, const Progress& progress) const
{
    writeArchive(file, m_folder.path(), m_vaultKeys, passphrase, progress);
}

} // namespace hpcdeck::backup
