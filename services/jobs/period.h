#pragma once

#include "services/store/ended_jobs.h"

namespace hpcdeck::jobs {

constexpr qint64 longestPeriodDays = 400;

// From two times as an operator types them: "7d", "2027-03-01", "2027-03-01 18:00". An end that is empty or
// "now" lies a little ahead, as the cluster's clock may. Throws where they make no period, or too long a one.
store::Span periodOf(const QString& since, const QString& until);

} // namespace hpcdeck::jobs
