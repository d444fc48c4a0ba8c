#pragma once

#include "models/tables/table.h"
#include "services/cloud/accounts.h"
#include "services/cluster/status.h"
#include "services/core/progress.h"
#include "services/credentials/owners.h"
#include "services/slurm/snapshot.h"
#include "services/store/journal.h"
#include "services/store/settings.h"

// Tables of what hpcdeck itself keeps and finds.
namespace hpcdeck::tables {

SharedTable findingsTable(const QList<Finding>& findings);
// Without the advice, for a screen that writes the current one out.
SharedTable briefFindingsTable(const QList<Finding>& findings);
SharedTable journalTable(const QList<store::JournalEntry>& entries, bool withCluster);
SharedTable changesTable(const QList<Change>& changes);
// With clusters, it names the one that each path belongs to.
SharedTable entriesTable(const QList<vault::VaultEntry>& entries, bool withMetadata,
                         const std::optional<credentials::Owners>& owners = {});
SharedTable accountsTable(const QList<cloud::Account>& accounts);
SharedTable settingsTable(const QList<store::Setting>& settings);
SharedTable resourcesTable(const store::Deployment& deployment);
// A row for each leaf.
SharedTable outputsTable(const store::Deployment& deployment);

Tone toneOf(Severity severity);
Tone toneOf(const Finding& finding);
Tone toneOf(Change::Action action);
// "3 to add, 1 to destroy".
QString sumOf(const QList<Change>& changes);

} // namespace hpcdeck::tables
