#include "services/core/exports.h"

#include "services/core/text.h"
#include <QFileInfo>

namespace hpcdeck {

void requireWritable(const QStringList& paths, const QString& field, Progress& progress)
{
    QFileInfo folder(QFileInfo(paths.first()).absolutePath());
    while (!folder.exists()) {
        folder.setFile(folder.absolutePath());
    }
    if (!folder.isDir() || !folder.isWritable()) {
        throw Error::input("You cannot write in " + folder.absoluteFilePath() + '.', {},
                           "Choose another place.", field);
    }
    QStringList existing = paths;
    existing.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
    for (const QString& path : std::as_const(existing)) {
        if (!QFileInfo(path).isFile()) {
            throw Error::input(path + " is not a file.", {}, "Choose another name.", field);
        }
    }
    if (!existing.isEmpty()) {
        const QString more =
            existing.size() > 1 ? " and " + counted(existing.size() - 1, "more file") : QString();
        progress.require({.title = "Replace " + existing.first() + more + '?',
                          .warnings = {"Its contents will be lost."}});
    }
}

} // namespace hpcdeck
