#pragma once

#include "services/core/lock.h"
#include "services/core/progress.h"
#include "services/monitor/alerts.h"
#include "services/store/services.h"

#include <QDeadlineTimer>

namespace hpcdeck::monitor {

// One for each channel that did not take the last alert that it was given.
QList<Finding> findingsOnDelivery(const store::Store& store);

struct PastAlert {
    QDateTime time;
    Alert alert;
    bool hadDestination = false;
};
// The last 200 that the watch has raised, newest first.
QList<PastAlert> pastAlerts(const store::Store& store);

// Alerts on their way to the webhook and the command. They wait in the store, so none is lost with the
// process.
class Outbox {
public:
    explicit Outbox(Services& services) : m_services(services) {}

    // Puts the webhook's URL in Vault. An empty one removes it.
    static void setWebhook(const Secret& url, Services& services);
    // Only one process alerts for a home. Throws where another does.
    static Lock claim();
    // Whether one does.
    static bool isAlerting();
    // Whether one does, and has a channel that takes its alerts.
    static bool reachesSomeone(const store::Store& store);

    AlertState stateOf(const QString& cluster) const;
    // Compares a cluster's findings with what has been told, and queues the news. Any thread may call it.
    QList<Alert> tell(const QString& cluster, const QList<Finding>& findings, bool complete) const;
    void queue(const Alert& alert) const;

    bool hasWebhook() const;
    bool hasChannel() const { return !channels().isEmpty(); }
    // Reads the URL again. Where Vault does not answer it throws, and the last one stays in use.
    void readWebhook();
    // Sends what waits, in order. A channel that fails is warned of, and left alone for longer each time,
    // unless `now`. Returns whether nothing is left.
    bool send(Progress& progress, bool now = false);
    // Sends a test alert to each channel at once, and returns a finding for each. Throws where there is none.
    QList<Finding> test(Progress& progress);

private:
    struct Retry {
        int failures = 0;
        QDeadlineTimer next{0};
    };

    QStringList channels() const;
    // Notes the outcome for `findingsOnDelivery`.
    void deliver(const QString& channel, const QByteArray& alert, const Progress& progress) const;
    void post(const QByteArray& alert) const;
    void pipe(const QByteArray& alert, const Progress& progress) const;

    Services& m_services;
    mutable std::mutex m_telling;
    Secret m_url;
    QHash<QString, Retry> m_retries;
};

} // namespace hpcdeck::monitor
