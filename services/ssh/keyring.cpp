#include "services/ssh/keyring.h"

#include <QRegularExpression>

namespace hpcdeck::ssh {

QJsonObject Keyring::hostKeys() const
{
    const std::scoped_lock lock(m_mutex);
    return m_hostKeys;
}

void Keyring::trust(const QString& host, const QString& key)
{
    const std::scoped_lock lock(m_mutex);
    m_hostKeys[host] = key;
}

Secret Keyring::recall(const QString& purpose) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_secrets.find(purpose);
    return found == m_secrets.end() ? Secret() : found->second.copy();
}

void Keyring::remember(const QString& purpose, Secret secret)
{
    const std::scoped_lock lock(m_mutex);
    m_secrets[purpose] = std::move(secret);
}

bool asksForPassword(const QString& prompt)
{
    static const QRegularExpression password(R"(\A(\S+ )?password( for \S+)?:?\z)",
                                             QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression code("one.?time|otp|token|new|retype",
                                         QRegularExpression::CaseInsensitiveOption);
    return prompt.contains(password) && !prompt.contains(code);
}

} // namespace hpcdeck::ssh
