#pragma once

#include "models/tables/link.h"
#include "services/core/finding.h"

namespace hpcdeck::details {

// The rows that a finding is about, and the action that fixes it. The first is the usual next step.
QList<tables::Link> remediesOf(const Finding& finding);

} // namespace hpcdeck::details
