#pragma once

#include "services/backup/home_copy.h"

// The standing backup: FILE.latest, which is written again after each change, with a passphrase that Vault
// keeps. Until then, the record of a cluster that has changed says so.
namespace hpcdeck::backup {

QString latestBeside(const QString& file);
bool isKept(const Services& services);

// Makes that file's the standing backup, in place of any other, and writes the copy to it.
void keep(const QString& file, const Secret& passphrase, const HomeCopy& copy, Services& services,
          const Progress& progress);
// Writes it again, where one is kept. It waits for no operation, cannot be cancelled, and never throws: a
// failure is a warning, and stays in the clusters' records as a finding.
void refresh(Services& services, Progress& progress);
void refresh(Services& services);
// Keeps none from now on, and takes the passphrase out of Vault.
void stop(Services& services);
// The same for a home that was restored. A Vault that it shares with the old home keeps the passphrase.
void forget(Services& services);

} // namespace hpcdeck::backup
