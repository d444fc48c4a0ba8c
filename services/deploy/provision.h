#pragma once

#include "services/deploy/operation.h"
#include "services/slurm/snapshot.h"

// The steps that create, change, recover and adopt have in common.
namespace hpcdeck::deploy {

// Throws where one of the cluster's Vault entries is another deployment's, or cannot be written.
void requireOwnEntries(const Operation& operation);

// Reads where the head is, and its host keys, from what the deployment published.
void learnAccess(Cluster& cluster, vault::Vault& vault);

// Applies a reviewed plan, brings the record up to date, and waits for those nodes to register with Slurm.
void provision(Operation& operation, const tofu::Plan& plan, const QStringList& awaited);

} // namespace hpcdeck::deploy
