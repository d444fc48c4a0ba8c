#include "services/workflows/plan_facts.h"

#include "services/core/text.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace hpcdeck {
namespace {

// For a module of someone else's, which may keep its marker under another name: the script's argument, else the module's default.
QString markerInConfiguration(const QJsonObject& plan, const QString& callName)
{
    const QJsonValue call = plan["configuration"]["root_module"]["module_calls"][callName];
    const QJsonValue declared = call["module"]["variables"]["credentials_version"];
    const QJsonValue argument = call["expressions"]["credentials_version"];
    if (declared.isUndefined()) {
        return {};
    }
    QJsonValue value = argument.isUndefined() ? declared["default"] : argument["constant_value"];
    if (const QStringList path = argument["references"][0].toString().split('.'); path.first() == "var") {
        const QJsonValue variable = plan["variables"][path.value(1)]["value"];
        value = path.size() > 2 ? variable[path[2]] : variable;
    }
    return value.isString() || value.isDouble() ? plainJson(value) : "1";
}

} // namespace

void learnFromPlan(const QJsonObject& plan, Cluster& cluster)
{
    Deployment& deployment = cluster.deployment;
    deployment.resources.clear();
    for (const QJsonValue resource : plan["resource_changes"].toArray()) {
        if (resource["mode"] == "managed" && resource["change"]["after"].isObject()) {
            deployment.resources << resource["address"].toString();
        }
    }
    if (deployment.wired) {
        deployment.resourceId = deployment.id;
        deployment.marker.clear();
        for (const QString& call : plan["configuration"]["root_module"]["module_calls"].toObject().keys()) {
            deployment.marker = deployment.marker.isEmpty() ? markerInConfiguration(plan, call) : deployment.marker;
        }
        return;
    }
    deployment.marker = markerInConfiguration(plan, deployment.moduleCall);
    deployment.entryAddresses.clear();

    for (const QJsonValue resource : plan["resource_changes"].toArray()) {
        const QString address = resource["address"].toString();
        const QJsonValue after = resource["change"]["after"];
        if (!address.startsWith("module." + deployment.moduleCall + '.') || !after.isObject()) {
            continue;
        }
        if (address.endsWith(".terraform_data.roster")) {
            deployment.resourceId = after["input"]["deployment_id"].toString();
            deployment.head = after["input"]["head"].toString();
            deployment.computeNodes = after["input"]["compute_nodes"].toVariant().toStringList();
        } else if (address.endsWith(".terraform_data.network")) {
            deployment.nodesFolder = after["triggers_replace"]["dir"].toString();
        } else if (resource["type"] == "vault_kv_secret_v2" && after["name"].isString()) {
            const QString path = after["mount"].toString() + '/' + after["name"].toString();
            (path.endsWith("/admin") ? cluster.adminRef : cluster.credentialsRef) = path;
            deployment.entryAddresses << address;
        } else if (resource["type"] == "random_password") {
            deployment.marker = after["keepers"]["credentials_version"].toString(deployment.marker);
        }
    }
}

bool isHead(const QString& address)
{
    static const QRegularExpression head(R"(\.(terraform_data|\w+_instance\w*)\.head(_node)?(\[\d+\])?\z)");
    return address.contains(head);
}

QString computeNodeIn(const QString& address)
{
    static const QRegularExpression compute(R"re(\.(?:terraform_data|\w+_instance\w*)\.compute\["(.+)"\]\z)re");
    return compute.match(address).captured(1);
}

} // namespace hpcdeck
