#include "services/deploy/archives.h"

#include "services/core/files.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

constexpr auto memoryFolderStart = "/dev/shm/hpcdeck-archives-";

} // namespace

ArchivesInMemory::ArchivesInMemory(const DeploymentFolder& folder)
{
    static const QRegularExpression path(
        R"re(\bdata\s+"archive_file"[^}]*?\boutput_path\s*=\s*"\$\{path\.module\}/([\w-]+/[^"/]+)")re");
    QDirIterator files(folder.deployment().folder, {"*.tf", "*.tofu"}, QDir::Files | QDir::Hidden,
                       QDirIterator::Subdirectories);
    while (files.hasNext()) {
        const QFileInfo file = files.nextFileInfo();
        for (const QRegularExpressionMatch& match : path.globalMatch(readText(file.filePath()))) {
            moveToMemory(QFileInfo(file.path() + '/' + match.captured(1)));
        }
    }
}

void ArchivesInMemory::moveToMemory(const QFileInfo& archive)
{
    const QString place = archive.path();
    if (m_links.contains(place)) {
        return;
    }
    // A run that was killed has left its own.
    if (const QString target = QFileInfo(place).symLinkTarget(); target.startsWith(memoryFolderStart)) {
        QDir(QFileInfo(target).path()).removeRecursively();
        QFile::remove(place);
    }
    // An earlier release has left the archive itself. A folder with other files is the module's own, and
    // stays.
    QDir folder(place);
    if (const QStringList names = folder.entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
        names.size() == 1 && QFileInfo(names.first()).suffix() == archive.suffix()) {
        folder.removeRecursively();
    }
    if (folder.exists()) {
        return;
    }
    if (!m_memory) {
        m_memory.emplace(memoryFolderStart + QString("XXXXXX"));
    }
    if (!m_memory->isValid() ||
        !QFile::link(makePrivateFolder(m_memory->filePath(QString::number(m_links.size()))), place)) {
        throw Error("The module's archive cannot be kept in memory.", "It may hold secrets.",
                    "Check that you can write to /dev/shm.");
    }
    m_links << place;
}

ArchivesInMemory::~ArchivesInMemory()
{
    for (const QString& link : std::as_const(m_links)) {
        QFile::remove(link);
    }
}

} // namespace hpcdeck::deploy
