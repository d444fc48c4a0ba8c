#pragma once

#include "services/cluster/status.h"
#include "services/core/progress.h"
#include "services/store/services.h"

#include <QDeadlineTimer>

// A renewal that was cut short may have locked the consumer out. The operator has agreed to it once, so the
// watch and the consoles finish it unasked.
namespace hpcdeck::workflows {

// When to try that for one cluster: at once, and after each failure less often.
class RenewalRetry {
public:
    bool isDue(const Cluster& cluster, cluster::Status status);
    void noteAttempt();

private:
    int m_attempts = 0;
    QDeadlineTimer m_next{0};
};

// Whether Vault and the head answer. It journals nothing.
bool canFinishRenewal(const Cluster& cluster, Services& services);
// Does nothing where someone else has finished it meanwhile.
void finishRenewal(const QString& name, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
