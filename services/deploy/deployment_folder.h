#pragma once

#include "services/catalog/module.h"
#include "services/deploy/state_files.h"
#include "services/store/cluster.h"

namespace hpcdeck::deploy {

// OpenTofu lays a file of this name over the others in its folder.
constexpr auto overrideFile = "hpcdeck_override.tf.json";

// The files that hpcdeck keeps beside a deployment's script. They hold no secret, so the folder can go in
// git, and plain `tofu` loads them by itself. The script is never edited.
class DeploymentFolder {
public:
    explicit DeploymentFolder(store::Deployment deployment) : m_deployment(std::move(deployment)) {}

    // What a folder that hpcdeck made says of itself; a deployment with no id for any other.
    static store::Deployment identify(const QString& folder);

    const store::Deployment& deployment() const { return m_deployment; }
    QString file(const QString& name) const { return m_deployment.folder + '/' + name; }
    StateFiles state() const { return StateFiles(m_deployment.folder); }
    bool exists() const;
    void requireExists() const;

    // Throws where the folder holds anything but a draft, which may be all that is known of a cluster.
    void requireVacant() const;
    // Makes it again, as a draft: one from which nothing has been applied.
    void makeDraft() const;
    void endDraft() const;

    // The identity, the Vault provider, the backend and .gitignore. `backend` has a type and its settings, or
    // is empty.
    void writeGeneratedFiles(const vault::VaultSettings& vault, const QJsonObject& backend) const;
    // Where its copy of the catalog entry's modules is, relative to the folder.
    QString moduleCopy() const { return "catalog/" + m_deployment.module; }
    void copyModule(const catalog::Module& module) const;
    // Adds to the places that look secret and are not.
    void overruleSecrets(const QStringList& more) const;
    QStringList notSecret() const;
    // Lets `tofu init` find the providers that `hpcdeck setup` installed. False where there are none, or the
    // folder has its own.
    bool linkProviders() const;
    void unlinkProviders() const;
    // `tofu init` links to providers by absolute paths, which lead nowhere once the cache has moved.
    QStringList brokenProviderLinks() const;
    void removeBrokenProviderLinks() const;
    bool hasBackend() const;
    // Whether its own script has OpenTofu encrypt the state.
    bool encryptsItself() const;

    // A number that rises with each apply, as far as this copy of the folder knows.
    qint64 revision() const;
    void setRevision(qint64 revision) const;

    catalog::Module module() const;
    // What is laid over the script's own arguments.
    QJsonObject inputs() const;
    // The same, without what is only proposed.
    QJsonObject committedInputs() const;
    // The script's plain arguments, with the inputs over them.
    QJsonObject values(bool* complete = nullptr) const;

    // Lays these over the inputs and removes those in `unset`, for a plan.
    // Unless they are committed, `withdraw` undoes it, even after a crash.
    void propose(const QJsonObject& changed, const QStringList& unset = {}) const;
    // These two cover a proposed module too.
    void commit() const;
    void withdraw() const;

    // For its layout. A file that does not exist reads as empty.
    QJsonObject readObject(const QString& name) const;
    void writeObject(const QString& name, const QJsonObject& object) const;
    // The root variables that carry the inputs, and their values.
    void writeVariables(const QJsonObject& inputs) const;
    void removeVariables() const;

private:
    store::Deployment m_deployment;
};

} // namespace hpcdeck::deploy
