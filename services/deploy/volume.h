#pragma once

#include "services/deploy/import_blocks.h"
#include "services/deploy/operation.h"

// Machines are disposable, and the volume with /home is not.
namespace hpcdeck::deploy {

// Throws where the plan would replace, delete or shrink it. `before` is the record from before the plan.
void requireVolumeStays(const QList<Change>& changes, const Cluster& before, const Cluster& after);
// Whether the plan makes an empty one.
bool makesVolume(const QList<Change>& changes, const Cluster& cluster);

// While it lives, a plan takes the cloud's volume of that id in place of making one.
std::unique_ptr<ImportBlocks> importVolume(const QString& id, const Operation& operation);

} // namespace hpcdeck::deploy
