#pragma once

#include "services/catalog/module.h"
#include "services/store/cluster.h"

namespace hpcdeck {

// The files that hpcdeck keeps beside a deployment's script. They hold no secret, so the folder can go in git,
// and plain `tofu` loads them by itself. The script is never edited.
class DeploymentFolder {
public:
    explicit DeploymentFolder(Deployment deployment) : m_deployment(std::move(deployment)) {}

    // What a folder that hpcdeck made says of itself; a deployment with no id for any other.
    static Deployment identify(const QString& folder);

    // The identity, the Vault provider, the backend and .gitignore. `backend` has a type and its settings, or is empty.
    void writeGeneratedFiles(const VaultSettings& vault, const QJsonObject& backend) const;
    // Copies a catalog entry's modules, and what a root module reads from its working folder.
    void install(const Module& module) const;
    // Adds to the places that look secret and are not.
    void overruleSecrets(const QStringList& notSecret) const;
    // Whether its modules log in to Vault themselves.
    bool usesVault() const;
    // Lets `tofu init` find the providers that `hpcdeck setup` installed. False where there are none, or the folder has its own.
    bool linkProviders() const;
    void unlinkProviders() const;
    bool isInitialised() const;
    void noteInitialised() const;
    bool hasBackend() const;

    Module module() const;
    // What is laid over the script's own arguments.
    QJsonObject inputs() const;
    // The script's plain arguments, with the inputs over them.
    QJsonObject values(bool* complete = nullptr) const;

    // Lays these over the inputs and removes those in `unset`, for a plan.
    // Unless they are committed, `withdraw` undoes it, even after a crash.
    void propose(const QJsonObject& changed, const QStringList& unset = {}) const;
    void commit() const;
    void withdraw() const;

    // Copies a local state into `backups`, and keeps the newest few.
    void backUpState() const;
    // Puts the newest backup in the place of a state that a kill or a full disk has left unreadable.
    bool restoreDamagedState() const;

private:
    QString file(const QString& name) const { return m_deployment.folder + '/' + name; }
    QString copyFolderName() const { return "catalog/" + m_deployment.module; }
    void writeInputs(const QJsonObject& values) const;

    Deployment m_deployment;
};

} // namespace hpcdeck
