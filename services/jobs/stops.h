#pragma once

#include "services/jobs/reader.h"

namespace hpcdeck::jobs {

// The times when hpcdeck stopped a cluster, from the journal. To Slurm, a stop looks like the failure of
// every node.
class Stops {
public:
    explicit Stops(const Reader& reader);

    // Gives a run that one of them ended the state CLUSTER_STOPPED.
    void mark(slurm::Run& run) const;

private:
    QList<store::Span> m_stops;
};

} // namespace hpcdeck::jobs
