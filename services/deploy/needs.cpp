#include "services/deploy/needs.h"

#include "services/catalog/traits.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/entry_facts.h"
#include "services/deploy/secret_inputs.h"
#include "services/kubernetes/release.h"
#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

// Keys that are enough for OpenTofu may not be allowed to look.
void warnIfForbidden(const QString& what, Progress& progress, const std::function<void()>& check)
{
    try {
        check();
    } catch (const Error& error) {
        if (error.topic() != Error::Topic::Permission) {
            throw;
        }
        progress.warn("This was not checked: " + what + ". " + error.cause());
    }
}

// `path` is a resource's address, a dot, and one of its attributes.
QJsonValue attributeIn(const QJsonValue& module, const QString& path)
{
    for (const QJsonValue resource : module["resources"].toArray()) {
        if (resource["address"] == path.section('.', 0, -2)) {
            return resource["values"][path.section('.', -1)];
        }
    }
    for (const QJsonValue child : module["child_modules"].toArray()) {
        if (const QJsonValue found = attributeIn(child, path); found.isString()) {
            return found;
        }
    }
    return {};
}

// Of the entry's main cloud.
QList<cloud::Choice> choicesFor(const QString& path, const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const QJsonObject traits = cluster::traitsOf(cluster);
    const auto project = projectIn(cluster.provider, cluster, operation.services, operation.progress);
    if (!project) {
        return {};
    }
    return project->adapter().list(catalog::ListedInput::at(path, traits).kind,
                                   catalog::placeIn(placeholdersOf(cluster), traits));
}

QString onlyChoiceFor(const QString& input, const Operation& operation)
{
    const QList<cloud::Choice> choices = choicesFor(input, operation);
    if (choices.size() == 1) {
        return choices.first().name;
    }
    QStringList lines;
    for (const cloud::Choice& choice : choices.mid(0, 20)) {
        lines << choice.name + (choice.note.isEmpty() ? "" : " (" + choice.note + ')');
    }
    const QString kind =
        catalog::ListedInput::at(input, cluster::traitsOf(operation.cluster)).kind.replace('_', ' ');
    if (choices.isEmpty()) {
        throw Error::input("The project has no " + kind + " for " + input + '.', {},
                           "Make one in the cloud's console, or ask the site.", input);
    }
    throw Error::input("The project has more than one " + kind + '.', "They are: " + lines.join(", ") + '.',
                       "Choose one as " + input + '.', input);
}

// What the cluster has already is not judged again, as the cloud may have retired it.
void requireListedValues(const catalog::Module& module, const Operation& operation)
{
    const DeploymentFolder folder = operation.folder();
    const QJsonObject leaves = catalog::effectiveLeaves(module, folder.inputs());
    const QJsonObject before =
        operation.isStored() ? catalog::effectiveLeaves(module, folder.committedInputs()) : QJsonObject();
    // A list of zones means nothing in a region that does not exist.
    QStringList paths = leaves.keys();
    for (const char* first : {"zone", "region"}) {
        std::stable_partition(paths.begin(), paths.end(), [&](const QString& path) {
            return catalog::ListedInput::at(path, module.entry).kind == first;
        });
    }
    QHash<QString, QStringList> offered;
    for (const QString& path : std::as_const(paths)) {
        const catalog::ListedInput listed = catalog::ListedInput::at(path, module.entry);
        const QString value = leaves[path].toString();
        const bool mayBeUnlisted =
            listed.isOpen || value.contains(QRegularExpression(module.entry["unlisted"].toString("^$")));
        if (listed.kind.isEmpty() || mayBeUnlisted || value.isEmpty() || before[path] == value) {
            continue;
        }
        if (!offered.contains(listed.kind)) {
            for (const cloud::Choice& choice : choicesFor(path, operation)) {
                offered[listed.kind] << choice.name;
            }
        }
        if (const QStringList& names = offered[listed.kind]; !names.isEmpty() && !names.contains(value)) {
            const QString some = names.mid(0, 15).join(", ") + (names.size() > 15 ? ", and more" : "");
            throw Error::input(path + ": there is no " + QString(listed.kind).replace('_', ' ') + " \"" +
                                   value.left(60) + "\" there.",
                               "The cloud offers " + some + '.',
                               didYouMean(value, names) + "Nothing has changed.",
                               module.input(path) != nullptr ? path : path.section('.', 0, 0));
        }
    }
}

void requireChecksHold(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    QJsonObject placeholders = placeholdersOf(cluster);
    if (cluster::can(cluster, cluster::Ability::ListComponents)) {
        placeholders["KUBERNETES_SERVER"] =
            kubectlFor(cluster, operation.services, operation.progress).server();
    }
    QStringList failures;
    for (const QJsonValue given : cluster::traitsOf(cluster).value("checks").toArray()) {
        const QJsonObject check = catalog::filledIn(given, placeholders).toObject();
        const bool applies =
            (!check.contains("when") || catalog::isSet(check["when"].toString(), placeholders)) &&
            !catalog::isSet(check["unless"].toString(), placeholders);
        const auto project =
            applies ? projectIn(check["cloud"].toString(), cluster, operation.services, operation.progress)
                    : nullptr;
        warnIfForbidden(check["need"].toString(), operation.progress, [&] {
            if (const QString failure = project ? project->adapter().failureOf(check) : QString();
                !failure.isEmpty()) {
                failures << ("It needs " + check["need"].toString() + ". " + failure + ' ' +
                             check["advice"].toString())
                                .trimmed();
            }
        });
    }
    if (!failures.isEmpty()) {
        throw Error::input(failures.size() == 1 ? "A prerequisite is missing."
                                                : "Some prerequisites are missing.",
                           failures.join('\n'), "Nothing has changed. Provide that, and try again.");
    }
}

// From then on, a release of that name is taken for the cluster's own.
void requireNoRelease(const Operation& operation)
{
    const kubernetes::Kubectl kubectl = kubectlFor(operation.cluster, operation.services, operation.progress);
    const QString release = releaseOf(operation.cluster);
    if (!kubernetes::statusOfRelease(release, kubectl).isEmpty()) {
        throw Error::input("The namespace " + kubectl.inNamespace() + " has a release \"" + release +
                               "\" already.",
                           {}, "Choose another namespace.");
    }
}

} // namespace

void requirePrograms(const Cluster& cluster)
{
    for (const QJsonValue program : cluster::traitsOf(cluster).value("programs").toArray()) {
        const QString name = program["name"].toString();
        if (findProgram(name).isEmpty()) {
            throw Error::input(name + " is not installed.", program["why"].toString(),
                               "Install it, put it on PATH, and try again. Nothing has changed.");
        }
    }
}

void equipPrograms(const Operation& operation, QProcessEnvironment& environment)
{
    const Cluster& cluster = operation.cluster;
    for (const QJsonValue program : cluster::traitsOf(cluster).value("programs").toArray()) {
        const QString path = findProgram(program["name"].toString());
        if (path.isEmpty()) {
            continue;
        }
        environment.insert("PATH", environment.value("PATH") + ':' + QFileInfo(path).path());
        const QString cloud = program["account"].toString();
        if (const auto project = cloud.isEmpty()
                                     ? nullptr
                                     : projectIn(cloud, cluster, operation.services, operation.progress)) {
            warnIfForbidden("the login of " + program["name"].toString(), operation.progress,
                            [&] { project->adapter().lendLogin(environment); });
        }
    }
}

void pinInputs(Operation& operation, bool isOptional)
{
    const QJsonObject pins = cluster::traitsOf(operation.cluster).value("pins").toObject();
    QStringList unset = pins.keys();
    unset.removeIf(
        [&](const QString& input) { return catalog::isSet(input, placeholdersOf(operation.cluster)); });
    if (unset.isEmpty()) {
        return;
    }
    QJsonValue state;
    if (operation.isStored()) {
        operation.repairState();
        operation.ensureInitialised();
        state = operation.tofu()->inspectState(operation.progress).value("values")["root_module"];
    }
    for (const QString& input : std::as_const(unset)) {
        if (const QJsonValue inUse = attributeIn(state, pins[input].toString()); inUse.isString()) {
            operation.propose({{input, inUse}});
        } else if (!isOptional) {
            operation.propose({{input, onlyChoiceFor(input, operation)}});
        }
    }
}

void requireNeeds(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const QJsonObject traits = cluster::traitsOf(cluster);
    requirePrograms(cluster);
    if (!traits.contains("rules") && !traits.contains("checks") && !traits.contains("lists")) {
        return;
    }
    operation.progress.step("Checking what it needs");
    const catalog::Module module = operation.folder().module();
    // A recovery brings no inputs, and those that it has may be older than a rule.
    if (traits.contains("rules") && operation.isStored()) {
        catalog::requireValidValues(module, operation.folder().inputs(), operation.progress,
                                    readingSecretsFrom(operation.vault()));
    }
    requireChecksHold(operation);
    if (const auto project = markedProjectOf(cluster, operation.services, operation.progress)) {
        project->requireUsable();
    }
    warnIfForbidden("that the cloud offers what the inputs name", operation.progress,
                    [&] { requireListedValues(module, operation); });
    pinInputs(operation, false);
    if (!operation.isStored() && cluster::can(cluster, cluster::Ability::ListComponents)) {
        requireNoRelease(operation);
    }
}

void requireQuotaFor(const QJsonObject& plan, const Operation& operation)
{
    if (const auto project = markedProjectOf(operation.cluster, operation.services, operation.progress)) {
        warnIfForbidden("the quota", operation.progress,
                        [&] { project->requireRoomFor(plan["resource_changes"].toArray()); });
    }
}

} // namespace hpcdeck::deploy
