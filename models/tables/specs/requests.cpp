#include "models/tables/columns.h"
#include "models/tables/registry.h"
#include "services/slurm/queries/statistics.h"

namespace hpcdeck::tables {

TableSpec requestsSpec()
{
    using Row = slurm::queries::UserRequests;
    const QList<Field<Row>> fields{
        textField("user", "User", &Row::user),
        countField("count", "Requests", &Row::count),
        decimalField("seconds", "Controller's time in seconds", &Row::seconds, 3),
    };
    return {
        .name = "requests",
        .noun = "user",
        .summary = "The controller's requests by user, since it started",
        .filterExample = "user:ada",
        .whenEmpty = "The controller has not counted any requests yet.",
        .queries = {&slurm::queries::statistics()},
        .fromSnapshot =
            [shape = shapeOf(fields)](const slurm::SharedSnapshot& snapshot) {
                return makeTable(snapshot->rows(slurm::queries::statistics()).value(0).users, shape);
            },
    };
}

} // namespace hpcdeck::tables
