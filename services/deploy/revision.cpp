#include "services/deploy/revision.h"

#include "services/cluster/kind.h"
#include "services/core/files.h"
#include "services/core/log.h"
#include "services/core/text.h"
#include "services/deploy/access.h"
#include "services/deploy/module_copy.h"

#include <QJsonDocument>

namespace hpcdeck::deploy {
namespace {

constexpr int exitCodeOfLaterRevision = 9;

// It runs as root, with the folder's revision in `known`, and the files in base64. The number goes last, so
// whoever reads it finds the rest.
constexpr auto storeOnHeadScript = R"sh(
set -e
install -d /var/lib/hpcdeck
cd /var/lib/hpcdeck
exec 9>lock
flock -w 20 9
[ "$(cat revision 2>/dev/null || echo 0)" -le "$known" ] || exit 9
put() { printf %s "$3" | base64 -d | install -m "$2" /dev/stdin "$1.new" && mv "$1.new" "$1"; }
put applied.json 0600 "$applied"
[ -z "$state" ] || put state 0600 "$state"
put revision 0644 "$(echo $((known + 1)) | base64)"
)sh";

// One line for each file.
constexpr auto readFromHeadScript = R"sh(
cd /var/lib/hpcdeck &&
  sudo -n flock lock sh -c 'cat revision; for file in applied.json state; do base64 -w 0 $file; echo; done'
)sh";

bool hasHeadToAsk(const Cluster& cluster)
{
    return cluster::kindOf(cluster).answersForNodes() && !cluster.adminRef.isEmpty() &&
           !cluster.access.host.isEmpty() && !cluster.deployment.stopped &&
           !local::LocalNodes(cluster).isStopped();
}

// A backend is the same for everyone, and a state in clear must go nowhere.
bool headKeepsState(const Operation& operation)
{
    return operation.cluster.deployment.encrypted && !operation.folder().hasBackend();
}

Error olderThanHeadError(const Cluster& cluster)
{
    const Finding finding = olderThanHeadFinding(cluster);
    return {"The folder of " + cluster.name + " is older than the cluster, so nothing was changed.",
            finding.evidence, finding.advice};
}

// Empty where it cannot be asked.
std::optional<qint64> revisionOnHead(const Operation& operation)
{
    if (!hasHeadToAsk(operation.cluster)) {
        return std::nullopt;
    }
    try {
        return operation.runOnHead("cat /var/lib/hpcdeck/revision").out.trimmed().toLongLong();
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        qCDebug(logs::deploy) << "the head was not asked for its revision:" << error.summary();
        return std::nullopt;
    }
}

// A head that is down or full must not keep a cluster from being mended. The folder's number goes first, so
// that it is never behind for a change of its own.
void raiseRevisionWith(const QByteArray& state, const Operation& operation)
{
    if (!revisionOnHead(operation)) {
        return;
    }
    const DeploymentFolder folder = operation.folder();
    const qint64 known = folder.revision();
    folder.setRevision(known + 1);
    const QJsonObject applied{{"values", folder.values()}, {"module", ModuleCopy(folder).digest()}};
    const QByteArray script = "sudo -n sh <<'END'\nknown=" + QByteArray::number(known) +
                              " applied=" + compactJson(applied).toUtf8().toBase64() +
                              " state=" + state.toBase64() + storeOnHeadScript + "END\n";
    const Output output = operation.runOnHead(script);
    if (output.exitCode == exitCodeOfLaterRevision) {
        folder.setRevision(known);
        throw olderThanHeadError(operation.cluster);
    }
    if (!output.ok()) {
        operation.progress.warn("This change could not be recorded on the head. " + output.complaint());
    }
}

QString describeUsers(const QJsonObject& users)
{
    QStringList names;
    for (const QString& name : users.keys()) {
        names << name + (users[name]["suspended"].toBool() ? " (suspended)" : "");
    }
    return names.isEmpty() ? "none" : names.join(", ");
}

// The inputs that differ. Where this machine keeps the nodes' files is not the head's to say.
struct Difference {
    QJsonObject values;
    QStringList unset;

    Difference(const QJsonObject& ofHead, const Operation& operation)
    {
        const QJsonObject own = operation.folder().values();
        const QJsonObject kept = local::inputsForNodesIn({});
        for (const QString& name : ofHead.keys()) {
            if (ofHead[name] != own[name] && !kept.contains(name)) {
                values[name] = ofHead[name];
            }
        }
        unset = operation.folder().inputs().keys();
        unset.removeIf([&](const QString& name) { return ofHead.contains(name) || kept.contains(name); });
    }

    QStringList lines() const
    {
        QStringList lines;
        for (const QString& name : values.keys()) {
            const QJsonValue value = values[name];
            lines << name + ": " + (name == "users" ? describeUsers(value.toObject()) : plainJson(value));
        }
        for (const QString& name : unset) {
            lines << name + ": its default";
        }
        return lines;
    }
};

// Only this home's own Vault can still have them.
void purgeEntriesOfFormerUsers(const Operation& operation, const QJsonObject& users)
{
    for (const QString& name : operation.cluster.deployment.users.keys()) {
        const QString entry = operation.cluster.entryOf(name);
        const bool hasPassword = users.contains(name) && !users[name]["public_key"].isString();
        if (!hasPassword && operation.cluster.vault.isEmbedded() && operation.vault().metadata(entry)) {
            operation.vault().purge(entry);
        }
    }
}

} // namespace

bool isOlderThanHead(const Operation& operation)
{
    return revisionOnHead(operation).value_or(0) > operation.folder().revision();
}

void requireNotOlderThanHead(const Operation& operation)
{
    if (isOlderThanHead(operation)) {
        throw olderThanHeadError(operation.cluster);
    }
}

bool isKnownToBeCurrent(const Operation& operation)
{
    const std::optional<qint64> revision = revisionOnHead(operation);
    return revision && *revision <= operation.folder().revision();
}

void requireHeadAnswers(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (!hasHeadToAsk(cluster) || !operation.vault().read(cluster.adminRef)) {
        return;
    }
    try {
        operation.runOnHead("true");
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        throw cannotLogIn(cluster, error);
    }
}

Finding olderThanHeadFinding(const Cluster& cluster)
{
    return {Severity::Critical,
            cluster.name,
            "Its folder here is older than the cluster",
            "`hpcdeck recover " + cluster.name + "` takes the users and the other inputs from the head.",
            "The cluster was changed from another copy of this folder, such as a colleague's, or after this "
            "one was backed up.",
            "older-than-cluster"};
}

void raiseRevision(const Operation& operation)
{
    raiseRevisionWith({}, operation);
}

void copyStateToHead(const Operation& operation)
{
    const StateFiles state = operation.folder().state();
    raiseRevisionWith(headKeepsState(operation) ? state.wholeLocalState() : QByteArray(), operation);
}

void takeFromHead(Operation& operation)
{
    Cluster& cluster = operation.cluster;
    const DeploymentFolder folder = operation.folder();
    const Output output = operation.runOnHead(readFromHeadScript);
    const QByteArrayList files = output.out.split('\n');
    const QJsonObject applied = QJsonDocument::fromJson(QByteArray::fromBase64(files.value(1))).object();
    const QByteArray state = QByteArray::fromBase64(files.value(2));
    if (!applied["values"].isObject()) {
        throw Error("The head's copy of the inputs cannot be read.", output.complaint(),
                    "Restore a later backup. If there is none, delete /var/lib/hpcdeck on the head.");
    }
    const QJsonObject values = applied["values"].toObject();
    const Difference difference(values, operation);
    const QStringList detail{
        "The cluster was changed from another home or folder. This one gets its inputs."};
    operation.progress.require({.title = "Bring the folder of " + cluster.name + " up to date from its head?",
                                .detail = (detail + difference.lines()).join('\n')});

    // The cluster was upgraded meanwhile, and the older module would set its nodes up as they were before.
    if (applied["module"] != ModuleCopy(folder).digest() &&
        cluster::can(cluster, cluster::Ability::Upgrade)) {
        ModuleCopy(folder).propose(catalog::module("hpc", cluster.provider));
    }
    folder.propose(difference.values, difference.unset);
    if (headKeepsState(operation) && !state.isEmpty()) {
        folder.state().replaceWith(state);
    }
    folder.commit();
    purgeEntriesOfFormerUsers(operation, values["users"].toObject());
    // Vault may lack what the state now has. What this home had left unfinished no longer applies.
    cluster.pending = {Work::Access};
    cluster.deployment.users = values["users"].toObject();
    operation.save();
    folder.setRevision(files.value(0).toLongLong());
}

} // namespace hpcdeck::deploy
