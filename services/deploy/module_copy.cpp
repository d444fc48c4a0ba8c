#include "services/deploy/module_copy.h"

#include "services/core/error.h"
#include "services/core/files.h"

#include <QCryptographicHash>
#include <QDir>

namespace hpcdeck::deploy {
namespace {

void moveFolder(const QString& from, const QString& to)
{
    makePrivateFolder(QFileInfo(to).path());
    if (!QDir().rename(from, to)) {
        throw Error("Cannot move " + from + " to " + to + '.', qt_error_string(),
                    "Check the folder's permissions, and the free space.");
    }
}

} // namespace

ModuleCopy::ModuleCopy(const DeploymentFolder& folder)
    : m_copy(folder.file(folder.moduleCopy())), m_before(folder.file("backups/module-before-proposal")),
      m_backups(folder.file("backups"))
{
}

bool ModuleCopy::isOf(const catalog::Module& module) const
{
    bool isSame = true;
    walkFolder(module.root, {}, [&](const QFileInfo& file) {
        const QString own = m_copy + '/' + QDir(module.root).relativeFilePath(file.filePath());
        if (file.isFile() && (!QFile::exists(own) || readFile(own) != readFile(file.filePath()))) {
            isSame = false;
        }
    });
    return isSame;
}

QString ModuleCopy::digest() const
{
    QStringList paths;
    walkFolder(m_copy, {}, [&](const QFileInfo& entry) {
        if (entry.isFile()) {
            paths << entry.filePath();
        }
    });
    paths.sort();
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (const QString& path : std::as_const(paths)) {
        hash.addData(readFile(path));
    }
    return hash.result().toHex();
}

void ModuleCopy::propose(const catalog::Module& module) const
{
    if (!isOf(module)) {
        moveFolder(m_copy, m_before);
        copyFolder(module.root, m_copy);
    }
}

void ModuleCopy::commit() const
{
    if (QFileInfo::exists(m_before)) {
        const QString time = QDateTime::currentDateTimeUtc().toString("yyyyMMdd'T'HHmmss.zzz'Z'");
        moveFolder(m_before, m_backups + '/' + time + "-module");
    }
}

void ModuleCopy::withdraw() const
{
    if (QFileInfo::exists(m_before)) {
        QDir(m_copy).removeRecursively();
        moveFolder(m_before, m_copy);
    }
}

} // namespace hpcdeck::deploy
