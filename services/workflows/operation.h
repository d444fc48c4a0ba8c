#pragma once

#include "services/tofu/tofu.h"
#include "services/workflows/deployment_folder.h"
#include "services/workflows/services.h"

namespace hpcdeck {

// Throws where there is none, or it is only attached.
Cluster deployedCluster(const QString& name, Services& with);
// Where the passphrase of a deployment's state is kept: apart from what its consumer may read.
QString passphraseRef(const Deployment& deployment);
// Where a cluster's saved plan and event files are.
QString runFolderOf(const QString& cluster);

// One journalled, locked run of OpenTofu on a deployment. Until `begin` nothing has changed, and a failure leaves no trace
// but its journal entry. From then until `finish` the record says so, and the cluster shows as interrupted or failed.
class Operation {
public:
    using Work = std::function<void(Operation&)>;

    // On a stored cluster.
    static void run(const JournalEntry& entry, Services& with, Progress& progress, const Work& work);
    // On one that `begin` will store.
    static void runNew(const JournalEntry& entry, const Cluster& cluster, Services& with, Progress& progress, const Work& work);
    // Locked but not journalled, for work that changes nothing.
    static void look(const QString& name, Services& with, Progress& progress, const Work& work);

    DeploymentFolder folder() const { return DeploymentFolder(cluster.deployment); }
    Vault& vault() const { return with.vault(cluster); }
    // With a fresh Vault token, as a review may have outlasted the last.
    Tofu tofu();
    void initialise();
    // Draws a passphrase for a new deployment. `begin` puts it in Vault.
    void drawPassphrase();

    // With each change in the operator's words.
    Plan plan(const PlanOptions& options = {});
    void begin(const Unfinished& what);
    // Returns the outputs, for `learnOutputs`.
    QJsonObject apply(const Plan& plan);
    // Stores the record as it now is.
    void save();
    void finish();

    bool isStored() const { return m_stored; }

    Cluster cluster;
    Services& with;
    Progress& progress;

private:
    Operation(Cluster cluster, bool stored, const Lock& lock, Services& with, Progress& progress);
    void perform(const Work& work);
    void requireRoom() const;
    void exportSecretInputs(QProcessEnvironment& environment);
    // A provider may quote a secret input in its errors.
    QString withoutSecretInputs(QString text) const;
    void scrubEventFiles() const;

    const Lock& m_lock;
    bool m_stored;
    bool m_begun = false;
    bool m_passphraseIsNew = false;
    Secret m_passphrase;
    SecretValues m_secretInputs;
};

} // namespace hpcdeck
