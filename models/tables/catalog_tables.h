#pragma once

#include "models/tables/table.h"
#include "services/catalog/catalog.h"
#include "services/catalog/check.h"
#include "services/catalog/lint.h"

namespace hpcdeck {

SharedTable offersTable(const QList<Offer>& offers);
// No default that is or holds a secret is shown.
SharedTable inputsTable(const Module& module);
SharedTable problemsTable(const QList<Problem>& problems);
SharedTable lintTable(const QList<LintFinding>& findings);

} // namespace hpcdeck
