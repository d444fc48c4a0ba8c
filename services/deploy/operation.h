#pragma once

#include "services/catalog/catalog.h"
#include "services/deploy/archives.h"
#include "services/deploy/deployment_folder.h"
#include "services/slurm/slurm.h"
#include "services/store/services.h"
#include "services/tofu/tofu.h"
#include "services/vault/token_keeper.h"

namespace hpcdeck::deploy {

// Throws where there is none, or it is only attached.
Cluster deployedCluster(const QString& name, Services& services);
// Where the passphrase of a deployment's state is kept: apart from what its consumer may read.
QString passphraseRef(const store::Deployment& deployment);
// Where a cluster's saved plan and event files are.
QString runFolderOf(const QString& cluster);
// A folder of the deployment's on this machine whose disk is full; empty where none is.
QString fullFolderOf(const Cluster& cluster);

// One journalled, locked run of OpenTofu on a deployment. Until `begin` nothing has changed, and a failure
// leaves no trace but its journal entry. From then until `finish` the record says so, and the cluster shows
// as interrupted or failed.
class Operation {
public:
    using Steps = std::function<void(Operation&)>;

    // On a stored cluster.
    static void run(const store::JournalEntry& entry, Services& services, Progress& progress,
                    const Steps& work);
    // On one that `begin` will store.
    static void runNew(const store::JournalEntry& entry, const Cluster& cluster, Services& services,
                       Progress& progress, const Steps& work);
    // Locked but not journalled, for work that changes nothing.
    static void look(const QString& name, Services& services, Progress& progress, const Steps& work);

    DeploymentFolder folder() const { return DeploymentFolder(cluster.deployment); }
    vault::Vault& vault() const { return services.vault(cluster); }
    // With a fresh Vault token, as a review may have outlasted the last.
    std::shared_ptr<const tofu::Tofu> tofu();
    // In place of the real one, for a test.
    void useTofu(std::shared_ptr<const tofu::Tofu> fake) { m_fakeTofu = std::move(fake); }
    // Runs a script that can be repeated, as the admin. One login serves the whole operation.
    Output runOnHead(const QByteArray& script, std::chrono::seconds limit = std::chrono::seconds(30)) const;
    void initialise();
    void ensureInitialised();
    // Makes the state say what exists, where a fault or a move has parted the two. Planning and proposing do
    // it by themselves.
    void repairState();
    // Lays values over the inputs, and removes those in `unset`. It is undone unless the operation begins.
    void propose(const QJsonObject& values, const QStringList& unset = {});
    // Says that these places only look secret, once the operation begins.
    void overruleSecrets(const QStringList& places) { m_notSecret << places; }
    // Draws a passphrase for a new deployment. `begin` puts it in Vault.
    void generatePassphrase();

    // With each change in the operator's words.
    tofu::Plan plan(const tofu::PlanOptions& options = {});
    void begin(const store::PendingOperation& what);
    // For work that needs only the head and Vault. Other work that is unfinished is so again once this
    // finishes.
    void beginBeside(store::PendingOperation what);
    // Returns the outputs, for `learnOutputs`.
    QJsonObject apply(const tofu::Plan& plan);
    // For plain `tofu`, before it changes the state.
    void announceApply();
    // Stores the record as it now is.
    void save();
    void finish();

    bool hasBegun() const { return m_begun; }
    bool isStored() const { return m_stored; }
    // Whether the proposed inputs have become the deployment's.
    bool hasCommitted() const { return m_committed; }

    Cluster cluster;
    Services& services;
    Progress& progress;

private:
    Operation(Cluster cluster, bool stored, const Lock& lock, Services& services, Progress& progress);
    static void journalled(const store::JournalEntry& entry, Services& services, Progress& progress,
                           const std::function<Operation(const Lock&)>& make, const Steps& work);
    void perform(const Steps& work);
    void tellHeadOfState() const;
    void noteChange();
    void noteFailure(const Error& error);
    void requireRoom() const;
    void requireConsentToClearState();
    void keepTokenAlive();
    void exportVaultLogin(QProcessEnvironment& environment);
    void exportPassphrase(QProcessEnvironment& environment);
    void exportSecretInputs(QProcessEnvironment& environment);
    // A provider may quote a secret input in its errors.
    QString withoutSecretInputs(QString text) const;
    void scrubEventFiles() const;

    const Lock& m_lock;
    bool m_stored;
    bool m_begun = false;
    bool m_committed = false;
    bool m_repaired = false;
    bool m_changed = false; // What a backup holds.
    bool m_applied = false;
    bool m_plansSecrets = false;
    mutable std::optional<slurm::Slurm> m_head;
    QStringList m_notSecret;
    bool m_passphraseIsNew = false;
    std::unique_ptr<vault::TokenKeeper> m_tokenKeeper;
    std::shared_ptr<const tofu::Tofu> m_fakeTofu;
    std::unique_ptr<ArchivesInMemory> m_archives;
    Secret m_passphrase;
    vault::SecretValues m_secretInputs;
};

} // namespace hpcdeck::deploy
