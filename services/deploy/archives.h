#pragma once

#include "services/deploy/deployment_folder.h"

#include <QTemporaryDir>

namespace hpcdeck::deploy {

// A module's `archive_file` is written at each plan, in clear, and may hold keys and passwords. While this
// lives, the folder of each that the module writes below itself is in memory.
class ArchivesInMemory {
public:
    explicit ArchivesInMemory(const DeploymentFolder& folder);
    ArchivesInMemory(const ArchivesInMemory&) = delete;
    ArchivesInMemory& operator=(const ArchivesInMemory&) = delete;
    ~ArchivesInMemory();

private:
    void moveToMemory(const QFileInfo& archive);

    std::optional<QTemporaryDir> m_memory;
    QStringList m_links;
};

} // namespace hpcdeck::deploy
