#include "services/workflows/destroy.h"

#include "services/deploy/tear_down.h"
#include "services/report/facts.h"

namespace hpcdeck::workflows {

void destroy(const QString& name, bool keepsHome, Services& services, Progress& progress)
{
    const store::JournalEntry entry{
        .cluster = name, .operation = "destroy", .detail = keepsHome ? "and keep its home" : ""};
    deploy::Operation::run(entry, services, progress, [&](deploy::Operation& operation) {
        deploy::tearDown(operation, keepsHome,
                         [&] { report::keepForReports(operation.cluster, services, progress); });
    });
}

} // namespace hpcdeck::workflows
