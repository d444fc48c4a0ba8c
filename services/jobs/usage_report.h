#pragma once

#include "services/jobs/history.h"
#include "services/jobs/usage.h"

namespace hpcdeck::jobs {

struct UsageReport {
    UsageSums sums;
    History history;            // Where they came from. It lists no run.
    QList<slurm::Run> runaways; // They are left out.

    // What it may lack, and why. Empty where that is nothing.
    QString caveat() const;
};

// Of all the runs that used a part of the period, however many. It throws only where the store fails.
UsageReport readUsage(UsageQuestion question, const Reader& reader);
// For a cluster that is about to go, whose running jobs Slurm will never list as ended.
void storeRunningAsEnded(const History& history, const Reader& reader);

} // namespace hpcdeck::jobs
