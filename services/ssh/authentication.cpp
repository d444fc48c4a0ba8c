#include "services/ssh/authentication.h"

#include "services/ssh/agent.h"

#include <QFile>
#include <QRegularExpression>

namespace hpcdeck {
namespace {

// A server may wait for a tap on a phone before it answers.
constexpr int answerSeconds = 90;
constexpr int mostPassphraseTries = 3;

class Authentication {
public:
    Authentication(const Link& link, Keyring& keyring, Progress& progress)
        : m_link(link), m_session(link.session()), m_endpoint(link.endpoint()), m_keyring(keyring), m_progress(progress)
    {
    }

    void complete()
    {
        int result = call([&] { return ssh_userauth_none(m_session, nullptr); });
        QStringList untried = m_endpoint.methods;
        if (m_endpoint.privateKey || m_endpoint.password) {
            untried = m_endpoint.privateKey ? QStringList{"publickey"} : QStringList{"password", "keyboard-interactive"};
        }
        while (result != SSH_AUTH_SUCCESS) {
            const QStringList offered = offeredMethods();
            const auto next =
                std::find_if(untried.cbegin(), untried.cend(), [&](const QString& method) { return offered.contains(method); });
            if (next == untried.cend()) {
                throw refused("It accepts: " + offered.join(", ") + ". No key that was offered is authorised.");
            }
            const QString method = untried.takeAt(next - untried.cbegin());
            result = method == "publickey" ? withKeys() : method == "password" ? withPassword() : withPrompts();
        }
    }

private:
    int call(const std::function<int()>& step) const
    {
        const int result = m_link.await(m_progress, answerSeconds, step);
        if (result == SSH_AUTH_ERROR && QByteArray(ssh_get_error(m_session)).contains("Too many")) {
            throw refused("Too many keys were offered. Set IdentitiesOnly for this host.");
        }
        if (result == SSH_AUTH_ERROR || result == SSH_AUTH_AGAIN) {
            throw m_link.lost();
        }
        return result;
    }

    QStringList offeredMethods() const
    {
        const auto bits = static_cast<unsigned>(ssh_userauth_list(m_session, nullptr));
        QStringList methods;
        for (const auto& [bit, name] : {std::pair{SSH_AUTH_METHOD_PUBLICKEY, "publickey"},
                                        {SSH_AUTH_METHOD_INTERACTIVE, "keyboard-interactive"},
                                        {SSH_AUTH_METHOD_PASSWORD, "password"}}) {
            if ((bits & bit) != 0) {
                methods << name;
            }
        }
        return methods;
    }

    Error refused(const QString& why) const
    {
        const bool fromVault = m_endpoint.privateKey || m_endpoint.password;
        return {"The login as " + m_endpoint.title() + " was refused.", why,
                fromVault ? "The credentials in Vault do not match the cluster. Renew them, or ask whoever deployed it."
                          : "Check the user, and that `ssh` itself can log in.",
                Error::Kind::Denied};
    }

    Secret ask(const QString& title, const QString& detail)
    {
        Answer answer = m_progress.ask({Question::Kind::Secret, title, detail});
        if (!answer.accepted) {
            m_progress.throwIfCancelled();
            throw Error("The login as " + m_endpoint.title() + " needs an answer, and got none.", "It asks: " + title,
                        "Connect again and answer it, or use a key in an agent.", Error::Kind::Refused);
        }
        return std::move(answer.secret);
    }

    int withKeys()
    {
        if (m_endpoint.privateKey) {
            ssh_key key = nullptr;
            if (ssh_pki_import_privkey_base64(m_endpoint.privateKey->reveal().data(), nullptr, nullptr, nullptr, &key) != SSH_OK) {
                throw refused("The private key in Vault cannot be read.");
            }
            const SshKey owner(key);
            return call([&] { return ssh_userauth_publickey(m_session, nullptr, key); });
        }
        int result = logInWithAgent(m_link, m_progress);
        result = result == SSH_AUTH_ERROR ? SSH_AUTH_DENIED : result;
        for (const QString& file : m_endpoint.identityFiles) {
            if (result == SSH_AUTH_DENIED && QFile::exists(file)) {
                result = withKeyFile(file);
            }
        }
        return result;
    }

    // Its passphrase is asked for only once the server has said that it would take the key.
    int withKeyFile(const QString& file)
    {
        SshKey open = privateKeyIn(file, {});
        const SshKey known = open ? nullptr : importWith(ssh_pki_import_pubkey_file, QFile::exists(file + ".pub") ? file + ".pub" : file);
        const auto isWelcome = [&](ssh_key key) {
            return call([&] { return ssh_userauth_try_publickey(m_session, nullptr, key); }) == SSH_AUTH_SUCCESS;
        };

        for (const QString& certificateFile : certificateFilesOf(m_endpoint)) {
            const SshKey certificate = importWith(ssh_pki_import_cert_file, certificateFile);
            const bool mayBelong = m_endpoint.certificateFiles.contains(certificateFile) || certificateFile == file + "-cert.pub";
            const SshKey key = certificate && mayBelong && isWelcome(certificate.get()) ? unlock(file) : nullptr;
            if (key && ssh_pki_copy_cert_to_privkey(certificate.get(), key.get()) == SSH_OK) {
                if (const int result = call([&] { return ssh_userauth_publickey(m_session, nullptr, key.get()); });
                    result != SSH_AUTH_DENIED) {
                    return result;
                }
            }
        }
        if (!open && (!known || isWelcome(known.get()))) {
            open = unlock(file);
        }
        return open ? call([&] { return ssh_userauth_publickey(m_session, nullptr, open.get()); }) : SSH_AUTH_DENIED;
    }

    static SshKey importWith(int (*import)(const char*, ssh_key*), const QString& file)
    {
        ssh_key key = nullptr;
        return SshKey(import(QFile::encodeName(file).constData(), &key) == SSH_OK ? key : nullptr);
    }

    static SshKey privateKeyIn(const QString& file, const Secret& passphrase)
    {
        // With neither a passphrase nor a callback, OpenSSL would prompt on the terminal.
        const ssh_auth_callback decline = [](const char*, char*, size_t, int, int, void*) { return -1; };
        ssh_key key = nullptr;
        const int result = ssh_pki_import_privkey_file(QFile::encodeName(file).constData(),
                                                       passphrase.isEmpty() ? nullptr : passphrase.reveal().data(), decline, nullptr, &key);
        return SshKey(result == SSH_OK ? key : nullptr);
    }

    // Null where the file holds no private key.
    SshKey unlock(const QString& file)
    {
        if (SshKey key = privateKeyIn(file, m_keyring.recall(file))) {
            return key;
        }
        if (QFile text(file); !text.open(QFile::ReadOnly) || !text.readLine().contains("PRIVATE KEY")) {
            return nullptr;
        }
        for (int tries = 0; tries < mostPassphraseTries; ++tries) {
            Secret passphrase =
                ask("Passphrase for " + file, tries == 0 ? "To log in as " + m_endpoint.title() + '.' : "That one was wrong.");
            if (SshKey key = privateKeyIn(file, passphrase)) {
                m_keyring.remember(file, std::move(passphrase));
                return key;
            }
        }
        throw refused("The passphrase for " + file + " was wrong.");
    }

    Secret password()
    {
        Secret known = m_endpoint.password ? m_endpoint.password->copy() : m_keyring.recall(m_endpoint.title());
        m_password = known.isEmpty() ? ask("Password for " + m_endpoint.title(), {}) : std::move(known);
        return m_password.copy();
    }

    int settle(int result, const QString& what)
    {
        m_keyring.remember(m_endpoint.title(), result == SSH_AUTH_DENIED || m_endpoint.password ? Secret() : m_password.copy());
        if (result == SSH_AUTH_DENIED) {
            throw refused("It did not accept the " + what + '.');
        }
        return result;
    }

    int withPassword()
    {
        const Secret secret = password();
        return settle(call([&] { return ssh_userauth_password(m_session, nullptr, secret.reveal().data()); }), "password");
    }

    int withPrompts()
    {
        static const QRegularExpression asksForPassword(R"(\A(\S+ )?password( for \S+)?:?\z)", QRegularExpression::CaseInsensitiveOption);
        static const QRegularExpression asksForCode("one.?time|otp|token|new|retype", QRegularExpression::CaseInsensitiveOption);
        const auto step = [&] { return call([&] { return ssh_userauth_kbdint(m_session, nullptr, nullptr); }); };
        bool answered = false;
        int result = step();
        for (; result == SSH_AUTH_INFO; result = step()) {
            const QString instruction = QString::fromUtf8(ssh_userauth_kbdint_getinstruction(m_session)).trimmed();
            for (int index = 0; index < ssh_userauth_kbdint_getnprompts(m_session); ++index) {
                const QString prompt =
                    QString::fromUtf8(ssh_userauth_kbdint_getprompt(m_session, static_cast<unsigned>(index), nullptr)).trimmed();
                const bool isPassword = prompt.contains(asksForPassword) && !prompt.contains(asksForCode) && m_password.isEmpty();
                const Secret answer = isPassword ? password() : ask(prompt, (m_endpoint.title() + " asks.\n" + instruction).trimmed());
                ssh_userauth_kbdint_setanswer(m_session, static_cast<unsigned>(index), answer.reveal().data());
                answered = true;
            }
        }
        return answered ? settle(result, "password or code") : result;
    }

    const Link& m_link;
    ssh_session m_session;
    const Endpoint& m_endpoint;
    Keyring& m_keyring;
    Progress& m_progress;
    Secret m_password;
};

} // namespace

void authenticate(const Link& link, Keyring& keyring, Progress& progress)
{
    Authentication(link, keyring, progress).complete();
}

} // namespace hpcdeck
