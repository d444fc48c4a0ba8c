// Project: stopping and starting instances.

#include "services/cloud/project.h"

#include <QDeadlineTimer>

namespace hpcdeck::cloud {
namespace {

// A cloud with no free host takes an order and drops it. It takes no second one while it works on the first.
struct Orders {
    static constexpr int most = 6;

    int taken = 0;
    QDeadlineTimer next;
};

} // namespace

Switched Project::bringInstancesTo(Instance::Power goal, QStringList ids, std::chrono::milliseconds patience)
{
    using enum Instance::Power;
    // A cloud may copy the whole disk.
    const QDeadlineTimer deadline(std::chrono::hours(1));
    QHash<QString, Orders> ordersFor;
    Switched switched;
    const auto isSettled = [&](const QString& id) {
        const Instance instance = m_adapter->instance(id);
        Orders& orders = ordersFor[id];
        if (instance.power == Gone) {
            switched.deleted << id;
        }
        if (instance.power == Gone || instance.power == goal) {
            return true;
        }
        if (instance.power == Failed || deadline.hasExpired()) {
            switched.stuck << instance.name + " has the status " + instance.status + '.';
            return true;
        }
        if (instance.power == Changing || !orders.next.hasExpired()) {
            return false;
        }
        if (goal == On ? m_adapter->switchOn(instance) : m_adapter->switchOff(instance)) {
            ++orders.taken;
        }
        if (orders.taken < Orders::most) {
            orders.next.setRemainingTime(patience * (1 << std::max(orders.taken - 1, 0)));
            return false;
        }
        switched.stuck << instance.name + " is still " + instance.status + ", though " + m_cloud.title +
                              " took each order." +
                              (goal == On ? " It may have no capacity for that flavor." : "");
        return true;
    };
    while (true) {
        ids.removeIf(isSettled);
        if (ids.isEmpty()) {
            return switched;
        }
        m_progress.pause(std::min<std::chrono::milliseconds>(patience, std::chrono::seconds(2)));
    }
}

} // namespace hpcdeck::cloud
