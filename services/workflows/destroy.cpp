#include "services/workflows/destroy.h"

#include "services/deploy/tear_down.h"

namespace hpcdeck::workflows {

void destroy(const QString& name, Services& with, Progress& progress)
{
    deploy::Operation::run({.cluster = name, .operation = "destroy"}, with, progress, deploy::tearDown);
}

} // namespace hpcdeck::workflows
