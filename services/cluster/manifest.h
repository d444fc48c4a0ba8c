#pragma once

#include "services/store/cluster.h"

namespace hpcdeck::cluster {

// Where C++ and HCL meet. The hpc module describes itself in one resource, and only this class knows the
// address of any. For an older or a foreign module, which has no manifest, it guesses from the names.
class Manifest {
public:
    explicit Manifest(const store::Deployment& deployment);

    // Copies into the record what the planned resources of the module's call say of the cluster.
    static void learn(const QList<QJsonValue>& planned, store::Deployment& deployment);
    // Whether it is a user's Vault entry, and not the consumer's or the admin's.
    static bool isEntryOfPerson(const QJsonValue& resource);

    // Whether it has the step that gives every node its keys and users.
    bool hasAccessStep() const { return !m_configure.isEmpty(); }
    bool keepsPartitions() const;
    // The input of that name that keeps each node where it is.
    QJsonObject nodeAddresses() const { return m_deployment.manifest["node_addresses"].toObject(); }

    bool isHead(const QString& address) const;
    bool setsUpHead(const QString& address) const;
    // The compute node whose machine that is; empty for any other resource.
    QString nodeOf(const QString& address) const;
    // Empty where it has none.
    QString volume() const;
    // Of a local cluster's "network" or "forward", or of a node.
    QString localPart(const QString& part) const;

    QString accessStep() const { return m_configure + ".terraform_data.access"; }
    // What to plan for a change of keys or users, and whether such a plan may touch a resource.
    QStringList accessTargets() const;
    bool isOfAccess(const QString& address) const;
    QString adminKey(int version) const;
    QString headKey(int version) const;

    bool isPassword(const QString& address) const;
    // Whether a renewal of the password may touch it.
    bool isOfPassword(const QString& address) const;

private:
    // The address that the manifest gives for that; empty where there is none.
    QString given(const char* what) const;
    // The resources that let the head switch its nodes. They are renewed with the admin's key.
    QStringList headsCredential() const;

    const store::Deployment& m_deployment;
    QString m_call;
    QString m_configure;
};

} // namespace hpcdeck::cluster
