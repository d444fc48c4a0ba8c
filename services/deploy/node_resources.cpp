#include "services/deploy/node_resources.h"

#include "services/catalog/type.h"
#include "services/cluster/manifest.h"
#include "services/tofu/address.h"

#include <QJsonArray>

namespace hpcdeck::deploy {
namespace {

void collectResources(const QJsonValue& module, QList<QJsonValue>& resources)
{
    for (const QJsonValue resource : module["resources"].toArray()) {
        if (resource["mode"] == "managed") {
            resources << resource;
        }
    }
    for (const QJsonValue child : module["child_modules"].toArray()) {
        collectResources(child, resources);
    }
}

bool runsCommands(const QJsonValue& resource)
{
    return resource["type"] == "terraform_data" || resource["type"] == "null_resource";
}

// By the contract, the step that sets the password runs again for a new marker or a new instance of the head.
QStringList triggersOfPasswordStep(const QList<QJsonValue>& resources, const QString& marker)
{
    QStringList found;
    for (const QJsonValue& resource : resources) {
        for (const char* attribute : {"triggers_replace", "triggers"}) {
            const QJsonValue triggers = resource["values"][attribute];
            QStringList texts;
            for (const QString& key : catalog::keysOf(triggers)) {
                texts << catalog::valueAt(triggers, {key}).toString();
            }
            texts.removeAll(QString());
            if (runsCommands(resource) && texts.contains(marker)) {
                found << texts;
            }
        }
    }
    return found;
}

bool bearsName(const QJsonValue& resource, const QString& name)
{
    const QJsonValue values = resource["values"];
    return !name.isEmpty() &&
           (values["name"] == name || values["hostname"] == name || values["input"]["name"] == name);
}

} // namespace

QList<QJsonValue> resourcesInState(const QJsonValue& state)
{
    QList<QJsonValue> resources;
    collectResources(state["values"]["root_module"], resources);
    return resources;
}

NodeResources NodeResources::in(const QJsonValue& state, const store::Deployment& deployment)
{
    const QList<QJsonValue> resources = resourcesInState(state);
    const QStringList triggers = triggersOfPasswordStep(resources, deployment.marker);
    const cluster::Manifest manifest(deployment);
    NodeResources nodes;
    QStringList machines;
    QStringList byId;
    QStringList byName;
    QStringList byAddress;
    for (const QJsonValue& resource : resources) {
        const QString address = resource["address"].toString();
        const QString key = resource["index"].toString();
        if (!tofu::isInCloud(address) && !runsCommands(resource)) {
            continue;
        }
        if (deployment.spec.hasComputeNode(key) || !manifest.nodeOf(address).isEmpty()) {
            nodes.computeNodes[address] = key;
            continue;
        }
        machines << address;
        if (triggers.contains(resource["values"]["id"].toString())) {
            byId << address;
        }
        if (bearsName(resource, deployment.spec.head.name)) {
            byName << address;
        }
        if (manifest.isHead(address)) {
            byAddress << address;
        }
    }

    if (!deployment.manifest.isEmpty()) {
        nodes.head = byAddress;
        nodes.possibleHead = byAddress;
        return nodes;
    }
    for (const QStringList& found : {byId, byName, byAddress}) {
        if (nodes.head.isEmpty()) {
            nodes.head = found;
        }
    }
    const bool isKnown = !byId.isEmpty() || !byName.isEmpty();
    nodes.possibleHead = isKnown ? byId + byName + byAddress : machines;
    return nodes;
}

QStringList NodeResources::addressesOf(const QString& node, const store::Deployment& deployment) const
{
    if (node.isEmpty()) {
        return {};
    }
    if (node == deployment.spec.head.name || node == "head") {
        return head;
    }
    // Its other resources, such as a pinned flavor, stay where the instance can be told from them.
    QStringList addresses = computeNodes.keys(node);
    const auto isMachine = [&](const QString& address) {
        return cluster::Manifest(deployment).nodeOf(address) == node;
    };
    if (!deployment.manifest.isEmpty() || std::ranges::any_of(addresses, isMachine)) {
        addresses.removeIf(std::not_fn(isMachine));
    }
    return addresses;
}

} // namespace hpcdeck::deploy
