#include "services/workflows/outputs.h"

#include "services/catalog/root.h"
#include "services/catalog/secrecy.h"
#include "services/core/text.h"
#include "services/workflows/secret_inputs.h"

namespace hpcdeck {
namespace {

// `marks` is [whether all of it is sensitive, {key: marks}].
QJsonValue maskMarked(const QJsonValue& value, const QJsonValue& marks, const Path& path, SecretValues& secrets)
{
    if (marks[0].toBool() || marks[1][""][0].toBool()) {
        secrets[path.join('.')] = Secret(plainJson(value));
        return value.isNull() ? value : secretMask;
    }
    QJsonValue masked = value;
    for (const QString& key : marks[1].toObject().isEmpty() ? QStringList() : keysOf(value)) {
        // A set's elements are their own keys, and a set is marked as a whole.
        masked = withValueAt(masked, {key}, maskMarked(valueAt(value, {key}), marks[1][key], path + Path{key}, secrets));
    }
    return masked;
}

} // namespace

SortedOutputs sortOutputs(const QJsonObject& outputs, const QStringList& notSecret, bool wired)
{
    SortedOutputs sorted;
    for (const QString& name : outputs.keys()) {
        const QJsonValue output = outputs[name];
        if (name == marksOutput) {
            continue;
        }
        // In a root that hpcdeck wrote, only the marks tell what is really sensitive.
        const QJsonValue marks = wired ? outputs[marksOutput]["value"][name] : QJsonValue(QJsonValue::Undefined);
        if (!marks.isArray() && output["sensitive"].toBool()) {
            sorted.shown[name] = secretMask;
            continue;
        }
        const Input asInput{.name = name};
        const auto mask = [&](const Place& place, const QJsonValue& leaf) {
            if (isReference(leaf) || leaf == secretMask) {
                return leaf;
            }
            sorted.secrets[place.path.join('.')] = Secret(plainJson(leaf));
            return QJsonValue(secretMask);
        };
        sorted.shown[name] =
            replaceSecrets(Place::of(asInput), maskMarked(output["value"], marks, {name}, sorted.secrets), notSecret, mask);
    }
    return sorted;
}

void learnOutputs(Operation& operation, const QJsonObject& outputs)
{
    Deployment& deployment = operation.cluster.deployment;
    const Module module = deployment.wired ? operation.folder().module() : Module();
    const SortedOutputs sorted = sortOutputs(outputs, module.notSecret, deployment.wired);
    deployment.outputs = sorted.shown;

    const QString path = outputsRefOf(deployment.id);
    // Older versions would keep what a renewal has replaced.
    if (std::exchange(deployment.secretOutputs, sorted.secrets.empty() ? QString() : path) == path) {
        operation.vault().purge(path);
    }
    if (!sorted.secrets.empty()) {
        operation.vault().write(path, sorted.secrets, {{"cluster", operation.cluster.name}});
    }

    const QJsonValue ssh = module.entry["ssh"];
    const auto told = [&](const char* what) {
        const QJsonValue value = ssh[what].isString() ? valueAt(deployment.outputs, ssh[what].toString().split('.')) : QJsonValue();
        return (value.isString() || value.isDouble()) && value != secretMask ? plainJson(value).trimmed() : QString();
    };
    if (ssh.isObject()) {
        Access& access = operation.cluster.access;
        access.host = told("host");
        access.user = told("user");
        access.port = told("port").toInt();
        access.headKey = told("host_key").section(' ', 0, 1);
        if (access.host.isEmpty()) {
            operation.progress.warn("The output " + ssh["host"].toString() + " names no host, so Slurm is not attached.");
        }
    }
}

} // namespace hpcdeck
