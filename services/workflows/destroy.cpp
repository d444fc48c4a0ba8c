#include "services/workflows/destroy.h"

#include "services/deploy/tear_down.h"

namespace hpcdeck::workflows {

void destroy(const QString& name, Services& services, Progress& progress)
{
    deploy::Operation::run({.cluster = name, .operation = "destroy"}, services, progress, deploy::tearDown);
}

} // namespace hpcdeck::workflows
