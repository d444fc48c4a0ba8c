#pragma once

#include "services/core/progress.h"
#include "services/ssh/endpoint.h"
#include "services/ssh/keyring.h"

namespace hpcdeck::ssh {

// "SHA256:…" of a key written as its type and base64.
QString fingerprintOf(const QString& key);
// The same for the public half of a private key. Empty where that cannot be read.
QString fingerprintOfPrivateKey(const Secret& key);
// Throws unless the operator trusts a key that is new.
void askToTrust(const QString& host, const QString& type, const QString& fingerprint, Progress& progress);

// Decides whether to trust one server's key: by its pin, else by what the operator accepted, else by
// known_hosts, else by asking.
class HostKeyCheck {
public:
    HostKeyCheck(const Endpoint& endpoint, Keyring& keyring);

    // The algorithm lists to offer, one per connection attempt. There are several only for a fingerprint,
    // which names no type.
    QStringList algorithmOffers() const;
    bool matchesPin(const QString& key) const;
    // Throws unless the key is trusted.
    void verify(const QString& key, Progress& progress) const;

private:
    void readKnownHosts(const QString& file);

    const Endpoint& m_endpoint;
    Keyring& m_keyring;
    QStringList m_known;
    QStringList m_vouchedFor;
    QStringList m_revoked;
    QString m_remedy;
};

} // namespace hpcdeck::ssh
