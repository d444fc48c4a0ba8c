#pragma once

#include "services/core/finding.h"
#include "services/workflows/services.h"

namespace hpcdeck {

// One finding for each prerequisite, with its remedy where it is not met.
QList<Finding> doctor(Services& with);

} // namespace hpcdeck
