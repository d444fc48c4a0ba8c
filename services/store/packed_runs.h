#pragma once

#include "services/slurm/runs/run.h"

// Runs of jobs as the store keeps them. The layout is part of the store's format.
namespace hpcdeck::store {

QByteArray packRuns(const QList<slurm::Run>& runs);
// Empty where the bytes are damaged.
std::optional<QList<slurm::Run>> unpackRuns(const QByteArray& bytes);

} // namespace hpcdeck::store
