#pragma once

#include "services/core/files.h"
#include "services/core/progress.h"
#include "services/ssh/endpoint.h"
#include "services/ssh/keyring.h"

#include <QProcessEnvironment>

namespace hpcdeck::ssh {

// Brings the prompts of one login by the system's ssh into hpcdeck. They and their answers pass through
// pipes.
class Askpass {
public:
    // `folder` is private, and takes the pipes.
    Askpass(QString folder, const Endpoint& endpoint, Keyring& keyring, Progress& progress);

    void exportTo(QProcessEnvironment& environment) const;
    // Answers a prompt, if one comes within `wait`. Throws where the login must end.
    void serve(std::chrono::milliseconds wait);
    // Whether the destination's host key was new, and has been trusted.
    bool hasTrustedHostKey() const { return m_hasTrustedHostKey; }
    // After a refused login, so that no password is sent again.
    void forgetPasswords();

private:
    Secret answerTo(const QString& kind, const QString& prompt);
    void trustHostKey(const QString& host, const QString& type, const QString& fingerprint);
    Secret passphrase(const QString& file);
    Secret password(const QString& login);

    QString m_folder;
    const Endpoint& m_endpoint;
    Keyring& m_keyring;
    Progress& m_progress;
    Descriptor m_prompts;
    Descriptor m_answers;
    QByteArray m_unread;
    QStringList m_passphrasesGiven;
    QStringList m_passwordsGiven;
    bool m_hasTrustedHostKey = false;
};

} // namespace hpcdeck::ssh
