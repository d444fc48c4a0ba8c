#pragma once

#include "services/vault/vault.h"

#include <QSet>

#include <mutex>

namespace hpcdeck::forms {

// The secrets that were typed in one form, on their way to Vault. Only `write` waits, and any thread may call
// it.
class TypedSecrets {
public:
    // `owner` is the id of a draft or a deployment.
    explicit TypedSecrets(QString owner) : m_owner(std::move(owner)) {}
    const QString& owner() const { return m_owner; }

    // Returns its reference. Each keystroke goes to the entry of the one `before`, unless a cluster or an
    // earlier form may rely on that.
    QString take(Secret secret, const QString& before = {});
    // The entries may be applied now, so later typing must not overwrite them.
    void freeze();

    bool isWritten() const;
    // What fails stays for the next call.
    void write(vault::Vault& vault);

private:
    using Waiting = QHash<QString, std::shared_ptr<const Secret>>;
    Waiting waiting() const;

    const QString m_owner;
    mutable std::mutex m_mutex;
    QSet<QString> m_rewritable;
    Waiting m_waiting;    // By their references.
    std::mutex m_writing; // So that an older value never lands after a newer one.
};

} // namespace hpcdeck::forms
