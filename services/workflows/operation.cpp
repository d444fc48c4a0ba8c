#include "services/workflows/operation.h"

#include "services/catalog/root.h"
#include "services/catalog/secrecy.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"
#include "services/workflows/accounts.h"
#include "services/workflows/secret_inputs.h"

#include <QDir>
#include <QScopeGuard>
#include <QStorageInfo>

namespace hpcdeck {
namespace {

constexpr qint64 leastFreeBytes = 16 << 20;
// Linux takes no longer variable in an environment.
constexpr qsizetype mostSecretBytes = 120'000;

} // namespace

Cluster deployedCluster(const QString& name, Services& with)
{
    Cluster cluster = with.store.cluster(name);
    if (!cluster.isDeployed()) {
        throw Error::input(name + " is attached: hpcdeck did not deploy it.", {},
                           "`hpcdeck detach` forgets it, and `hpcdeck adopt` takes over the folder that deployed it.");
    }
    return cluster;
}

QString passphraseRef(const Deployment& deployment)
{
    return "secret/hpcdeck/state/" + deployment.id;
}

QString runFolderOf(const QString& cluster)
{
    return paths::state() + "/runs/" + cluster;
}

Operation::Operation(Cluster cluster, bool stored, const Lock& lock, Services& with, Progress& progress)
    : cluster(std::move(cluster)), with(with), progress(progress), m_lock(lock), m_stored(stored)
{
}

// The record is read twice: to refuse a wrong name before it is journalled, and again under the lock.
void Operation::run(const JournalEntry& entry, Services& with, Progress& progress, const Work& work)
{
    deployedCluster(entry.cluster, with);
    with.journal.operate(
        entry, [&](const Lock& lock) { Operation(deployedCluster(entry.cluster, with), true, lock, with, progress).perform(work); });
}

void Operation::runNew(const JournalEntry& entry, const Cluster& cluster, Services& with, Progress& progress, const Work& work)
{
    with.journal.operate(entry, [&](const Lock& lock) {
        with.store.requireFreeName(cluster.name);
        QDir(runFolderOf(cluster.name)).removeRecursively();
        Operation(cluster, false, lock, with, progress).perform(work);
    });
}

void Operation::look(const QString& name, Services& with, Progress& progress, const Work& work)
{
    deployedCluster(name, with);
    const Lock lock = with.journal.lock(name);
    Operation(deployedCluster(name, with), true, lock, with, progress).perform(work);
}

void Operation::perform(const Work& work)
{
    const auto discardPlan = qScopeGuard([this] {
        QFile::remove(runFolderOf(cluster.name) + "/saved.plan");
        scrubEventFiles();
        if (!m_stored) {
            QDir(runFolderOf(cluster.name)).removeRecursively();
        }
    });
    folder().withdraw();
    try {
        work(*this);
    } catch (const Error& raw) {
        const Error error = raw.edited([this](const QString& text) { return withoutSecretInputs(text); });
        // A renewal has nothing to mend but itself, so however it ends it is interrupted, and one recovery completes it.
        const bool failed = m_begun && error.kind() != Error::Kind::Cancelled && error.kind() != Error::Kind::Killed &&
                            cluster.unfinished.operation != "rotate";
        try {
            folder().withdraw();
            if (failed) {
                with.store.update(cluster.name, [&](Cluster& stored) { stored.unfinished.failure = error.cause(); });
            }
        } catch (const Error& second) {
            progress.warn(second.cause());
        }
        // Once something has changed, the fault is no longer just in the input.
        throw m_begun && error.kind() == Error::Kind::Input ? Error(error.summary(), error.why(), error.advice()) : error;
    }
    folder().withdraw();
}

void Operation::drawPassphrase()
{
    m_passphrase = Secret::random();
    m_passphraseIsNew = true;
}

Tofu Operation::tofu()
{
    const Deployment& deployment = cluster.deployment;
    QProcessEnvironment environment = tofuEnvironment();
    if (folder().usesVault()) {
        vault().session().exportTo(environment);
    } else {
        environment.remove("VAULT_TOKEN");
        environment.remove("VAULT_SECRET_ID");
    }
    exportSecretInputs(environment);
    if (vault().settings().login == "kubernetes" && QFile::exists(deployment.folder + "/hpcdeck_vault.tf") &&
        readFile(deployment.folder + "/hpcdeck_vault.tf").contains("auth_login")) {
        environment.remove("VAULT_TOKEN");
    }
    // An adopted folder without an account goes on using the environment, as it did before.
    if (!deployment.account.isEmpty()) {
        exportAccounts(vault(), cluster.clouds(), deployment.account, environment);
    }

    if (deployment.encrypted && m_passphrase.isEmpty()) {
        m_passphrase = std::move(vault().read(passphraseRef(deployment)).value_or(SecretValues())["passphrase"]);
        if (m_passphrase.isEmpty()) {
            throw Error("The state of " + cluster.name + " cannot be decrypted.",
                        "Its passphrase, " + passphraseRef(deployment) + ", is missing from " + cluster.vault.title() + '.',
                        "Restore that entry, with `vault kv undelete` or from a backup.");
        }
    }
    if (deployment.encrypted || qEnvironmentVariableIsSet("TF_ENCRYPTION")) {
        environment.insert("TF_ENCRYPTION", deployment.encrypted ? encryptionFor(m_passphrase) : qEnvironmentVariable("TF_ENCRYPTION"));
    }
    return {deployment.folder, runFolderOf(cluster.name), environment, m_lock.descriptor()};
}

// Each is read once, so that the apply gets what the plan got.
void Operation::exportSecretInputs(QProcessEnvironment& environment)
{
    QJsonObject secrets;
    for (const QString& reference : referencesIn(folder().inputs())) {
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
        environment.insert(QString("TF_VAR_") + secretsVariable, compactJson(secrets));
    }
}

QString Operation::withoutSecretInputs(QString text) const
{
    for (const auto& input : m_secretInputs) {
        text = scrubbed(text, QString::fromUtf8(input.second.reveal()));
    }
    return text;
}

void Operation::scrubEventFiles() const
{
    for (const QFileInfo& log : m_secretInputs.empty() ? QFileInfoList() : QDir(runFolderOf(cluster.name)).entryInfoList({"*.jsonl"})) {
        try {
            writeFile(log.filePath(), withoutSecretInputs(QString::fromUtf8(readFile(log.filePath()))).toUtf8());
        } catch (const Error&) {
            QFile::remove(log.filePath());
        }
    }
}

void Operation::initialise()
{
    progress.step("Preparing OpenTofu");
    const bool linked = !folder().isInitialised() && folder().linkProviders();
    try {
        tofu().init(progress);
    } catch (const Error& error) {
        // The script or its lock file may want other builds than those that are installed.
        if (!linked || !error.why().contains("provider", Qt::CaseInsensitive)) {
            throw;
        }
        folder().unlinkProviders();
        tofu().init(progress);
    }
    folder().noteInitialised();
}

Plan Operation::plan(const PlanOptions& options)
{
    requireRoom();
    if (folder().restoreDamagedState()) {
        progress.warn("The state was damaged, and its newest backup has been put back.");
    }
    if (!folder().isInitialised()) {
        initialise();
    }
    progress.step("Planning");
    Plan plan = tofu().plan(options, progress);
    catalog::entitle(cluster.deployment.module, plan.changes);
    catalog::entitle(cluster.deployment.module, plan.drift);
    return plan;
}

// OpenTofu empties the state file before it writes it again.
void Operation::requireRoom() const
{
    for (const QString& path : {cluster.deployment.folder, paths::state()}) {
        if (const QStorageInfo disk(path); disk.isValid() && disk.bytesAvailable() < leastFreeBytes) {
            throw Error("The disk that holds " + path + " is full.", "OpenTofu could not save its state.",
                        "Free some space, and try again.");
        }
    }
}

void Operation::begin(const Unfinished& what)
{
    progress.throwIfCancelled();
    requireRoom();
    folder().backUpState();
    cluster.unfinished = what;
    save();
    m_begun = true;
    folder().commit();
    if (m_passphraseIsNew) {
        SecretValues values;
        values["passphrase"] = m_passphrase.copy();
        vault().write(passphraseRef(cluster.deployment), values, {{"cluster", cluster.name}});
    }
}

QJsonObject Operation::apply(const Plan& plan)
{
    progress.step("Applying");
    const Tofu runner = tofu();
    const QJsonObject outputs = runner.apply(plan, progress);
    // The events of a finished apply are of no more use, and hold the outputs that a script does not mark.
    Tofu::forgetLastApply(runFolderOf(cluster.name));
    return cluster.deployment.wired ? runner.outputs(progress) : outputs;
}

void Operation::save()
{
    if (!m_stored) {
        with.store.add(cluster);
        m_stored = true;
        return;
    }
    cluster = with.store.update(cluster.name, [this](Cluster& stored) {
        // These are the operator's, and may have changed while we ran.
        cluster.preferences = stored.preferences;
        cluster.access.hostKeys = stored.access.hostKeys;
        stored = cluster;
    });
}

void Operation::finish()
{
    cluster.unfinished = {};
    save();
    m_begun = false;
}

} // namespace hpcdeck
