#pragma once

#include "services/core/finding.h"
#include "services/jobs/reader.h"

#include <QDeadlineTimer>

#include <mutex>

namespace hpcdeck::monitor {

// Keeps up with a cluster's ended jobs beside its refreshes, and holds what they show. Any thread may use it.
class JobWatch {
public:
    // Whether jobs may have ended since the last look, and its pause is up. Then `look` must follow.
    bool takeTurn(const slurm::Snapshot& snapshot);
    // It waits for the accounting database, and throws nothing.
    void look(const jobs::Reader& reader);

    // Those that still hold for the cluster as it is now.
    QList<Finding> findingsIn(const slurm::Snapshot& snapshot) const;
    // False until that is known.
    bool hasAccounting() const;

private:
    mutable std::mutex m_mutex;
    QList<Finding> m_failingNodes;
    QList<slurm::Run> m_runaways;
    std::optional<Error> m_failure;
    bool m_hasAccounting = false;
    bool m_isLooking = false;
    std::optional<qint64> m_activity; // At the last look.
    bool m_owesLook = false;
    QDeadlineTimer m_soonest{0};
    QDeadlineTimer m_latest{0};
    QDeadlineTimer m_nextSearchForRunaways{0}; // Only a look uses it.
};

} // namespace hpcdeck::monitor
