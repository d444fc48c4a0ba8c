#include "services/providers/ovh/api.h"

#include <QDeadlineTimer>

namespace hpcdeck::providers {

// An instance that is merely shut off is billed in full, so it is shelved.
QStringList OvhApi::stopInstances(const QStringList& ids)
{
    QHash<QString, QString> orders;
    for (const char* status : {"ACTIVE", "SHUTOFF", "STOPPED", "PAUSED", "SUSPENDED"}) {
        orders[status] = "shelve";
    }
    return bringInstancesTo({"SHELVED", "SHELVED_OFFLOADED"}, orders, ids);
}

QStringList OvhApi::startInstances(const QStringList& ids)
{
    const QHash<QString, QString> orders{{"SHELVED", "unshelve"},
                                         {"SHELVED_OFFLOADED", "unshelve"},
                                         {"SHUTOFF", "start"},
                                         {"STOPPED", "start"}};
    return bringInstancesTo({"ACTIVE"}, orders, ids);
}

QString OvhApi::billedWhileStopped() const
{
    return "The gateway and the floating IP stay billed, and so does a snapshot of each instance's disk.";
}

QStringList OvhApi::bringInstancesTo(const QStringList& goals, const QHash<QString, QString>& orders,
                                     QStringList ids)
{
    requireProject();
    // Shelving copies the whole disk.
    const QDeadlineTimer deadline(std::chrono::hours(1));
    QSet<QString> ordered;
    QStringList deleted;
    const auto hasArrived = [&](const QString& id) {
        const QString path = project() + "/instance/" + QUrl::toPercentEncoding(id);
        const QJsonValue instance = m_client.find(path);
        const QString status = instance["status"].toString();
        if (instance.isUndefined()) {
            deleted << id;
            return true;
        }
        if (goals.contains(status)) {
            return true;
        }
        if (status == "ERROR" || deadline.hasExpired()) {
            throw Error("The instance " + instance["name"].toString() + " is not " + goals.first() + '.',
                        "OVH gives its status as " + status + '.',
                        "Look at it in OVH's console, and try again.");
        }
        if (orders.contains(status) && !ordered.contains(id)) {
            m_client.order(path + '/' + orders[status]);
            ordered << id;
        }
        return false;
    };
    while (true) {
        ids.removeIf(hasArrived);
        if (ids.isEmpty()) {
            return deleted;
        }
        m_progress.pause(std::chrono::seconds(2));
    }
}

} // namespace hpcdeck::providers
