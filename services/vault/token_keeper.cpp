#include "services/vault/token_keeper.h"

#include "services/core/log.h"

namespace hpcdeck::vault {

TokenKeeper::TokenKeeper(VaultSession& session)
    : m_thread(QThread::create([this, &session] { keep(session); }))
{
    m_thread->start();
}

TokenKeeper::~TokenKeeper()
{
    m_stop.release();
    m_thread->wait();
}

void TokenKeeper::keep(VaultSession& session)
{
    constexpr int millisecondsBetweenLooks = 500;
    while (!m_stop.tryAcquire(1, millisecondsBetweenLooks)) {
        try {
            session.renewIfDue();
        } catch (const Error& error) {
            // The token has a third of its life left, in which Vault may come back.
            qCDebug(logs::vault) << "the token was not renewed:" << error.cause();
        }
    }
}

} // namespace hpcdeck::vault
