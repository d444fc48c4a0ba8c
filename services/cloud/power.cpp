// Project: stopping and starting instances.

#include "services/cloud/project.h"

#include <QDeadlineTimer>

namespace hpcdeck::cloud {

QStringList Project::bringInstancesTo(Instance::Power goal, QStringList ids)
{
    using enum Instance::Power;
    // A cloud may copy the whole disk.
    const QDeadlineTimer deadline(std::chrono::hours(1));
    QSet<QString> ordered;
    QStringList deleted;
    const auto hasArrived = [&](const QString& id) {
        const Instance instance = m_adapter->instance(id);
        if (instance.power == Gone) {
            deleted << id;
        }
        if (instance.power == Gone || instance.power == goal) {
            return true;
        }
        if (instance.power == Failed || deadline.hasExpired()) {
            throw Error("The instance " + instance.name + " is not " + (goal == On ? "running." : "stopped."),
                        m_cloud.title + " gives its status as " + instance.status + '.',
                        "Look at it in the cloud's console, and try again.");
        }
        if (instance.power != Changing && !ordered.contains(id)) {
            goal == On ? m_adapter->switchOn(instance) : m_adapter->switchOff(instance);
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

} // namespace hpcdeck::cloud
