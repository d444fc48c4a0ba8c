#pragma once

#include "services/core/progress.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

// A backup is a tar file, compressed by gzip and encrypted by `gpg --symmetric`. It holds the store, the
// deployments' folders, the catalog, and the embedded Vault with its keys. Local nodes' disks are not in it.

// Waits for operations that are under way, and holds the clusters' locks only while it copies. Unless it is
// `once`, it becomes the standing backup.
void backUp(const QString& file, bool once, const Secret& passphrase, Services& services, Progress& progress);
// Throws where this home holds anything.
void requireEmptyHome();
// Nothing is changed unless the whole file can be read. Returns the names of its clusters.
QStringList restore(const QString& file, const Secret& passphrase, Progress& progress);

} // namespace hpcdeck::workflows
