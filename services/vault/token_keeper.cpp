#include "services/vault/token_keeper.h"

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
        session.renewIfDue();
    }
}

} // namespace hpcdeck::vault
