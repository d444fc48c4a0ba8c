#include "models/forms/typed_secrets.h"

#include "services/deploy/secret_inputs.h"

namespace hpcdeck::forms {

QString TypedSecrets::take(Secret secret, const QString& before)
{
    const std::scoped_lock lock(m_mutex);
    QString reference = m_rewritable.contains(before) ? before : deploy::newReference(m_owner);
    m_rewritable << reference;
    m_waiting[reference] = std::make_shared<const Secret>(std::move(secret));
    return reference;
}

void TypedSecrets::freeze()
{
    const std::scoped_lock lock(m_mutex);
    m_rewritable.clear();
}

TypedSecrets::Waiting TypedSecrets::waiting() const
{
    const std::scoped_lock lock(m_mutex);
    return m_waiting;
}

bool TypedSecrets::isWritten() const
{
    return waiting().isEmpty();
}

void TypedSecrets::write(vault::Vault& vault)
{
    const std::scoped_lock turn(m_writing);
    const Waiting all = waiting();
    for (auto it = all.begin(); it != all.end(); ++it) {
        deploy::putSecret(vault, it.key(), it.value()->copy());
        const std::scoped_lock lock(m_mutex);
        // Unless it was typed again meanwhile.
        if (m_waiting.value(it.key()) == it.value()) {
            m_waiting.remove(it.key());
        }
    }
}

} // namespace hpcdeck::forms
