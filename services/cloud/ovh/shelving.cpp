#include "services/cloud/ovh/adapter.h"

#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

Instance instanceOf(const QJsonValue& raw)
{
    using enum Instance::Power;
    static const QHash<QString, Instance::Power> powers{
        {"ACTIVE", On},        {"SHUTOFF", Halted}, {"STOPPED", Halted},        {"PAUSED", Halted},
        {"SUSPENDED", Halted}, {"SHELVED", Off},    {"SHELVED_OFFLOADED", Off}, {"ERROR", Failed}};
    const QString status = raw["status"].toString();
    return {raw["id"].toString(), raw["name"].toString(), status, powers.value(status, Changing)};
}

} // namespace

QString OvhAdapter::instancePath(const QString& id) const
{
    return project() + "/instance/" + QUrl::toPercentEncoding(id);
}

Instance OvhAdapter::instance(const QString& id)
{
    const QJsonValue found = m_client.find(instancePath(id));
    if (found.isUndefined()) {
        // A project that is not found must not pass for an empty one.
        requireProject();
        return {id};
    }
    return instanceOf(found);
}

QList<Instance> OvhAdapter::instances()
{
    QList<Instance> all;
    for (const QJsonValue raw : m_client.list(project() + "/instance")) {
        all << instanceOf(raw);
    }
    return all;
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
