#include "services/deploy/leftovers.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/entry_facts.h"
#include "services/deploy/kept_home.h"
#include "services/deploy/killed_run.h"
#include "services/deploy/node_resources.h"
#include "services/tofu/address.h"

#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

// Where nobody can be asked, the answer is no: there is more to do than to agree.
bool isAgreedTo(const Question& question, Progress& progress)
{
    try {
        return progress.ask(question).accepted;
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Input) {
            throw;
        }
        return false;
    }
}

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
    const QJsonObject state = operation.tofu()->inspectState(operation.progress);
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

QList<cloud::Resource> withoutListed(QList<cloud::Resource> all, const QList<StateEntry>& entries,
                                     const QString& deploymentId)
{
    all.removeIf([&](const cloud::Resource& resource) {
        const QString owner = deploymentIdOf(resource);
        return owner.isEmpty() || owner != deploymentId || hasId(entries, resource.id);
    });
    return all;
}

// A first apply that is killed may leave a state with only its last resources: a gateway, say, without its
// subnet, which cannot be deleted from under it. This takes those out of `entries`, and returns their
// addresses.
QStringList removeOrphans(QList<StateEntry>& entries, const QList<cloud::Resource>& all,
                          const Cluster& cluster)
{
    const bool wasInUse = !cluster.access.host.isEmpty();
    if (wasInUse) {
        return {};
    }
    QSet<QString> lostTypes;
    for (const cloud::Resource& resource : withoutListed(all, entries, cluster.deployment.resourceId)) {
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

// Takes those that the cluster's autoscaler has made out of `resources`.
QList<cloud::Resource> takeAutoscaled(QList<cloud::Resource>& resources, const Cluster& cluster)
{
    const QJsonValue sign = cluster::traitsOf(cluster).value("autoscaled");
    const auto isAutoscaled = [&](const cloud::Resource& resource) {
        return resource.type == sign["type"] && resource.labels[sign["label"].toString()] == sign["value"];
    };
    QList<cloud::Resource> taken;
    std::ranges::copy_if(resources, std::back_inserter(taken), isAutoscaled);
    resources.removeIf(isAutoscaled);
    return taken;
}

std::unique_ptr<cloud::Project> projectToAsk(const Operation& operation)
{
    const auto open = operation.cluster.deployment.generatedRoot ? markedProjectOf : projectOf;
    return open(operation.cluster, operation.services, operation.progress);
}

} // namespace

QString deploymentIdIn(const QString& resourceName)
{
    static const QRegularExpression uuid("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    return isNameOfKeptHome(resourceName) ? QString() : uuid.match(resourceName).captured();
}

QString deploymentIdOf(const cloud::Resource& resource)
{
    const QString inName = deploymentIdIn(resource.name);
    return inName.isEmpty() ? deploymentIdIn(resource.labels["hpcdeck"].toString()) : inName;
}

QString describe(const cloud::Resource& resource)
{
    return resource.type + ' ' + resource.name;
}

Leftovers::Leftovers(Operation& operation)
    : m_operation(operation), m_project(projectToAsk(operation)),
      // Only the hpc module's volume can be taken back into the state.
      m_stateHasVolume(operation.cluster.deployment.generatedRoot)
{
    if (operation.folder().exists()) {
        noteKilledRun(operation);
    }
    try {
        if (m_project) {
            askCloud();
        }
    } catch (const Error& error) {
        // Any other fault would stop OpenTofu too, and going on could leave something billed and unreported.
        if (error.topic() != Error::Topic::Permission) {
            throw;
        }
        operation.progress.warn("hpcdeck could not check the cloud for resources left by a failed run. " +
                                error.sentence());
        m_project.reset();
    }
}

void Leftovers::askCloud()
{
    store::Deployment& deployment = m_operation.cluster.deployment;
    m_operation.progress.step("Asking the cloud what exists");
    QList<StateEntry> entries = entriesInState(m_operation);
    const QList<cloud::Resource> all = m_project->resources();
    for (const StateEntry& entry : std::as_const(entries)) {
        m_stateHasVolume = m_stateHasVolume || m_project->isVolume({entry.type});
        if (!hasId(all, entry.id) && m_project->isGone(entry.type, entry.id)) {
            m_vanished << entry.address;
        }
    }
    m_orphans = removeOrphans(entries, all, m_operation.cluster);
    m_unlisted = withoutListed(all, entries, deployment.resourceId);
    m_autoscaled = takeAutoscaled(m_unlisted, m_operation.cluster);

    // The cloud has now answered for these of the killed run's.
    const bool isIdUnique = deploymentIdIn(deployment.resourceId) == deployment.resourceId;
    for (const QString& address : deployment.leftovers.keys()) {
        const bool isTheModules =
            deployment.generatedRoot || address.startsWith("module." + deployment.moduleCall + '.');
        const bool isListed = !m_project->cloud().type(tofu::resourceTypeOf(address)).type.isEmpty();
        if (isIdUnique && isTheModules && isListed) {
            deployment.leftovers.remove(address);
        }
    }
}

QList<cloud::Resource> Leftovers::unlistedAmong(QList<cloud::Resource> all, Operation& operation)
{
    QList<StateEntry> entries = entriesInState(operation);
    removeOrphans(entries, all, operation.cluster);
    QList<cloud::Resource> unlisted =
        withoutListed(std::move(all), entries, operation.cluster.deployment.resourceId);
    takeAutoscaled(unlisted, operation.cluster);
    return unlisted;
}

QList<Finding> Leftovers::findings() const
{
    const Cluster& cluster = m_operation.cluster;
    const QString recover = "`hpcdeck recover " + cluster.name + '`';
    QList<Finding> findings;
    const auto add = [&](const QString& kind, const QString& subject, const QString& message,
                         const QString& advice) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = subject,
                            .message = message,
                            .advice = advice,
                            .kind = kind};
    };
    for (const cloud::Resource& resource : m_unlisted) {
        const bool isTakenBack = m_project->isVolume(resource) && !m_stateHasVolume;
        add("stray", describe(resource), "It exists in the cloud, but is missing from the state",
            "It may be billed. " + recover +
                (isTakenBack ? " takes it back into the state." : " deletes it if you agree."));
    }
    for (const QString& address : m_vanished) {
        add("differs", address, "It was deleted in the cloud", recover + " makes it again.");
    }
    for (const QString& address : cluster.deployment.leftovers.keys()) {
        add("stray", address, "A run that was killed began to create it, and it is missing from the state",
            describeLeftover(cluster, address));
    }
    return findings;
}

QString Leftovers::spareVolume()
{
    const auto volume = std::ranges::find_if(
        m_unlisted, [this](const cloud::Resource& one) { return m_project->isVolume(one); });
    if (volume != m_unlisted.end() && !m_stateHasVolume) {
        m_spared = m_unlisted.takeAt(volume - m_unlisted.begin()).id;
    }
    return m_spared;
}

void Leftovers::includeAutoscaledNodes()
{
    m_includesAutoscaled = true;
    m_unlisted << std::exchange(m_autoscaled, {});
}

void Leftovers::correctState() const
{
    if (m_vanished.isEmpty() && m_orphans.isEmpty()) {
        return;
    }
    m_operation.folder().state().backUp();
    m_operation.tofu()->forget(m_vanished + m_orphans, m_operation.progress);
    if (!m_vanished.isEmpty()) {
        m_operation.progress.warn("These were deleted in the cloud, and are now out of the state too: " +
                                  m_vanished.join(", ") + '.');
    }
}

void Leftovers::askToDeleteUnlisted() const
{
    if (m_unlisted.isEmpty()) {
        return;
    }
    Question question{.title = "Delete " + counted(m_unlisted.size(), "resource") + " that the state lacks?",
                      .detail = "They carry this deployment's id. A stopped or failed run can leave such "
                                "resources behind, and they may still be billed."};
    for (const cloud::Resource& resource : m_unlisted) {
        question.changes << Change{resource.id, Change::Action::Destroy, describe(resource)};
    }
    // An instance of a cluster that was in use may be missing from the state for another reason, and hold
    // /home.
    const bool holdsData = std::ranges::any_of(
        m_unlisted, [this](const cloud::Resource& one) { return m_project->holdsData(one); });
    if (holdsData && !m_operation.cluster.access.host.isEmpty()) {
        question.kind = Question::Kind::Consent;
        question.consent = "delete-leftovers";
        question.warnings << "What is on their disks is lost.";
    }
    m_operation.progress.require(question);
}

void Leftovers::deleteUnlisted() const
{
    if (m_project) {
        const QList<cloud::Resource> all = m_project->resources();
        QList<cloud::Resource> unlisted = unlistedAmong(all, m_operation);
        if (m_includesAutoscaled) {
            QList<cloud::Resource> own = withoutListed(all, {}, m_operation.cluster.deployment.resourceId);
            unlisted << takeAutoscaled(own, m_operation.cluster);
        }
        unlisted.removeIf([this](const cloud::Resource& resource) { return resource.id == m_spared; });
        m_project->remove(unlisted);
    }
}

void Leftovers::requireOthersDeleted() const
{
    Cluster& cluster = m_operation.cluster;
    if (cluster.deployment.leftovers.isEmpty()) {
        return;
    }
    const QString list = describeLeftovers(cluster).join('\n');
    const Question question{
        .kind = Question::Kind::Consent,
        .title = "Have you deleted what the killed run left in the cloud?",
        .detail =
            "The state does not know these, so nothing here can remove them, and they may be billed.\n" +
            list,
        .consent = "strays-deleted",
        .word = "deleted",
        .verb = "Yes"};
    if (!isAgreedTo(question, m_operation.progress)) {
        throw Error("A killed run left " + counted(cluster.deployment.leftovers.size(), "resource") +
                        " that the state lacks.",
                    list,
                    "Import or delete each, then try again. Once they are deleted, run `hpcdeck recover " +
                        cluster.name + " --consent strays-deleted`, or `destroy` with that consent.");
    }
    cluster.deployment.leftovers = {};
    m_operation.save();
}

} // namespace hpcdeck::deploy
