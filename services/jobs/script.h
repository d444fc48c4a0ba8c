#pragma once

#include "services/jobs/job_record.h"
#include "services/slurm/runs/submission.h"

namespace hpcdeck::jobs {

// From the controller while it has the job, and then from the database, where that keeps scripts. Throws
// where neither gives it. It may hold its owner's secrets, and is never stored.
QString readScript(const JobRecord& jobRecord, const Reader& reader);

using slurm::Stream;
// The file that the job was told to write. Throws where it has none, or that is not known.
QString pathOf(Stream stream, const JobRecord& jobRecord, const Reader& reader);

} // namespace hpcdeck::jobs
