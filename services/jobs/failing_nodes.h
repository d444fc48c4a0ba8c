#pragma once

#include "services/core/finding.h"
#include "services/slurm/runs/run.h"

namespace hpcdeck::jobs {

// How far back the runs are looked at.
constexpr qint64 secondsOfEvidence = 21'600;

// A finding for each node on which the jobs of several users fail far more often than elsewhere. The runs
// come with the latest first.
QList<Finding> findFailingNodes(const QList<slurm::Run>& runs);

} // namespace hpcdeck::jobs
