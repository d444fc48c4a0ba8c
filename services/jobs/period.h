#pragma once

#include "services/store/ended_jobs.h"

namespace hpcdeck::jobs {

constexpr qint64 longestPeriodDays = 400;

// From two times as an operator types them: "7d", "2027-03-01", "2027-03-01 18:00". An end that is empty or
// "now" lies a little ahead, as the cluster's clock may. A day or a month as the end means its start, as in
// sacct, unless the period starts within it. "this month" and "last month" are whole periods. Throws where
// they make no period, or too long a one.
store::Span periodOf(const QString& since, const QString& until);
// "From 2027-03-01 00:00 CET to 2027-04-01 00:00 CEST."
QString periodInWords(const store::Span& period);

} // namespace hpcdeck::jobs
