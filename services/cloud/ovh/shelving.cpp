#include "services/cloud/ovh/adapter.h"

namespace hpcdeck::cloud {

QString OvhAdapter::instancePath(const QString& id) const
{
    return project() + "/instance/" + QUrl::toPercentEncoding(id);
}

Instance OvhAdapter::instance(const QString& id)
{
    using enum Instance::Power;
    static const QHash<QString, Instance::Power> powers{
        {"ACTIVE", On},        {"SHUTOFF", Halted}, {"STOPPED", Halted},        {"PAUSED", Halted},
        {"SUSPENDED", Halted}, {"SHELVED", Off},    {"SHELVED_OFFLOADED", Off}, {"ERROR", Failed}};
    const QJsonValue found = m_client.find(instancePath(id));
    if (found.isUndefined()) {
        // A project that is not found must not pass for an empty one.
        requireProject();
        return {id};
    }
    const QString status = found["status"].toString();
    return {id, found["name"].toString(), status, powers.value(status, Changing)};
}

bool OvhAdapter::switchOn(const Instance& instance)
{
    return m_client.order(instancePath(instance.id) +
                          (instance.power == Instance::Power::Off ? "/unshelve" : "/start"));
}

// An instance that is merely shut off is billed in full.
bool OvhAdapter::switchOff(const Instance& instance)
{
    return m_client.order(instancePath(instance.id) + "/shelve");
}

} // namespace hpcdeck::cloud
