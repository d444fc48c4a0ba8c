#include "services/deploy/operation.h"

#include "services/backup/standing.h"
#include "services/catalog/root.h"
#include "services/catalog/secrecy.h"
#include "services/cloud/accounts.h"
#include "services/cloud/provider.h"
#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/files.h"
#include "services/core/log.h"
#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/core/text.h"
#include "services/deploy/import_blocks.h"
#include "services/deploy/layout.h"
#include "services/deploy/needs.h"
#include "services/deploy/revision.h"
#include "services/deploy/secret_inputs.h"
#include "services/deploy/state_repair.h"

#include <QDir>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QStorageInfo>

namespace hpcdeck::deploy {
namespace {

// The hpc module waits this long for a first boot, and writes to Vault afterwards.
constexpr qint64 longestApplySeconds = 1800;
constexpr qint64 leastFreeBytes = 16 << 20;
// Linux takes no longer variable in an environment.
constexpr qsizetype mostSecretBytes = 120'000;

bool makesSecret(const Change& change)
{
    static const QRegularExpression type(R"((\A|\.)(random_password|random_bytes|tls_private_key)\.)");
    return change.action != Change::Action::Destroy && change.address.contains(type);
}

// The id of a random name or string is its value, which a module may use as a password. A recovery imports
// those that can be imported.
QString withoutRandomIds(const QString& events, bool isToRecover)
{
    static const QRegularExpression id(R"re((?:\[id=|"id_value":")\K(?:[^\]"\\]|\\.)*)re");
    const QString type = QString(R"("resource_type":"random_)") + (isToRecover ? "pet" : "");
    QStringList lines = events.split('\n');
    for (QString& line : lines) {
        if (line.contains(type)) {
            line.remove(id);
        }
    }
    return lines.join('\n');
}

} // namespace

Cluster deployedCluster(const QString& name, Services& services)
{
    Cluster cluster = services.store.cluster(name);
    if (!cluster::can(cluster, cluster::Ability::Change)) {
        throw Error::input(
            name + " is attached: hpcdeck did not deploy it.", {},
            "`hpcdeck detach` forgets it, and `hpcdeck adopt` takes over the folder that deployed it.");
    }
    // Older records have none.
    if (cluster.renewedMarker.isEmpty()) {
        cluster.renewedMarker = cluster.deployment.marker;
    }
    return cluster;
}

QString passphraseRef(const store::Deployment& deployment)
{
    return "secret/hpcdeck/state/" + deployment.id;
}

QString runFolderOf(const QString& cluster)
{
    return paths::state() + "/runs/" + cluster;
}

QString fullFolderOf(const Cluster& cluster)
{
    for (const QString& path : {cluster.deployment.folder, paths::data(), paths::state()}) {
        if (const QStorageInfo disk(path); disk.isValid() && disk.bytesAvailable() < leastFreeBytes) {
            return path;
        }
    }
    return {};
}

Operation::Operation(Cluster cluster, bool stored, const Lock& lock, Services& services, Progress& progress)
    : cluster(std::move(cluster)), services(services), progress(progress), m_lock(lock), m_stored(stored)
{
}

// The record is read twice: to refuse a wrong name before it is journalled, and again under the lock.
void Operation::run(const store::JournalEntry& entry, Services& services, Progress& progress,
                    const Steps& work)
{
    deployedCluster(entry.cluster, services);
    const auto make = [&](const Lock& lock) {
        return Operation(deployedCluster(entry.cluster, services), true, lock, services, progress);
    };
    journalled(entry, services, progress, make, work);
}

void Operation::runNew(const store::JournalEntry& entry, const Cluster& cluster, Services& services,
                       Progress& progress, const Steps& work)
{
    const auto make = [&](const Lock& lock) {
        services.store.requireFreeName(cluster.name);
        QDir(runFolderOf(cluster.name)).removeRecursively();
        return Operation(cluster, false, lock, services, progress);
    };
    journalled(entry, services, progress, make, work);
}

// The backup comes once the journal has the outcome, and also after a failure.
void Operation::journalled(const store::JournalEntry& entry, Services& services, Progress& progress,
                           const std::function<Operation(const Lock&)>& make, const Steps& work)
{
    bool hasChanged = false;
    const auto refreshBackup = qScopeGuard([&] {
        if (hasChanged) {
            backup::refresh(services, progress);
        }
    });
    services.journal.operate(entry, [&](const Lock& lock) {
        Operation operation = make(lock);
        const auto noteChange = qScopeGuard([&] { hasChanged = operation.m_changed; });
        operation.perform(work);
    });
}

void Operation::look(const QString& name, Services& services, Progress& progress, const Steps& work)
{
    deployedCluster(name, services);
    const Lock lock = services.journal.lock(name);
    Operation(deployedCluster(name, services), true, lock, services, progress).perform(work);
}

void Operation::perform(const Steps& work)
{
    const auto discardPlan = qScopeGuard([this] {
        QFile::remove(runFolderOf(cluster.name) + "/saved.plan");
        scrubEventFiles();
        m_archives.reset();
        if (!m_stored) {
            QDir(runFolderOf(cluster.name)).removeRecursively();
        }
    });
    folder().withdraw();
    ImportBlocks::clear(folder());
    try {
        work(*this);
    } catch (const Error& raw) {
        const Error error = raw.edited([this](const QString& text) { return withoutSecretInputs(text); });
        noteFailure(error);
        tellHeadOfState();
        // Once something has changed, the fault is no longer just in the input.
        if (m_begun && error.kind() == Error::Kind::Input) {
            throw Error(error.summary(), error.why(), error.advice());
        }
        error.raise();
    }
    folder().withdraw();
    tellHeadOfState();
}

void Operation::tellHeadOfState() const
{
    try {
        if (m_applied && cluster.pending.work != Work::Destroy) {
            copyStateToHead(*this);
        }
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Cancelled) {
            progress.warn("The head has no copy of the new state. " + error.cause());
        }
    }
}

Output Operation::runOnHead(const QByteArray& script, std::chrono::seconds limit) const
{
    if (m_head) {
        try {
            return m_head->connection().run(script, progress, limit);
        } catch (const Error&) {
            // The head may have been restarted or replaced since.
            m_head.reset();
        }
    }
    slurm::Slurm head = cluster::connectTo(cluster, services, progress);
    Output output = head.connection().run(script, progress, limit);
    m_head.emplace(std::move(head));
    return output;
}

void Operation::noteFailure(const Error& error)
{
    const bool wasCutShort = error.kind() == Error::Kind::Cancelled || error.kind() == Error::Kind::Killed;
    // A renewal has nothing to fix but itself, so however it ends it is interrupted, and one recovery
    // completes it.
    const bool failed = m_begun && !wasCutShort && cluster.pending.work != Work::Rotate;
    qCDebug(logs::deploy) << "the operation on" << cluster.name << "stops; it had begun:" << m_begun;
    try {
        folder().withdraw();
        if (failed) {
            services.store.update(cluster.name,
                                  [&](Cluster& stored) { stored.pending.failure = error.cause(); });
        }
    } catch (const Error& second) {
        progress.warn(second.cause());
    }
}

void Operation::generatePassphrase()
{
    m_passphrase = Secret::random();
    m_passphraseIsNew = true;
}

std::shared_ptr<const tofu::Tofu> Operation::tofu()
{
    if (m_fakeTofu) {
        return m_fakeTofu;
    }
    const store::Deployment& deployment = cluster.deployment;
    folder().requireExists();
    QProcessEnvironment environment = tofu::tofuEnvironment();
    exportVaultLogin(environment);
    exportSecretInputs(environment);
    // An adopted folder without an account goes on using the environment, as it did before.
    if (!deployment.account.isEmpty()) {
        const QStringList clouds = cluster::kindOf(cluster).clouds(cluster);
        cloud::exportAccounts(vault(), clouds, deployment.account, environment);
    }
    // An import looks in the provider's own region.
    const cloud::Cloud* cloud = cloud::providerCalled(cluster.provider).cloud();
    if (cloud != nullptr && !cloud->regionVariable.isEmpty() && !deployment.spec.region.isEmpty()) {
        environment.insert(cloud->regionVariable, deployment.spec.region);
    }
    equipPrograms(*this, environment);
    if (deployment.encrypted) {
        exportPassphrase(environment);
    } else if (qEnvironmentVariableIsSet("TF_ENCRYPTION")) {
        environment.insert("TF_ENCRYPTION", qEnvironmentVariable("TF_ENCRYPTION"));
    }
    return std::make_shared<tofu::Tofu>(deployment.folder, runFolderOf(cluster.name), environment,
                                        m_lock.descriptor());
}

void Operation::keepTokenAlive()
{
    if (m_tokenKeeper) {
        return;
    }
    m_tokenKeeper = std::make_unique<vault::TokenKeeper>(vault().session());
    const QDeadlineTimer end = vault().session().fixedEnd(std::chrono::seconds(longestApplySeconds));
    if (!end.isForever() && end.remainingTime() < longestApplySeconds * 1000) {
        progress.warn("The Vault token ends in " + duration(end.remainingTime() / 1000) +
                      " and cannot be renewed. An apply that takes longer fails when it writes to Vault. "
                      "Log in with a longer-lived token first.");
    }
}

void Operation::exportVaultLogin(QProcessEnvironment& environment)
{
    if (!layoutOf(cluster.deployment).usesVault(folder())) {
        environment.remove("VAULT_TOKEN");
        environment.remove("VAULT_SECRET_ID");
        return;
    }
    vault().session().exportTo(environment);
    keepTokenAlive();
    const QString providerFile = folder().file("hpcdeck_vault.tf");
    const bool logsInItself = QFile::exists(providerFile) && readFile(providerFile).contains("auth_login");
    if (logsInItself && vault().settings().login == "kubernetes") {
        environment.remove("VAULT_TOKEN");
    }
}

void Operation::exportPassphrase(QProcessEnvironment& environment)
{
    const QString reference = passphraseRef(cluster.deployment);
    if (m_passphrase.isEmpty()) {
        vault::SecretValues values = vault().read(reference).value_or(vault::SecretValues());
        m_passphrase = std::move(values["passphrase"]);
    }
    if (m_passphrase.isEmpty()) {
        throw Error("The state of " + cluster.name + " cannot be decrypted.",
                    "Its passphrase, " + reference + ", is missing from " + cluster.vault.title() + '.',
                    "Restore that entry, with `vault kv undelete` or from a backup.");
    }
    environment.insert("TF_ENCRYPTION", tofu::encryptionFor(m_passphrase));
}

// Each is read once, so that the apply gets what the plan got.
void Operation::exportSecretInputs(QProcessEnvironment& environment)
{
    QJsonObject secrets;
    for (const QString& reference : catalog::referencesIn(folder().inputs())) {
        if (!m_secretInputs.contains(reference)) {
            Secret secret = secretBehind(vault(), reference);
            m_secretInputs[reference] = std::move(secret);
        }
        secrets[reference] = QString::fromUtf8(m_secretInputs[reference].reveal());
    }
    if (compactJson(secrets).toUtf8().size() > mostSecretBytes) {
        throw Error::input("The secret inputs are too large.", "Together they may take 120 kB.",
                           "Let the module read large ones from Vault itself.");
    }
    if (!secrets.isEmpty()) {
        environment.insert(QString("TF_VAR_") + catalog::secretsVariable, compactJson(secrets));
    }
}

QString Operation::withoutSecretInputs(QString text) const
{
    for (const auto& input : m_secretInputs) {
        text = catalog::scrubbed(text, QString::fromUtf8(input.second.reveal()));
    }
    return text;
}

void Operation::scrubEventFiles() const
{
    const QString runFolder = runFolderOf(cluster.name);
    for (const QFileInfo& log : QDir(runFolder).entryInfoList({"*.jsonl"})) {
        try {
            const QString text = QString::fromUtf8(readFile(log.filePath()));
            const bool isToRecover =
                log.baseName() == "apply" && !tofu::Tofu::lostByKilledApply(runFolder).isEmpty();
            if (const QString clean = withoutRandomIds(withoutSecretInputs(text), isToRecover);
                clean != text) {
                writeFile(log.filePath(), clean.toUtf8());
            }
        } catch (const Error&) {
            QFile::remove(log.filePath());
        }
    }
}

void Operation::initialise()
{
    const Layout& layout = layoutOf(cluster.deployment);
    folder().requireExists();
    progress.step("Preparing OpenTofu");
    folder().removeBrokenProviderLinks();
    const bool linked = !layout.isInitialised(folder()) && folder().linkProviders();
    try {
        tofu()->init(progress);
    } catch (const Error& error) {
        // The script or its lock file may want other builds than those that are installed.
        if (!linked || error.topic() != Error::Topic::TofuProvider) {
            throw;
        }
        folder().unlinkProviders();
        tofu()->init(progress);
    }
    layout.noteInitialised(folder());
}

void Operation::ensureInitialised()
{
    if (!layoutOf(cluster.deployment).isInitialised(folder()) || !folder().brokenProviderLinks().isEmpty()) {
        initialise();
    }
    if (cluster.deployment.generatedRoot && !m_archives) {
        m_archives = std::make_unique<ArchivesInMemory>(folder());
    }
}

void Operation::repairState()
{
    if (m_repaired) {
        return;
    }
    folder().requireExists();
    requireRoom();
    if (!folder().hasBackend() && folder().state().restoreDamaged()) {
        progress.warn("The state was damaged, and its newest backup has been put back.");
    }
    pushUnsavedState(*this);
    followMovedHome(*this);
    m_repaired = true;
}

void Operation::propose(const QJsonObject& values, const QStringList& unset)
{
    repairState();
    folder().propose(values, unset);
}

tofu::Plan Operation::plan(const tofu::PlanOptions& options)
{
    repairState();
    ensureInitialised();
    progress.step("Planning");
    tofu::Plan plan = tofu()->plan(options, progress);
    qCDebug(logs::deploy) << "the plan of" << cluster.name << "has" << plan.changes.size() << "changes";
    m_plansSecrets = std::any_of(plan.changes.begin(), plan.changes.end(), makesSecret);
    catalog::entitle(cluster.deployment.module, plan.changes);
    catalog::entitle(cluster.deployment.module, plan.drift);
    return plan;
}

// OpenTofu empties the state file before it writes it again.
void Operation::requireRoom() const
{
    if (const QString path = fullFolderOf(cluster); !path.isEmpty()) {
        throw Error("The disk that holds " + path + " is full.", "OpenTofu could not save its state.",
                    "Free some space, and try again.");
    }
}

// A renewal that is under way has had that consent.
void Operation::requireConsentToClearState()
{
    const bool isEncrypted = cluster.deployment.encrypted || qEnvironmentVariableIsSet("TF_ENCRYPTION");
    if (!m_plansSecrets || isEncrypted || cluster.pending.work == Work::Rotate || folder().encryptsItself()) {
        return;
    }
    progress.require({.kind = Question::Kind::Consent,
                      .title = "Write new secrets to the unencrypted state of " + cluster.name + '?',
                      .detail = "OpenTofu keeps each password and key in its state, and the state of " +
                                cluster.deployment.folder +
                                " is not encrypted. Whoever can read it, or its backups, can log in.",
                      .consent = "clear-state",
                      .verb = "Write them"});
}

void Operation::begin(const store::PendingOperation& what)
{
    progress.throwIfCancelled();
    requireRoom();
    requireConsentToClearState();
    qCDebug(logs::deploy) << what.name() << "begins on" << cluster.name;
    folder().state().backUp();
    folder().endDraft();
    cluster.pending = what;
    save();
    m_begun = true;
    folder().commit();
    m_committed = true;
    folder().overruleSecrets(m_notSecret);
    if (m_passphraseIsNew) {
        vault::SecretValues values;
        values["passphrase"] = m_passphrase.copy();
        vault().write(passphraseRef(cluster.deployment), values, {{"cluster", cluster.name}});
    }
}

void Operation::beginBeside(store::PendingOperation what)
{
    const store::PendingOperation& left = cluster.pending;
    what.earlier = left && left.work != what.work ? toJson(left).toObject() : left.earlier;
    begin(what);
}

QJsonObject Operation::apply(const tofu::Plan& plan)
{
    progress.step("Applying");
    if (!plan.changes.isEmpty() && cluster.pending.work != Work::Destroy) {
        raiseRevision(*this);
        m_applied = true;
    }
    const std::shared_ptr<const tofu::Tofu> runner = tofu();
    QJsonObject outputs;
    try {
        outputs = runner->apply(plan, progress);
    } catch (const Error& error) {
        if (!folder().state().hasUnsaved() || error.kind() != Error::Kind::Failed) {
            throw;
        }
        throw Error("OpenTofu could not save the state of " + cluster.name + '.', error.why(),
                    "Keep " + folder().state().unsavedFile() +
                        ", the only record of what was done. Fix the cause, then recover or destroy the "
                        "cluster: either saves that file first.");
    }
    // The events of a finished apply are of no more use, and hold the outputs that a script does not mark.
    tofu::Tofu::forgetLastApply(runFolderOf(cluster.name));
    return layoutOf(cluster.deployment).hidesAllOutputs() ? runner->outputs(progress) : outputs;
}

void Operation::announceApply()
{
    folder().state().backUp();
    raiseRevision(*this);
    m_applied = true;
    save();
}

void Operation::noteChange()
{
    m_changed = true;
    if (backup::isKept(services)) {
        cluster.backupLag.since = QDateTime::currentDateTimeUtc();
    }
}

void Operation::save()
{
    noteChange();
    if (!m_stored) {
        services.store.add(cluster);
        m_stored = true;
        return;
    }
    cluster = services.store.update(cluster.name, [this](Cluster& stored) {
        // These are the operator's, and may have changed while we ran.
        cluster.preferences = stored.preferences;
        cluster.roll = stored.roll;
        cluster.access.hostKeys = stored.access.hostKeys;
        stored = cluster;
    });
}

void Operation::finish()
{
    qCDebug(logs::deploy) << "the operation on" << cluster.name << "is finished";
    fromJson(std::exchange(cluster.pending, {}).earlier, cluster.pending);
    save();
    m_begun = false;
}

} // namespace hpcdeck::deploy
