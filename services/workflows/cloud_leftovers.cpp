#include "services/workflows/cloud_leftovers.h"

#include "services/core/text.h"
#include "services/deploy/leftovers.h"

namespace hpcdeck::workflows {

QList<Leftover> findCloudLeftovers(cloud::Project& api, Services& services, Progress& progress)
{
    // The cloud is asked first: whatever an operation makes meanwhile is then either not listed, or in a
    // state.
    const QList<cloud::Resource> all = api.resources();
    QHash<QString, QString> owners;
    for (const Cluster& cluster : services.store.clusters()) {
        owners[cluster.deployment.resourceId] = cluster.name;
    }

    QList<Leftover> leftovers;
    QSet<QString> compared;
    for (const cloud::Resource& resource : all) {
        const QString id = deploy::deploymentIdOf(resource);
        if (id.isEmpty() || compared.contains(id)) {
            continue;
        }
        const QString owner = owners.value(id);
        if (owner.isEmpty()) {
            leftovers << Leftover{resource, id};
            continue;
        }
        compared << id;
        if (store::Journal::isBusy(owner)) {
            progress.warn(owner + " is busy, so its resources are left out.");
            continue;
        }
        deploy::Operation::look(owner, services, progress, [&](deploy::Operation& operation) {
            for (const cloud::Resource& unlisted : deploy::Leftovers::unlistedAmong(all, operation)) {
                leftovers << Leftover{unlisted, id, owner};
            }
        });
    }
    return leftovers;
}

void deleteCloudLeftovers(const QList<Leftover>& leftovers, cloud::Project& api, Services& services,
                          Progress& progress)
{
    Question question{.kind = Question::Kind::Consent,
                      .title = "Delete " + counted(leftovers.size(), "resource") + " in the cloud?",
                      .consent = "delete-leftovers",
                      .word = "delete"};
    QList<cloud::Resource> resources;
    QStringList names;
    for (const Leftover& leftover : leftovers) {
        resources << leftover.resource;
        names << deploy::describe(leftover.resource);
        question.changes << Change{leftover.resource.id, Change::Action::Destroy, names.last()};
        if (leftover.cluster.isEmpty()) {
            question.warnings << "No cluster here has the id " + leftover.deploymentId +
                                     ". It may be a colleague's, whose state is elsewhere.";
        }
    }
    question.warnings.removeDuplicates();
    progress.require(question);
    services.journal.act(
        {.cluster = "", .operation = "cloud leftovers", .detail = "delete " + names.join(", ")},
        [&] { api.remove(resources); });
}

} // namespace hpcdeck::workflows
