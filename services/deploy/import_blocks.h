#pragma once

#include "services/deploy/deployment_folder.h"

namespace hpcdeck::deploy {

// While it lives, a plan takes these resources into the state in place of making them.
class ImportBlocks {
public:
    // `ids` are by address. `providerSource` names their provider, where the root may not.
    ImportBlocks(DeploymentFolder folder, const QMap<QString, QString>& ids,
                 const QString& providerSource = {});
    ~ImportBlocks() { clear(m_folder); }
    ImportBlocks(const ImportBlocks&) = delete;
    ImportBlocks& operator=(const ImportBlocks&) = delete;

    // The files of one that was killed.
    static void clear(const DeploymentFolder& folder);

private:
    DeploymentFolder m_folder;
};

} // namespace hpcdeck::deploy
