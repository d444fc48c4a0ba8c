#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

// An acknowledged finding is still shown, but is no problem and raises no alert until the acknowledgement
// ends. One that spreads to another subject, or grows more severe, counts again.

struct Acknowledgement {
    QString cluster;
    QString kind;
    QStringList subjects; // Nodes, host lists or other subjects. With none, those that have it now.
    QString until;        // As `futureMoment` takes it. A week where it is empty.
    QString note;
    Severity severity = Severity::Critical; // The worst that it covers.
};

// Returns a sentence that says what is acknowledged, and until when.
QString acknowledge(Acknowledgement given, Services& services, Progress& progress);
// For those subjects, or with none for all.
void withdrawAcknowledgement(const QString& cluster, const QString& kind, const QStringList& subjects,
                             Services& services);
// Marks a cluster's standing findings as such, notes which are acknowledged, and sorts them by urgency. One
// that is acknowledged for some of its nodes is split.
void applyAcknowledgements(QList<Finding>& findings, const Cluster& cluster);

// Stored acknowledgements that name no subject get those that had the finding when they were given. Returns
// the cluster as it is then.
Cluster migrateAcknowledgements(const Cluster& cluster, const QList<Finding>& findings,
                                const slurm::Snapshot& snapshot, Services& services);

} // namespace hpcdeck::monitor
