#pragma once

#include "services/core/progress.h"

namespace hpcdeck::workflows {

// The file of a backup. The embedded Vault's keys are its member vault/keys, and pass through memory alone.

void writeArchive(const QString& file, const QString& folder, const Secret& keys, const Secret& passphrase,
                  const Progress& progress);
// Unpacks all but the keys, which it returns. Throws where the passphrase is wrong, or the file is not whole.
Secret readArchive(const QString& file, const QString& folder, const Secret& passphrase,
                   const Progress& progress);

} // namespace hpcdeck::workflows
