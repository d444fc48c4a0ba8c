#pragma once

#include "services/core/finding.h"
#include "services/core/progress.h"
#include "services/ssh/connection.h"
#include "services/store/services.h"

#include <QDeadlineTimer>

namespace hpcdeck::workflows {

// What `watch` does to one cluster by itself: it stops it once it has expired, renews what is due, and brings
// nodes up to date that were down. It leaves a cluster alone that is busy, or has unfinished work.
class Upkeep {
public:
    Upkeep(Services& services, std::function<void(const QString&)> log)
        : m_services(services), m_log(std::move(log))
    {
    }

    // Returns whether it has stopped it. For a day it only drains nodes that still have jobs.
    bool stopIfExpired(const Cluster& cluster);
    // Credentials, and a backup that lacks a change.
    void renewWhatIsDue(const Cluster& cluster);
    // Returns whether it has changed anything.
    bool catchUp(const Cluster& cluster, ssh::Connection& head);
    // What has failed, until it has been tried again, which is after an hour.
    QList<Finding> failures() const;

private:
    struct Failure {
        Finding finding;
        QDeadlineTimer retry;
    };

    bool attempt(const Cluster& cluster, const QString& kind, const QString& deed, bool agrees,
                 const std::function<void(Progress&)>& work);

    Services& m_services;
    std::function<void(const QString&)> m_log;
    QMap<QString, Failure> m_failures; // By kind.
};

} // namespace hpcdeck::workflows
