#pragma once

#include "services/slurm/snapshot.h"
#include "services/workflows/operation.h"

// The steps that create, change, recover and adopt have in common.
namespace hpcdeck {

// Throws where one of the cluster's Vault entries is another deployment's, or cannot be written.
void requireOwnEntries(const Operation& operation);
// Throws where a plan would give the head a loopback port that is taken.
void requireFreePort(const QJsonObject& values, const Cluster& cluster);

// Reads where the head is, and its host keys, from what the deployment published.
void learnAccess(Cluster& cluster, Vault& vault);

QStringList unregisteredNodes(const QStringList& expected, const Snapshot& snapshot);
// Waits until every compute node has registered with Slurm. Past the deadline it throws, naming the missing ones.
void awaitNodes(Operation& operation);

// Applies a reviewed plan, and brings the record up to date: the cluster is ready when this returns.
void provision(Operation& operation, const Plan& plan);

} // namespace hpcdeck
