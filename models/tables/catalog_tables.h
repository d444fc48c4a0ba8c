#pragma once

#include "models/tables/table.h"
#include "services/catalog/catalog.h"
#include "services/catalog/check.h"
#include "services/catalog/lint.h"

namespace hpcdeck::tables {

SharedTable catalogTable(const QList<catalog::CatalogItem>& offers);
// No default that is or holds a secret is shown.
SharedTable inputsTable(const catalog::Module& module);
SharedTable problemsTable(const QList<catalog::Problem>& problems);
SharedTable lintTable(const QList<catalog::LintFinding>& findings);

} // namespace hpcdeck::tables
