#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

// One finding for each prerequisite, with its remedy where it is not met.
QList<Finding> doctor(Services& services);

} // namespace hpcdeck::workflows
