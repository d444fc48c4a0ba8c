#pragma once

#include "services/core/progress.h"

#include <QJsonObject>

namespace hpcdeck::backup {

// The file of a backup. The embedded Vault's keys are its member vault/keys, and pass through memory alone.

constexpr int newestFormat = 1;
constexpr auto manifestFile = "backup.json";
constexpr auto storeFile = "hpcdeck.db";

void writeArchive(const QString& file, const QString& folder, const Secret& keys, const Secret& passphrase,
                  const Progress& progress);
// Unpacks all but the keys, which it returns. Throws where the passphrase is wrong, or the file is not whole.
Secret readArchive(const QString& file, const QString& folder, const Secret& passphrase,
                   const Progress& progress);
// Empty unless the file is a backup that this passphrase opens.
QJsonObject manifestOf(const QString& file, const Secret& passphrase, const Progress& progress);

} // namespace hpcdeck::backup
