#pragma once

#include "services/core/finding.h"

#include <functional>
#include <optional>

namespace hpcdeck::monitor {

// What a finding is about: each of its nodes, or else its one subject.
QStringList subjectsOf(const Finding& finding);

// The finding for just those of its subjects that are `wanted`. Empty where none is.
std::optional<Finding> partOf(const Finding& finding, const std::function<bool(const QString&)>& wanted);

} // namespace hpcdeck::monitor
