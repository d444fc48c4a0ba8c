#include "services/ssh/host_keys.h"

#include "services/core/process.h"
#include "services/core/text.h"
#include "services/ssh/link.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace hpcdeck::ssh {

QString fingerprintOf(const QString& key)
{
    if (key.startsWith("SHA256:")) {
        return QString(key).remove('=');
    }
    const QByteArray blob = QByteArray::fromBase64(key.section(' ', 1, 1).toLatin1());
    return "SHA256:" + QCryptographicHash::hash(blob, QCryptographicHash::Sha256)
                           .toBase64(QByteArray::OmitTrailingEquals);
}

void askToTrust(const QString& host, const QString& type, const QString& fingerprint, Progress& progress)
{
    const Question question{Question::Kind::HostKey, "Trust the host key of " + host + '?',
                            "hpcdeck has not seen this host before. Compare its fingerprint with the one "
                            "that its administrators publish.\n\n" +
                                type + "  " + fingerprint};
    if (!progress.ask(question).accepted) {
        progress.throwIfCancelled();
        throw Error("The host key of " + host + " is unknown, and was not accepted.",
                    "Its fingerprint is " + fingerprint + '.',
                    "If that is right, accept it when asked, or give it to `hpcdeck attach` as --host-key.",
                    Error::Kind::Refused);
    }
}

HostKeyCheck::HostKeyCheck(const Endpoint& endpoint, Keyring& keyring)
    : m_endpoint(endpoint), m_keyring(keyring)
{
    if (!endpoint.pinnedKey.isEmpty()) {
        m_known << endpoint.pinnedKey << endpoint.otherPinnedKey;
        m_known.removeAll(QString());
        m_remedy = "Check that this is the right host and port.";
    } else if (const QString accepted = keyring.hostKeys().value(endpoint.knownAs()).toString();
               !accepted.isEmpty()) {
        m_known << accepted;
        m_remedy = "If its administrators confirm the new key, detach the cluster and attach it again.";
    }
    for (const QString& file : endpoint.knownHostsFiles) {
        if (QFileInfo(file).isFile()) {
            readKnownHosts(file);
        }
    }
    // As in OpenSSH, a line for port 22 vouches for a key on another port, and never speaks against one.
    if (m_known.isEmpty() && endpoint.port != 22 && endpoint.hostKeyAlias.isEmpty()) {
        Endpoint usual = endpoint;
        usual.port = 22;
        const HostKeyCheck onUsualPort(usual, keyring);
        m_vouchedFor = onUsualPort.m_known;
        m_revoked << onUsualPort.m_revoked;
    }
}

// ssh-keygen knows hashed names, patterns and negations.
void HostKeyCheck::readKnownHosts(const QString& file)
{
    for (const QString& line :
         QString::fromUtf8(run({"ssh-keygen", {"-F", m_endpoint.knownAs(), "-f", file}}).out).split('\n')) {
        const QStringList words = line.simplified().split(' ');
        if (words.first() == "@revoked") {
            m_revoked << words.mid(2, 2).join(' ');
        } else if (words.size() >= 3 && !line.startsWith('#') && !line.startsWith('@') &&
                   m_endpoint.pinnedKey.isEmpty()) {
            m_known << words.mid(1, 2).join(' ');
            m_remedy = "If its administrators confirm the new key, run: " +
                       shellCommand({"ssh-keygen", "-R", m_endpoint.knownAs(), "-f", file});
        }
    }
}

QStringList HostKeyCheck::algorithmOffers() const
{
    QStringList algorithms{"ssh-ed25519", "ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521",
                           "rsa-sha2-512,rsa-sha2-256"};
    QStringList offers;
    if (m_endpoint.pinnedKey.startsWith("SHA256:")) {
        for (qsizetype turn = 0; turn < algorithms.size(); ++turn) {
            offers << algorithms.join(',');
            algorithms.append(algorithms.takeFirst());
        }
        return offers;
    }
    // A server with several keys must show one that we know.
    algorithms = algorithms.join(',').split(',');
    std::stable_partition(algorithms.begin(), algorithms.end(), [this](const QString& algorithm) {
        const QString type = algorithm.startsWith("rsa") ? "ssh-rsa" : algorithm;
        const QStringList keys = m_known + m_vouchedFor;
        return std::any_of(keys.begin(), keys.end(),
                           [&](const QString& key) { return key.startsWith(type); });
    });
    return {algorithms.join(',')};
}

bool HostKeyCheck::matchesPin(const QString& key) const
{
    return fingerprintOf(m_endpoint.pinnedKey) == fingerprintOf(key);
}

void HostKeyCheck::verify(const QString& key, Progress& progress) const
{
    const QString host = m_endpoint.knownAs();
    const QString shown = fingerprintOf(key);
    if (m_revoked.contains(key)) {
        throw Error("The host key of " + host + " is revoked.", "known_hosts marks " + shown + " so.",
                    "Tell its administrators.", Error::Kind::Refused);
    }
    if (m_vouchedFor.contains(key)) {
        return;
    }
    if (m_known.isEmpty()) {
        askToTrust(host, key.section(' ', 0, 0), shown, progress);
        m_keyring.trust(host, key);
    } else if (!m_known.contains(key) && !matchesPin(key)) {
        throw Error("The host key of " + host + " has changed, so the connection is refused.",
                    "It is " + shown + ", where " + fingerprintOf(m_known.first()) +
                        " was expected. Someone may be intercepting it.",
                    m_remedy, Error::Kind::Refused);
    } else if (m_endpoint.pinnedKey.startsWith("SHA256:")) {
        m_keyring.trust(host, key);
    }
}

QString fingerprintOfPrivateKey(const Secret& key)
{
    ssh_key imported = nullptr;
    char* base64 = nullptr;
    ssh_pki_import_privkey_base64(key.reveal().data(), nullptr, nullptr, nullptr, &imported);
    const SshKey owner(imported);
    if (imported == nullptr || ssh_pki_export_pubkey_base64(imported, &base64) != SSH_OK) {
        return {};
    }
    const auto free = qScopeGuard([base64] { ssh_string_free_char(base64); });
    return fingerprintOf(QString(ssh_key_type_to_char(ssh_key_type(imported))) + ' ' + base64);
}

} // namespace hpcdeck::ssh
