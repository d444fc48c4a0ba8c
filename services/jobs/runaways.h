#pragma once

#include "services/core/finding.h"
#include "services/jobs/reader.h"

// A runaway is a job whose end the accounting database has missed. There it runs for ever.
namespace hpcdeck::jobs {

// Gives those among the database's runs the state RUNAWAY. It marks none while the controller does not
// answer, hides jobs from this login, or has records left to deliver.
void markRunaways(QList<slurm::Run>& runs, const Reader& reader);

// All that there are at that time. Throws where the database does not answer.
QList<slurm::Run> findRunaways(qint64 now, const Reader& reader);

// "Job 12 is a runaway", "Jobs 12, 14 are runaways".
QString runawaysInWords(const QList<slurm::Run>& runaways);
constexpr auto runawayAdvice =
    "`sacctmgr show runawayjobs` lists such jobs, and offers to correct their records.";
Finding findingOfRunaways(const QList<slurm::Run>& runaways);

} // namespace hpcdeck::jobs
