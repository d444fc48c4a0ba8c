#pragma once

#include "models/fleet/summary.h"
#include "models/tasks/task_queue.h"
#include "services/workflows/finish_renewal.h"

namespace hpcdeck::fleet {

// Starts a task that finishes a cluster's interrupted renewal, once its Vault and its head answer.
class InterruptedRenewals : public QObject {
public:
    InterruptedRenewals(Services& services, tasks::TaskQueue& tasks) : m_services(services), m_tasks(tasks) {}

    void follow(const QList<Summary>& clusters);

private:
    struct Waiting {
        workflows::RenewalRetry retry;
        QDeadlineTimer nextProbe{0};
    };

    void probe(const Cluster& cluster);
    void finish(const QString& name);
    bool hasWorkOn(const QString& name) const;

    Services& m_services;
    tasks::TaskQueue& m_tasks;
    QHash<QString, Waiting> m_waiting;
};

} // namespace hpcdeck::fleet
