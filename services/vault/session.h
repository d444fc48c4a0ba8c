#pragma once

#include "services/vault/requests.h"

#include <QDateTime>
#include <QDeadlineTimer>
#include <QProcessEnvironment>

#include <mutex>

namespace hpcdeck::vault {

// `stored`, with what the VAULT_* variables say laid over it.
VaultSettings withVaultEnvironment(VaultSettings stored);

// A login to one Vault that keeps itself alive: it renews its token, and logs in again when that expires.
// Thread-safe.
class VaultSession {
public:
    explicit VaultSession(VaultSettings settings) : m_settings(std::move(settings)) {}
    // Revokes a token that it has made.
    ~VaultSession();

    const VaultSettings& settings() const { return m_settings; }

    QList<VaultReply> send(const QList<VaultRequest>& requests, const Progress& progress = {});
    VaultReply send(const VaultRequest& request) { return send(QList{request}).first(); }

    // Sets the VAULT_* variables that make a child process use this login, and removes all others.
    void exportTo(QProcessEnvironment& environment);
    // Renews the present token once it is two thirds into its life. It never logs in, and never throws.
    void renewIfDue();
    // When the present token ends, if no renewal can make it last for `within`; else later than that.
    QDeadlineTimer fixedEnd(std::chrono::seconds within);
    // When a token that the operator gave ends, however it is renewed. Invalid where no end is in sight, or
    // the session logs in by itself. Vault is asked at most every three minutes.
    QDateTime endOfGivenToken();

private:
    struct Login {
        VaultSettings server;
        Secret token;
        bool renewable = false;
        QDeadlineTimer stale{QDeadlineTimer::Forever};
        QDeadlineTimer end{QDeadlineTimer::Forever};
    };
    using SharedLogin = std::shared_ptr<const Login>;

    // `failed` is a login that has just stopped working.
    SharedLogin login(const SharedLogin& failed = {});
    SharedLogin logIn() const;
    // Null where it can be renewed no more. Where Vault fails, it is the same token, soon due again.
    SharedLogin renewed(const Login& old) const;
    Secret findToken() const;
    Secret newToken() const;
    VaultRequest loginRequest() const;
    Error noToken() const;
    Error expired() const;

    VaultSettings m_settings;
    std::mutex m_mutex;
    SharedLogin m_login;
    QDateTime m_givenTokenEnds;
    QDeadlineTimer m_nextLookAtToken{0};
};

} // namespace hpcdeck::vault
