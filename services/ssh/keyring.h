#pragma once

#include "services/core/secret.h"

#include <QJsonObject>

#include <map>
#include <mutex>

namespace hpcdeck::ssh {

// What the operator has answered for one cluster, so that a lost connection can come back without them:
// the host keys that they accepted, and passwords and passphrases, which stay in memory. One-time codes are
// never kept.
class Keyring {
public:
    explicit Keyring(QJsonObject hostKeys = {}) : m_hostKeys(std::move(hostKeys)) {}

    QJsonObject hostKeys() const;
    void trust(const QString& host, const QString& key);

    // Empty where there is none.
    Secret recall(const QString& purpose) const;
    // An empty secret forgets.
    void remember(const QString& purpose, Secret secret);

private:
    mutable std::mutex m_mutex;
    QJsonObject m_hostKeys;
    std::map<QString, Secret> m_secrets;
};

// Whether a server's prompt is for the account's password, which may be kept, and not for a code.
bool asksForPassword(const QString& prompt);

} // namespace hpcdeck::ssh
