#pragma once

#include "services/core/process.h"

#include <QJsonArray>
#include <QJsonObject>

#include <map>

namespace hpcdeck::kubernetes {

// The variables that OpenTofu's providers for Kubernetes read.
using Account = std::map<QString, Secret>;

// `kubectl`, for one account and one namespace. Each call throws an Error that names the cause.
class Kubectl {
public:
    Kubectl(Account account, QString inNamespace, const Progress& progress);

    // What it prints. `input` may be secret.
    QByteArray run(const QStringList& arguments, const QByteArray& input = {}) const;
    // Of `kubectl get` with these arguments. There are none of a name or a kind that does not exist.
    QJsonArray items(const QStringList& arguments) const;
    const QString& inNamespace() const { return m_namespace; }
    // The URL of its API server.
    QString server() const;

private:
    QString text(const char* variable) const;
    QByteArray kubeconfig() const;
    Output attempt(const QStringList& arguments, const QByteArray& input) const;

    Account m_account;
    QString m_namespace;
    const Progress& m_progress;
};

} // namespace hpcdeck::kubernetes
