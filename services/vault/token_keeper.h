#pragma once

#include "services/vault/session.h"

#include <QSemaphore>
#include <QThread>

namespace hpcdeck::vault {

// Renews a session's token for as long as it lives, for a child process that holds the token and cannot.
class TokenKeeper {
public:
    explicit TokenKeeper(VaultSession& session);
    TokenKeeper(const TokenKeeper&) = delete;
    TokenKeeper& operator=(const TokenKeeper&) = delete;
    ~TokenKeeper();

private:
    void keep(VaultSession& session);

    QSemaphore m_stop;
    std::unique_ptr<QThread> m_thread;
};

} // namespace hpcdeck::vault
