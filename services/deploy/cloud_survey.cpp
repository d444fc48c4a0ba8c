#include "services/deploy/cloud_survey.h"

#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/node_resources.h"
#include "services/tofu/address.h"

#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

struct StateEntry {
    QString address;
    QString type;
    QString id;
    QStringList neededTypes; // Of the resources that it depends on.
};

QList<StateEntry> entriesInState(Operation& operation)
{
    operation.repairState();
    operation.ensureInitialised();
    const QJsonObject state = operation.tofu().inspectState(operation.progress);
    QList<StateEntry> entries;
    for (const QJsonValue& resource : resourcesInState(state)) {
        StateEntry entry{resource["address"].toString(), resource["type"].toString(),
                         resource["values"]["id"].toString()};
        for (const QJsonValue needed : resource["depends_on"].toArray()) {
            entry.neededTypes << tofu::resourceTypeOf(needed.toString());
        }
        entries << entry;
    }
    return entries;
}

// Of a state's entries, or of a cloud's resources.
bool hasId(const auto& items, const QString& id)
{
    return std::any_of(items.begin(), items.end(), [&](const auto& item) { return item.id == id; });
}

QList<providers::CloudResource> withoutListed(QList<providers::CloudResource> all,
                                              const QList<StateEntry>& entries, const QString& deploymentId)
{
    all.removeIf([&](const providers::CloudResource& resource) {
        const QString owner = deploymentIdIn(resource.name);
        return owner.isEmpty() || owner != deploymentId || hasId(entries, resource.id);
    });
    return all;
}

// A first apply that is killed may leave a state with only its last resources: a gateway, say, without its
// subnet, which cannot be deleted from under it. This takes those out of `entries`, and returns their
// addresses.
QStringList removeOrphans(QList<StateEntry>& entries, const QList<providers::CloudResource>& all,
                          const Cluster& cluster)
{
    const bool wasInUse = !cluster.access.host.isEmpty();
    if (wasInUse) {
        return {};
    }
    QSet<QString> lostTypes;
    for (const providers::CloudResource& resource :
         withoutListed(all, entries, cluster.deployment.resourceId)) {
        lostTypes << resource.type;
    }
    for (const StateEntry& entry : std::as_const(entries)) {
        lostTypes.remove(entry.type);
    }

    QStringList addresses;
    for (const StateEntry& entry : std::as_const(entries)) {
        const QSet<QString> needed(entry.neededTypes.begin(), entry.neededTypes.end());
        if (needed.intersects(lostTypes) && hasId(all, entry.id)) {
            addresses << entry.address;
        }
    }
    entries.removeIf([&](const StateEntry& entry) { return addresses.contains(entry.address); });
    return addresses;
}

} // namespace

QString deploymentIdIn(const QString& resourceName)
{
    static const QRegularExpression uuid("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    return uuid.match(resourceName).captured();
}

QString describe(const providers::CloudResource& resource)
{
    return resource.type + ' ' + resource.name;
}

std::optional<CloudSurvey> CloudSurvey::take(Operation& operation)
{
    std::optional<CloudOrder> order = cloudOrderOf(operation.cluster, operation.services, operation.progress);
    if (!order) {
        return std::nullopt;
    }
    operation.progress.step("Asking the cloud what exists");
    QList<StateEntry> entries = entriesInState(operation);
    CloudSurvey survey(operation, std::move(order->api));
    try {
        const QList<providers::CloudResource> all = survey.m_api->resources();
        survey.m_orphans = removeOrphans(entries, all, operation.cluster);
        survey.m_unlisted = withoutListed(all, entries, operation.cluster.deployment.resourceId);
        for (const StateEntry& entry : std::as_const(entries)) {
            if (!hasId(all, entry.id) && survey.m_api->isGone(entry.type, entry.id)) {
                survey.m_vanished << entry.address;
            }
        }
    } catch (const Error& error) {
        // Any other fault would stop OpenTofu too, and going on could leave something billed and unreported.
        if (error.topic() != Error::Topic::Permission) {
            throw;
        }
        operation.progress.warn("The cloud could not be asked what a failed run may have left. " +
                                error.sentence());
        return std::nullopt;
    }
    return survey;
}

QList<providers::CloudResource> CloudSurvey::unlistedAmong(QList<providers::CloudResource> all,
                                                           Operation& operation)
{
    QList<StateEntry> entries = entriesInState(operation);
    removeOrphans(entries, all, operation.cluster);
    return withoutListed(std::move(all), entries, operation.cluster.deployment.resourceId);
}

void CloudSurvey::supersedeRecord() const
{
    store::Deployment& deployment = m_operation.cluster.deployment;
    if (deploymentIdIn(deployment.resourceId) != deployment.resourceId) {
        return;
    }
    for (const QString& address : deployment.leftovers.keys()) {
        const bool isTheModules = address.startsWith("module." + deployment.moduleCall + '.');
        if (isTheModules && m_api->resourceTypes().contains(tofu::resourceTypeOf(address))) {
            deployment.leftovers.remove(address);
        }
    }
}

void CloudSurvey::correctState() const
{
    if (m_vanished.isEmpty() && m_orphans.isEmpty()) {
        return;
    }
    m_operation.folder().state().backUp();
    m_operation.tofu().forget(m_vanished + m_orphans, m_operation.progress);
    if (!m_vanished.isEmpty()) {
        m_operation.progress.warn("These were deleted in the cloud, and are now out of the state too: " +
                                  m_vanished.join(", ") + '.');
    }
}

void CloudSurvey::askToDeleteUnlisted() const
{
    if (m_unlisted.isEmpty()) {
        return;
    }
    Question question{.title = "Delete " + counted(m_unlisted.size(), "resource") + " that the state lacks?",
                      .detail = "They carry this deployment's id. A run that was stopped or failed leaves "
                                "such, and they may be billed."};
    for (const providers::CloudResource& resource : m_unlisted) {
        question.changes << Change{resource.id, Change::Action::Destroy, describe(resource)};
    }
    // An instance of a cluster that was in use may be missing from the state for another reason, and hold
    // /home.
    const bool holdsData =
        std::any_of(m_unlisted.begin(), m_unlisted.end(), std::mem_fn(&providers::CloudResource::holdsData));
    if (holdsData && !m_operation.cluster.access.host.isEmpty()) {
        question.kind = Question::Kind::Consent;
        question.consent = "delete-leftovers";
        question.warnings << "What is on the instances' disks is lost.";
    }
    m_operation.progress.require(question);
}

void CloudSurvey::deleteUnlisted() const
{
    m_api->remove(unlistedAmong(m_api->resources(), m_operation));
}

} // namespace hpcdeck::deploy
