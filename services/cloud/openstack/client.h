#pragma once

#include "services/cloud/clouds.h"
#include "services/core/http.h"

namespace hpcdeck::cloud {

// Logs in to Keystone, sends calls to the services in its catalog, and names the cause where one is refused.
class OpenStackClient {
public:
    OpenStackClient(vault::SecretValues account, const Progress& progress);

    // What Keystone says of the login: its user, project, roles and catalog.
    QJsonValue login();
    // Of the account's own CA; empty where it has none.
    QString certificate() const;
    QStringList regions();
    // The address of a path at a type of service: identity, compute, network, image or volumev3.
    QString url(const QString& service, const QString& region, const QString& path);

    // Undefined where there is no such thing.
    QJsonValue find(const QString& url);
    // The list under `key`, from every page.
    QJsonArray list(const QString& url, const QString& key);
    // False where another change is under way.
    bool order(const QString& url, const QJsonObject& body);
    // What is gone already is no error.
    void change(const QByteArray& method, const QString& url, const QJsonObject& body = {});

private:
    QJsonObject proof() const;
    // Tries again while the service is busy or failing, which is safe for all that we ask.
    http::Reply send(const QByteArray& method, const QString& url, const QJsonObject& body = {});

    vault::SecretValues m_account;
    const Progress& m_progress;
    QJsonValue m_login;
    Secret m_token;
};

} // namespace hpcdeck::cloud
