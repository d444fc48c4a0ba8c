#pragma once

#include "models/tables/link.h"
#include "services/core/finding.h"

namespace hpcdeck::details {

// The rows that a finding is about, and the action that fixes it. The first is the usual next step.
QList<tables::Link> remediesOf(const Finding& finding);
// What acknowledges it, or ends that. Empty where it is no lasting problem.
std::optional<tables::Link> acknowledgementOf(const Finding& finding);

} // namespace hpcdeck::details
