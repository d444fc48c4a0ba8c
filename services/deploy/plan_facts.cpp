#include "services/deploy/plan_facts.h"

#include "services/cluster/manifest.h"
#include "services/core/error.h"
#include "services/core/text.h"
#include "services/deploy/layout.h"

#include <QJsonArray>

namespace hpcdeck::deploy {
namespace {

QJsonValue callIn(const QJsonObject& plan, const QString& label)
{
    return plan["configuration"]["root_module"]["module_calls"][label];
}

// The call's argument, else the module's default. Undefined where the script computes it.
QJsonValue argumentIn(const QJsonObject& plan, const QString& label, const QString& input)
{
    const QJsonValue call = callIn(plan, label);
    const QJsonValue argument = call["expressions"][input];
    if (argument.isUndefined()) {
        return call["module"]["variables"][input]["default"];
    }
    const QStringList reference = argument["references"][0].toString().split('.');
    if (reference.first() != "var") {
        return argument["constant_value"];
    }
    const QJsonValue variable = plan["variables"][reference.value(1)]["value"];
    return reference.size() > 2 ? variable[reference[2]] : variable;
}

QString adminBeside(const QString& entry)
{
    return entry.section('/', 0, -2) + "/admin";
}

// Keeps those that fit, unless none does.
void narrow(QStringList& candidates, const std::function<bool(const QString&)>& fits)
{
    if (std::any_of(candidates.begin(), candidates.end(), fits)) {
        candidates.removeIf(std::not_fn(fits));
    }
}

} // namespace

void learnFromPlan(const QJsonObject& plan, Cluster& cluster)
{
    cluster.deployment.resources.clear();
    for (const QJsonValue& resource : plannedResources(plan)) {
        cluster.deployment.resources << resource["address"].toString();
    }
    layoutOf(cluster.deployment).learnPlan(plan, cluster);
}

QList<QJsonValue> plannedResources(const QJsonObject& plan, const QString& call)
{
    QList<QJsonValue> resources;
    for (const QJsonValue resource : plan["resource_changes"].toArray()) {
        const bool isWanted =
            call.isEmpty() || resource["address"].toString().startsWith("module." + call + '.');
        if (isWanted && resource["mode"] == "managed" && resource["change"]["after"].isObject()) {
            resources << resource;
        }
    }
    return resources;
}

QString markerIn(const QJsonObject& plan, const QString& call)
{
    if (callIn(plan, call)["module"]["variables"]["credentials_version"].isUndefined()) {
        return {};
    }
    const QJsonValue value = argumentIn(plan, call, "credentials_version");
    return value.isString() || value.isDouble() ? plainJson(value) : "1";
}

void learnEntries(const QJsonObject& plan, Cluster& cluster)
{
    store::Deployment& deployment = cluster.deployment;
    QStringList entries;
    deployment.entryAddresses.clear();
    for (const QJsonValue& resource : plannedResources(plan, deployment.moduleCall)) {
        const QJsonValue values = resource["change"]["after"];
        const bool isOfPerson = cluster::Manifest::isEntryOfPerson(resource);
        if (resource["type"] == "vault_kv_secret_v2" && values["name"].isString() && !isOfPerson) {
            entries << values["mount"].toString() + '/' + values["name"].toString();
            deployment.entryAddresses << resource["address"].toString();
        }
    }

    // By the contract, the consumer's entry is the output credentials_ref, lies beside the admin's, and is
    // named after the user.
    const QString published = plan["planned_values"]["outputs"]["credentials_ref"]["value"].toString();
    const QString user = argumentIn(plan, deployment.moduleCall, "username").toString();
    QStringList candidates = entries;
    candidates.removeIf([](const QString& entry) { return entry.endsWith("/admin"); });
    narrow(candidates, [&](const QString& entry) { return entry == published; });
    narrow(candidates, [&](const QString& entry) { return entries.contains(adminBeside(entry)); });
    narrow(candidates, [&](const QString& entry) { return entry.endsWith('/' + user); });
    narrow(candidates, [&](const QString& entry) { return entry == cluster.credentialsRef; });
    if (candidates.size() > 1) {
        throw Error::input("It is not clear which Vault entry is the user's.",
                           "The module writes " + candidates.join(", ") + '.',
                           "Let the script publish the module's output credentials_ref under that name.",
                           "script");
    }
    if (!candidates.isEmpty()) {
        cluster.credentialsRef = candidates.first();
    }

    QStringList admins = entries;
    admins.removeIf([](const QString& entry) { return !entry.endsWith("/admin"); });
    narrow(admins, [&](const QString& entry) { return entry == adminBeside(cluster.credentialsRef); });
    if (admins.size() == 1) {
        cluster.adminRef = admins.first();
    }
}

} // namespace hpcdeck::deploy
