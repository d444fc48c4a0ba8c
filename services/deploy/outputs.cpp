#include "services/deploy/outputs.h"

#include "services/catalog/root.h"
#include "services/catalog/secrecy.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/layout.h"
#include "services/deploy/secret_inputs.h"

namespace hpcdeck::deploy {
namespace {

// `marks` is [whether all of it is sensitive, {key: marks}].
QJsonValue maskMarked(const QJsonValue& value, const QJsonValue& marks, const catalog::Path& path,
                      vault::SecretValues& secrets)
{
    if (marks[0].toBool() || marks[1][""][0].toBool()) {
        secrets[path.join('.')] = Secret(plainJson(value));
        return value.isNull() ? value : catalog::secretMask;
    }
    if (marks[1].toObject().isEmpty()) {
        return value;
    }
    QJsonValue masked = value;
    for (const QString& key : catalog::keysOf(value)) {
        // A set's elements are their own keys, and a set is marked as a whole.
        const QJsonValue part =
            maskMarked(catalog::valueAt(value, {key}), marks[1][key], path + catalog::Path{key}, secrets);
        masked = catalog::withValueAt(masked, {key}, part);
    }
    return masked;
}

void storeSecretOutputs(Operation& operation, const vault::SecretValues& secrets)
{
    store::Deployment& deployment = operation.cluster.deployment;
    const QString path = outputsRefOf(deployment.id);
    // Older versions would keep what a renewal has replaced.
    if (!deployment.secretOutputs.isEmpty()) {
        operation.vault().purge(path);
        deployment.secretOutputs.clear();
    }
    if (!secrets.empty()) {
        deployment.secretOutputs = path;
        operation.vault().write(path, secrets, {{"cluster", operation.cluster.name}});
    }
}

// `ssh` names the output that holds each part of the way in.
void learnWayIn(Operation& operation, const QJsonValue& ssh)
{
    const auto told = [&](const char* part) {
        if (!ssh[part].isString()) {
            return QString();
        }
        const QJsonValue value =
            catalog::valueAt(operation.cluster.deployment.outputs, ssh[part].toString().split('.'));
        const bool isUsable = (value.isString() || value.isDouble()) && value != catalog::secretMask;
        return isUsable ? plainJson(value).trimmed() : QString();
    };
    store::Access& access = operation.cluster.access;
    access.host = told("host");
    access.user = told("user");
    access.port = told("port").toInt();
    access.headKey = told("host_key").section(' ', 0, 1);
    if (access.host.isEmpty()) {
        operation.progress.warn("The output " + ssh["host"].toString() +
                                " names no host, so Slurm is not attached.");
    }
}

// Each gets an entry of its own, so that it can be handed over alone. `listed` names the outputs that hold
// it.
void storeLogins(Operation& operation, const QJsonArray& listed, const vault::SecretValues& secrets)
{
    Cluster& cluster = operation.cluster;
    for (const store::Login& login : std::exchange(cluster.deployment.logins, {})) {
        operation.vault().purge(login.reference);
    }
    for (const QJsonValue one : listed) {
        const QString name = one["name"].toString();
        const QString user =
            catalog::valueAt(cluster.deployment.outputs, one["user"].toString().split('.')).toString();
        const bool hasPassword = one["password"].isString();
        const auto secret = secrets.find(one[hasPassword ? "password" : "key"].toString());
        if (user.isEmpty() || secret == secrets.end()) {
            continue;
        }
        const QJsonObject facts{
            {"username", user},
            {"host", cluster.access.host},
            {"port", QString::number(cluster.access.port > 0 ? cluster.access.port : 22)}};
        vault::SecretValues values;
        for (const QString& key : facts.keys()) {
            values[key] = Secret(facts[key].toString());
        }
        values[hasPassword ? "password" : "ssh_private_key"] = secret->second.copy();
        cluster.deployment.logins << store::Login{name, user, loginsFolderOf(cluster.deployment.id) + name,
                                                  hasPassword};
        operation.vault().write(cluster.deployment.logins.last().reference, values, facts);
    }
}

} // namespace

SortedOutputs sortOutputs(const QJsonObject& outputs, const QStringList& notSecret)
{
    SortedOutputs sorted;
    for (const QString& name : outputs.keys()) {
        const QJsonValue output = outputs[name];
        if (name == catalog::marksOutput) {
            continue;
        }
        // In a root that hpcdeck wrote, only the marks tell what is really sensitive.
        const QJsonValue marks = outputs[catalog::marksOutput]["value"][name];
        if (!marks.isArray() && output["sensitive"].toBool()) {
            sorted.shown[name] = catalog::secretMask;
            continue;
        }
        const catalog::Input asInput{.name = name};
        const auto mask = [&](const catalog::Place& place, const QJsonValue& leaf) {
            if (catalog::isReference(leaf) || leaf == catalog::secretMask) {
                return leaf;
            }
            sorted.secrets[place.path.join('.')] = Secret(plainJson(leaf));
            return QJsonValue(catalog::secretMask);
        };
        sorted.shown[name] = catalog::replaceSecrets(
            catalog::Place::of(asInput), maskMarked(output["value"], marks, {name}, sorted.secrets),
            notSecret, mask);
    }
    return sorted;
}

QStringList secretOutputNames(const QJsonObject& outputs, const QStringList& notSecret)
{
    const QJsonObject shown = sortOutputs(outputs, notSecret).shown;
    QStringList names = outputs.keys();
    names.removeIf([&](const QString& name) {
        return !outputs[name]["sensitive"].toBool() && shown[name] == outputs[name]["value"];
    });
    return names;
}

void learnOutputs(Operation& operation, const QJsonObject& outputs)
{
    const DeploymentFolder folder = operation.folder();
    const catalog::Module module = layoutOf(folder.deployment()).entryFor(folder);
    const SortedOutputs sorted = sortOutputs(outputs, module.notSecret + folder.notSecret());
    operation.cluster.deployment.outputs = sorted.shown;
    storeSecretOutputs(operation, sorted.secrets);
    if (module.entry["ssh"].isObject()) {
        learnWayIn(operation, module.entry["ssh"]);
    }
    storeLogins(operation, cluster::traitsOf(operation.cluster).value("logins").toArray(), sorted.secrets);
}

} // namespace hpcdeck::deploy
