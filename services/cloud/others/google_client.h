#pragma once

#include "services/cloud/clouds.h"
#include "services/core/http.h"

namespace hpcdeck::cloud {

// Logs in with a service account's key or a user's default credentials, sends calls to Google's APIs, and
// names the cause where one is refused.
class GoogleClient {
public:
    GoogleClient(vault::SecretValues account, const Progress& progress);

    QString project() const { return valueIn(m_account, "GOOGLE_PROJECT"); }
    // It lasts an hour.
    const Secret& token();
    // Undefined where there is no such thing.
    QJsonValue call(const QByteArray& method, const QString& url);
    // The list under `key`, from every page. Of an aggregated list, those of all zones and regions.
    QJsonArray list(const QString& url, const QString& key);

private:
    vault::SecretValues m_account;
    const Progress& m_progress;
    Secret m_token;
};

} // namespace hpcdeck::cloud
