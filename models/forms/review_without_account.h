#pragma once

#include "models/fleet/fleet.h"
#include "models/forms/input_tree.h"

namespace hpcdeck::forms {

// Stands in for a plan, which needs an account: it says what would be made, and where to get the keys.
// Agreeing ends it with an error about the field "account".
tasks::Task* reviewWithoutAccount(fleet::Fleet& fleet, const QString& name, const InputTree& tree,
                                  const QStringList& clouds);

} // namespace hpcdeck::forms
