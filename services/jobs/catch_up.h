#pragma once

#include "services/jobs/reader.h"

namespace hpcdeck::jobs {

// Brings the store's ended jobs up to date for a period: from the accounting database, a slice of time after
// another, or else from the controller. It stops once it has the latest `most`. Returns the cluster's time.
qint64 catchUp(const store::Span& period, qint64 most, const Reader& reader);

} // namespace hpcdeck::jobs
