#include "services/credentials/other_modules.h"

#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/credentials/password.h"
#include "services/deploy/layout.h"
#include "services/deploy/missing.h"
#include "services/deploy/outputs.h"
#include "services/deploy/plan_facts.h"
#include "services/tofu/address.h"

#include <QRegularExpression>

namespace hpcdeck::credentials {
namespace {

Secret secretToProve(const deploy::Operation& operation, const QJsonValue& proof)
{
    const QString entry = operation.cluster.deployment.secretOutputs;
    const QString output = proof["secret"].toString();
    vault::SecretValues values;
    if (!entry.isEmpty()) {
        values = operation.vault().read(entry).value_or(vault::SecretValues());
    }
    if (!values.contains(output)) {
        QStringList known;
        for (const auto& value : values) {
            known << value.first;
        }
        throw Error::input("The entry's proof names \"" + output + "\", which is not a secret output.", {},
                           didYouMean(output, known) + "Correct it in the hpcdeck-entry.json of " +
                               operation.folder().file(operation.folder().moduleCopy()) + '.');
    }
    return std::move(values[output]);
}

bool commandAccepts(const deploy::Operation& operation, QStringList words, const Secret& secret)
{
    const deploy::DeploymentFolder folder = operation.folder();
    Command command{words.takeFirst(), words, folder.file(folder.moduleCopy())};
    command.environment.remove("VAULT_TOKEN");
    command.environment.insert("HPCDECK_OUTPUTS", compactJson(operation.cluster.deployment.outputs));
    command.input = secret.reveal().toByteArray();
    // What it prints is never shown, as that may be the secret.
    return run(command, operation.progress, std::chrono::minutes(2)).ok();
}

bool isAccepted(const deploy::Operation& operation, const QJsonValue& proof, const Secret& secret)
{
    if (proof["command"].isArray()) {
        return commandAccepts(operation, proof["command"].toVariant().toStringList(), secret);
    }
    ssh::Endpoint login = cluster::headOf(operation.cluster);
    login.port = login.port > 0 ? login.port : 22;
    (proof["ssh"] == "key" ? login.privateKey : login.password) = std::make_shared<Secret>(secret.copy());
    return cluster::logsIn(login, operation.cluster, operation.progress);
}

void prove(const deploy::Operation& operation, const QJsonValue& proof, const Secret& before)
{
    operation.progress.step("Proving that the new credential is accepted, and the old one is not");
    const QString advice =
        "See how the module sets it, then run `hpcdeck recover " + operation.cluster.name + "`.";
    if (!isAccepted(operation, proof, secretToProve(operation, proof))) {
        throw Error("The new " + proof["secret"].toString() + " is not accepted.", {}, advice);
    }
    if (isAccepted(operation, proof, before)) {
        throw Error("The old " + proof["secret"].toString() + " is still accepted.", {}, advice);
    }
}

} // namespace

Renewed renewByMarker(deploy::Operation& operation, const RotateRequest& request)
{
    Cluster& cluster = operation.cluster;
    if (request.revoke) {
        throw Error::input("hpcdeck cannot revoke logins on " + cluster.name + '.',
                           "It does not know that module's users.", "Renew without revoking.");
    }
    const deploy::DeploymentFolder folder = operation.folder();
    const QJsonValue proof = deploy::layoutOf(cluster.deployment).entryFor(folder).entry.value("proof");
    const Secret before = proof.isObject() ? secretToProve(operation, proof) : Secret();
    operation.propose({{"credentials_version", nextMarker(cluster.deployment.marker, {})}});
    const tofu::Plan plan = operation.plan();
    if (plan.changes.isEmpty()) {
        throw Error("The renewal is refused: its plan changes nothing.", {},
                    "Check that the module's credentials depend on credentials_version.");
    }
    const bool doesMore = std::any_of(plan.changes.begin(), plan.changes.end(), [](const Change& change) {
        return change.action == Change::Action::Destroy || tofu::isInCloud(change.address);
    });
    if (!request.agreed || doesMore) {
        operation.progress.require(
            {.title = "Renew the credentials of " + cluster.name + '?', .changes = plan.changes});
    }
    const QJsonObject json = operation.tofu()->inspect(plan, operation.progress);
    deploy::requireConsentDespite(deploy::doubtsAboutApplying(json, cluster),
                                  "If you continue, every resource is created again.", operation);
    deploy::learnFromPlan(json, cluster);
    operation.begin({Work::Rotate});
    deploy::learnOutputs(operation, operation.apply(plan));
    if (proof.isObject()) {
        operation.save();
        prove(operation, proof, before);
    } else {
        operation.progress.warn("The renewal was not proved: the module's entry does not say how.");
    }
    cluster.renewed = QDateTime::currentDateTimeUtc();
    operation.finish();
    const int version =
        QRegularExpression(R"(\d{1,9}\z)").match(cluster.deployment.marker).captured().toInt();
    return {"password", version, proof.isObject()};
}

} // namespace hpcdeck::credentials
