#include "services/deploy/state_files.h"

#include "services/core/error.h"
#include "services/core/files.h"

#include <QDateTime>
#include <QDir>
#include <QJsonDocument>

namespace hpcdeck::deploy {
namespace {

constexpr int backupsKept = 20;
constexpr qint64 largestState = 1 << 30;

bool isWholeState(const QString& path)
{
    return QJsonDocument::fromJson(readFile(path, largestState)).isObject();
}

// Newest first.
QFileInfoList backupsIn(const QString& folder)
{
    return QDir(folder + "/backups").entryInfoList({"*Z.tfstate"}, QDir::Files, QDir::Name | QDir::Reversed);
}

} // namespace

bool StateFiles::hasLocalState() const
{
    return QFileInfo(localFile()).size() > 0;
}

bool StateFiles::hasBackups() const
{
    return !backupsIn(m_folder).isEmpty();
}

QString StateFiles::newBackup(const QString& suffix) const
{
    const QString time = QDateTime::currentDateTimeUtc().toString("yyyyMMdd'T'HHmmss.zzz'Z'");
    return makePrivateFolder(m_folder + "/backups") + '/' + time + suffix;
}

void StateFiles::backUp() const
{
    if (!hasLocalState()) {
        return;
    }
    writeFile(newBackup(".tfstate"), readFile(localFile(), largestState));
    for (const QFileInfo& old : backupsIn(m_folder).mid(backupsKept)) {
        QFile::remove(old.filePath());
    }
}

QByteArray StateFiles::wholeLocalState() const
{
    return hasLocalState() && isWholeState(localFile()) ? readFile(localFile(), largestState) : QByteArray();
}

void StateFiles::replaceWith(const QByteArray& state) const
{
    backUp();
    writeFile(localFile(), state);
}

bool StateFiles::restoreDamaged() const
{
    if (!QFile::exists(localFile()) || isWholeState(localFile())) {
        return false;
    }
    QFile::remove(localFile() + ".damaged");
    QFile::copy(localFile(), localFile() + ".damaged");
    if (!hasBackups()) {
        writeFile(localFile(), {});
        return false;
    }
    writeFile(localFile(), readFile(backupsIn(m_folder).first().filePath(), largestState));
    return true;
}

bool StateFiles::hasUnsaved() const
{
    return QFile::exists(unsavedFile());
}

bool StateFiles::isUnsavedWhole() const
{
    return isWholeState(unsavedFile());
}

void StateFiles::archiveUnsaved() const
{
    QFile unsaved(unsavedFile());
    if (!unsaved.rename(newBackup("-errored.tfstate"))) {
        throw Error("Cannot move " + unsavedFile() + " to the backups.", unsaved.errorString(),
                    "Check the folder's permissions, and the free space.");
    }
}

} // namespace hpcdeck::deploy
