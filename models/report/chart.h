#pragma once

#include "models/report/measures.h"

namespace hpcdeck::report {

// An SVG with a bar for each day, and a line for the same day of the period before. A `ceiling` is drawn
// behind the bars, where it is known.
QString chartOfDays(const Report& report, const Measure& measure, const Measure* ceiling = nullptr);

} // namespace hpcdeck::report
