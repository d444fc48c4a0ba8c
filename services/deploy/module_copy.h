#pragma once

#include "services/deploy/deployment_folder.h"

namespace hpcdeck::deploy {

// Exchanges the copy of its module that a deployment's folder holds.
class ModuleCopy {
public:
    explicit ModuleCopy(const DeploymentFolder& folder);

    // Whether it has all of that module's files, as they are.
    bool isOf(const catalog::Module& module) const;
    // The same for copies that have the same files.
    QString digest() const;
    // Puts that module in its place, for a plan. Unless it is committed, `withdraw` undoes it, even after a
    // crash.
    void propose(const catalog::Module& module) const;
    // The old copy goes to the backups.
    void commit() const;
    void withdraw() const;

private:
    QString m_copy;
    QString m_before;
    QString m_backups;
};

} // namespace hpcdeck::deploy
