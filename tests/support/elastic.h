#pragma once

#include "tests/support/sandbox.h"

namespace hpcdeck {

// For the suites whose cluster has elastic nodes.

// Of each node, in their order: "on off starting".
QString powerOfNodes(const QString& cluster);
// These throw where the time runs out.
void awaitPower(const QString& cluster, const QString& wanted, int seconds = 90);
void awaitJobState(const QString& cluster, const QString& job, const QString& wanted, int seconds = 120);

// Submits a batch job as the consumer, and returns its id.
QString submitJob(const QString& cluster, const QString& options, const QString& script = "true");
QString stateOfJob(const QString& cluster, const QString& job);
QString storyOfJob(const QString& cluster, const QString& job);
// The kind of each finding that is a problem, sorted; or what `health` says where it fails.
QStringList kindsOfProblems(const QString& cluster, const QStringList& options = {});
QString changeInputs(const QString& cluster, const QStringList& assignments, int exitCode = 0);

} // namespace hpcdeck
