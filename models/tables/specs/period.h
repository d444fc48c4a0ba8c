#pragma once

#include "models/tables/table_spec.h"
#include "services/jobs/period.h"

namespace hpcdeck::tables {

// `usual` is how far back it reaches by default.
inline QList<TableOption> periodOptions(const QString& usual)
{
    QStringList starts{usual, "1h", "24h", "7d", "30d", "90d", "this month", "last month"};
    starts.removeDuplicates();
    return {{"since", "Since",
             "The period's start: a time back from now such as 7d, a date such as 2027-03-01, this month or "
             "last month",
             "S", starts, true},
            {"until",
             "Until",
             "The period's end, written in the same way. The same day twice is that day",
             "U",
             {"now"},
             true}};
}

inline store::Span periodIn(const Options& options)
{
    return jobs::periodOf(options["since"], options["until"]);
}

} // namespace hpcdeck::tables
