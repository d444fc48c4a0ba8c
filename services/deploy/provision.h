#pragma once

#include "services/deploy/operation.h"
#include "services/providers/provider.h"
#include "services/slurm/snapshot.h"

// The steps that create, change, recover and adopt have in common.
namespace hpcdeck::deploy {

// Throws where one of the cluster's Vault entries is another deployment's, or cannot be written.
void requireOwnEntries(const Operation& operation);

// Reads where the head is, and its host keys, from what the deployment published.
void learnAccess(Cluster& cluster, vault::Vault& vault);

QStringList unregisteredNodes(const QStringList& expected, const slurm::Snapshot& snapshot);
// The provider's, unless the operator has set another limit.
providers::Patience patienceFor(const Operation& operation);
// Waits until every compute node has registered with Slurm. Past the deadline it throws, naming the missing
// ones.
void awaitNodes(Operation& operation);

// Applies a reviewed plan, and brings the record up to date: the cluster is ready when this returns.
void provision(Operation& operation, const tofu::Plan& plan);

} // namespace hpcdeck::deploy
