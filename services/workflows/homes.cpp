#include "services/workflows/homes.h"

#include "services/local/machine.h"

namespace hpcdeck::workflows {
namespace {

void requireNotBeingTaken(const deploy::KeptHome& home, Services& services)
{
    for (const Cluster& cluster : services.store.clusters()) {
        if (cluster.deployment.homeFrom == home.id || cluster.deployment.id == home.id) {
            throw Error::input("The home of " + home.name + " still belongs to " + cluster.name + '.',
                               "Its " + cluster.pending.title() + " is not finished.",
                               "Recover or destroy that cluster first.");
        }
    }
}

} // namespace

CreateRequest requestOnHome(CreateRequest request, const deploy::KeptHome& home, Services& services)
{
    requireNotBeingTaken(home, services);
    const QString region = request.values.value("region").toString(home.volume.region);
    const bool isLocal = local::isLocal(home.provider);
    if (request.module != "hpc" || (!request.provider.isEmpty() && request.provider != home.provider) ||
        (!isLocal && region != home.volume.region)) {
        throw Error::input("The home of " + home.name + " cannot move.",
                           "It is for the hpc module on " +
                               (home.provider + ' ' + home.volume.region).trimmed() + '.',
                           "Leave --module, --provider and the region out.");
    }
    if (request.values.value("home_size_gb").toInt(home.volume.sizeGb) < home.volume.sizeGb) {
        throw Error::input("The volume with /home cannot shrink.",
                           QString("It has %1 GB.").arg(home.volume.sizeGb),
                           "Leave home_size_gb out, or give at least that.", "home_size_gb");
    }

    QJsonObject kept = deploy::inputsKeptWith(home, services);
    const QString requester = kept.take("requester_unique_id").toString();
    // A script says the rest itself.
    if (!request.script.isEmpty()) {
        kept = {{"users", kept.value("users").toObject()}};
    }
    if (home.volume.sizeGb > 0) {
        kept["home_size_gb"] = home.volume.sizeGb;
    }
    if (!isLocal) {
        kept["region"] = region;
        request.account = request.account.isEmpty() ? home.account : request.account;
        request.requester = request.requester.isEmpty() ? requester : request.requester;
    }
    QVariantMap values = kept.toVariantMap();
    values.insert(home.project.toVariantMap());
    values.insert(request.values.toVariantMap());
    request.values = QJsonObject::fromVariantMap(values);
    request.provider = home.provider;
    request.homeFrom = home.id;
    return request;
}

void deleteHome(const deploy::KeptHome& home, Services& services, Progress& progress)
{
    requireNotBeingTaken(home, services);
    progress.require({.title = "Delete the kept home of " + home.name + '?',
                      .warnings = {"Everything in its /home, its queue and its history are lost for good."},
                      .word = home.name});
    if (!local::isLocal(home.provider)) {
        progress.require({.kind = Question::Kind::Consent,
                          .title = "Delete its volume in the cloud?",
                          .detail = "The cloud keeps no copy of it.",
                          .consent = "destroy-cloud"});
    }
    services.journal.act({.cluster = "", .operation = "home delete", .detail = home.name},
                         [&] { deploy::deleteKeptHome(home, services, progress); });
}

} // namespace hpcdeck::workflows
