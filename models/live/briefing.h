#pragma once

#include "models/live/fleet.h"
#include "models/live/node_details.h"
#include "services/vault/vault.h"

namespace hpcdeck {

// What every console says of a cluster, a finding or an entry, in the same words.

struct Figure {
    QString title;
    QString value;
    QStringList notes;
    std::optional<double> share;
};

// Nodes in service, CPUs, GPUs and jobs, in that order. That of GPUs has no share where there are none.
QList<Figure> figuresOf(const Snapshot& snapshot);
// "Nothing is wrong", "2 problems".
QString verdictOf(const Summary& summary);
// "local  ·  127.0.0.1:2222".
QString placeOf(const Cluster& cluster);
// Why the view is stale or missing; empty where it is neither.
QString stalenessOf(const Summary& summary, const Watch* watch);
// Those of all clusters, the most urgent first.
QList<Finding> problemsOf(const QList<Summary>& clusters);

// One step that deals with a finding: a task to start, or a table to show.
struct Remedy {
    QString title; // Empty where there is none.
    std::function<Task*(Fleet&, const QString& cluster)> start;
    QString table;
    QString filter;
};
Remedy remedyOf(const Finding& finding);

// What can be done to a cluster as a whole. Those without `start` open a form.
struct Chore {
    QString name; // One word.
    QString title;
    std::function<Task*(Fleet&, const QString& cluster)> start;
};
QList<Chore> choresFor(const Cluster& cluster);

// What the button that agrees says.
QString verbOf(const Question& question);
// "Version 2, written 3 d ago. Keys: …".
QString glanceAt(const VaultEntry& entry, const QDateTime& due = {});
QList<DetailSection> detailsOf(const VaultEntry& entry, const QString& owner);
// The command line that opens a shell in a terminal, and keeps a failed login readable.
QStringList shellWords(const QString& cluster, const QStringList& flags);

} // namespace hpcdeck
