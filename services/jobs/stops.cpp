#include "services/jobs/stops.h"

namespace hpcdeck::jobs {

Stops::Stops(const Reader& reader)
{
    for (const store::Database::Row& row :
         reader.services.database.query("SELECT started / 1000, finished / 1000 FROM journal"
                                        " WHERE cluster = ? AND operation = 'stop' AND result = 'done'",
                                        {reader.cluster.name})) {
        m_stops << store::Span{row[0].toLongLong(), row[1].toLongLong()};
    }
}

void Stops::mark(slurm::Run& run) const
{
    // A stop requeues or cancels jobs as root. Where the nodes just go, Slurm hears of that after the next
    // start.
    const bool wasOrdered = run.state == u"REQUEUED" || (run.state == u"CANCELLED" && run.cancelledBy == 0);
    if (run.start == 0 || (!wasOrdered && run.state != u"NODE_FAIL")) {
        return;
    }
    for (const store::Span& stop : m_stops) {
        if (run.start <= stop.until && run.end >= (wasOrdered ? stop.from : stop.until)) {
            run.state = "CLUSTER_STOPPED";
        }
    }
}

} // namespace hpcdeck::jobs
