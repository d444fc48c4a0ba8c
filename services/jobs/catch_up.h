#pragma once

#include "services/jobs/reader.h"

namespace hpcdeck::jobs {

// Brings the store's ended jobs up to date for a period: from the accounting database, a slice of time after
// another, or else from the controller. Returns the cluster's time.
qint64 catchUp(const store::Span& period, const Reader& reader);

} // namespace hpcdeck::jobs
