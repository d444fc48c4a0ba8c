#pragma once

#include "services/cloud/clouds.h"
#include "services/core/http.h"
#include "services/core/progress.h"

namespace hpcdeck::cloud {

// The API's address for an endpoint's name, such as ovh-eu, or for a URL. Throws for anything else.
QString ovhEndpointUrl(const QString& endpoint);

// Signs and sends calls to OVH's API, and names the cause where one is refused.
class OvhClient {
public:
    OvhClient(vault::SecretValues account, const Progress& progress);

    QString projectId() const { return setting("OVH_PROJECT_ID"); }
    bool hasApplicationKey() const { return m_account.contains("OVH_APPLICATION_KEY"); }
    // How far OVH's clock is ahead of ours. Signatures allow for it.
    qint64 clockOffset();

    // A path is below /1.0 unless it starts with /v2. Undefined where there is no such thing.
    QJsonValue find(const QString& path);
    QJsonValue get(const QString& path);
    // Every page of it.
    QJsonArray list(const QString& path);
    QJsonValue getPublic(const QString& path);
    // A POST with no body, which asks for a change of state. False where another change is under way.
    bool order(const QString& path);
    void put(const QString& path, const QJsonObject& body);
    // What is gone already is no error.
    void remove(const QString& path);

private:
    struct Reply {
        int status = 0;
        QJsonValue body;
        QByteArray nextPage;
    };

    QString setting(const QString& name) const { return valueIn(m_account, name); }
    QUrl urlOf(const QString& path) const;
    void sign(http::Request& request);
    Secret accessToken();
    Reply transfer(const http::Request& request);
    // Tries again while OVH is busy or failing, which is safe for all that we ask.
    Reply send(const http::Request& request, bool isSigned = true);
    Error refusal(const QByteArray& method, const QString& path, const Reply& reply) const;

    vault::SecretValues m_account;
    const Progress& m_progress;
    QString m_endpoint;
    std::optional<qint64> m_clockOffset;
    Secret m_token;
};

} // namespace hpcdeck::cloud
