#pragma once

#include "services/deploy/operation.h"

// Machines are disposable, and the volume with /home is not.
namespace hpcdeck::deploy {

// Throws where the plan would replace, delete or shrink it. `before` is the record from before the plan.
void requireVolumeStays(const QList<Change>& changes, const Cluster& before, const Cluster& after);
// Whether the plan makes an empty one.
bool makesVolume(const QList<Change>& changes, const Cluster& cluster);

// While it lives, a plan takes the cloud's volume of that id in place of making one.
class VolumeImport {
public:
    VolumeImport(const QString& id, const Operation& operation);
    ~VolumeImport();
    VolumeImport(const VolumeImport&) = delete;
    VolumeImport& operator=(const VolumeImport&) = delete;

    // Those files of one that was killed.
    static void clear(const DeploymentFolder& folder);

private:
    DeploymentFolder m_folder;
};

} // namespace hpcdeck::deploy
