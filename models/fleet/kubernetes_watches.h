#pragma once

#include "models/fleet/summary.h"
#include "models/tasks/poll.h"
#include "services/store/services.h"

#include <QObject>

namespace hpcdeck::fleet {

// The findings of the clusters that run in Kubernetes, which have no connection to keep.
class KubernetesWatches : public QObject {
    Q_OBJECT

public:
    explicit KubernetesWatches(Services& services) : m_services(services) {}

    // Asks those whose last answer is old.
    void follow(const QList<Summary>& clusters);
    // Empty until it has been asked once.
    std::optional<QList<Finding>> findingsOf(const QString& name) const;
    void refreshNow(const QString& name) const;
    void stopAll();

Q_SIGNALS:
    void changed();

private:
    struct Watched {
        explicit Watched(QObject* owner) : poll(owner) {}

        tasks::Poll poll;
        cluster::Status status = cluster::Status::Ready;
        std::optional<QList<Finding>> findings;
    };

    void ask(const Cluster& cluster, const std::shared_ptr<Watched>& watched);

    Services& m_services;
    QHash<QString, std::shared_ptr<Watched>> m_watched;
};

} // namespace hpcdeck::fleet
