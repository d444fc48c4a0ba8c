#pragma once

#include "services/cloud/account_file.h"
#include "services/cloud/adapter.h"

#include <QProcessEnvironment>

namespace hpcdeck::cloud {

// What is particular to one cloud's accounts. The defaults are those of a cloud that hpcdeck reaches through
// OpenTofu alone. It holds no state, and any thread may use it.
class Provider {
public:
    virtual ~Provider() = default;

    // As in --provider, in Vault paths, and in the folder of its hpc module.
    virtual QString name() const { return {}; }
    // Null where there is no cloud of that name.
    virtual const Cloud* cloud() const { return nullptr; }

    virtual vault::SecretValues readAccount(const AccountFile& file) const { return file.fields(); }
    // Throws where the fields contradict each other.
    virtual void checkAccount(const vault::SecretValues& /*values*/) const {}
    // Called once an account's fields are in the environment, under their own names.
    virtual void completeEnvironment(QProcessEnvironment& /*environment*/) const {}

    // Null where hpcdeck does not speak its API. The region is empty where all are meant.
    virtual std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& /*account*/, const QString& /*region*/,
                                                 Progress& /*progress*/) const
    {
        return nullptr;
    }
};

// One that has an hpc module, whose cloud.json describes it.
class ModuleProvider : public Provider {
public:
    explicit ModuleProvider(const QString& name) : m_cloud(Cloud::describedByModule(name)) {}

    QString name() const override { return m_cloud.name; }
    const Cloud* cloud() const override { return &m_cloud; }

private:
    Cloud m_cloud;
};

// The registry, in the order in which they are offered.
const QList<const Provider*>& allProviders();
// One with the defaults where there is none of that name, as a module of the operator's may run anywhere.
const Provider& providerCalled(const QString& name);

} // namespace hpcdeck::cloud
