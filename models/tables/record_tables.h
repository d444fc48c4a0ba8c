#pragma once

#include "models/tables/table.h"
#include "services/core/progress.h"
#include "services/slurm/snapshot.h"
#include "services/store/journal.h"
#include "services/workflows/accounts.h"
#include "services/workflows/settings.h"
#include "services/workflows/status.h"

// Tables of what hpcdeck itself keeps and finds.
namespace hpcdeck {

// A cluster at a glance. Without a live view it has only its record and status.
struct Summary {
    Cluster cluster;
    Status status = Status::Ready;
    QList<Finding> findings;
    std::optional<Usage> usage;
    qsizetype nodes = 0;
    bool needsAnswer = false;

    // "healthy", "2 problems", "busy"…
    Cell health() const;
    QJsonObject json() const;
};

// Each stored cluster with its status.
QList<Summary> storedSummaries(const Store& store);

SharedTable clustersTable(const QList<Summary>& clusters);
SharedTable fleetTable(const QList<Summary>& clusters);
SharedTable findingsTable(const QList<Finding>& findings);
// Without the advice, for a screen that writes the current one out.
SharedTable briefFindingsTable(const QList<Finding>& findings);
SharedTable journalTable(const QList<JournalEntry>& entries, bool withCluster);
SharedTable changesTable(const QList<Change>& changes);
SharedTable entriesTable(const QList<VaultEntry>& entries, bool withMetadata);
SharedTable accountsTable(const QList<Account>& accounts);
SharedTable settingsTable(const QList<Setting>& settings);
SharedTable resourcesTable(const Deployment& deployment);
// A row for each leaf.
SharedTable outputsTable(const Deployment& deployment);

Tone toneOf(Severity severity);
Tone toneOf(Change::Action action);
// "3 to add, 1 to destroy".
QString sumOf(const QList<Change>& changes);

} // namespace hpcdeck
