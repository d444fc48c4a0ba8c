#include "services/ssh/authentication.h"

#include "services/core/log.h"
#include "services/ssh/agent.h"

#include <QFile>

namespace hpcdeck::ssh {
namespace {

// A server may wait for a tap on a phone before it answers.
constexpr int answerSeconds = 90;
constexpr int mostPassphraseTries = 3;

class Authentication {
public:
    Authentication(const Link& link, Keyring& keyring, Progress& progress)
        : m_link(link), m_session(link.session()), m_endpoint(link.endpoint()), m_keyring(keyring),
          m_progress(progress)
    {
    }

    void complete()
    {
        int result = call([&] { return ssh_userauth_none(m_session, nullptr); });
        QStringList untried = m_endpoint.methods;
        if (m_endpoint.privateKey) {
            untried = {"publickey"};
        } else if (m_endpoint.password) {
            untried = {"password", "keyboard-interactive"};
        }
        while (result != SSH_AUTH_SUCCESS) {
            const QStringList offered = offeredMethods();
            if (m_endpoint.allowsGssapi && offered.contains("gssapi-with-mic")) {
                throw refused("It accepts GSSAPI.").about(Error::Topic::NeedsOpenSsh);
            }
            if (result == SSH_AUTH_PARTIAL && offered == QStringList("publickey") &&
                !untried.contains("publickey")) {
                throw refused("It wants a second key.").about(Error::Topic::NeedsOpenSsh);
            }
            const auto next = std::find_if(untried.cbegin(), untried.cend(),
                                           [&](const QString& method) { return offered.contains(method); });
            if (next == untried.cend()) {
                throw refused("It accepts: " + offered.join(", ") +
                              ". No key that was offered is authorised.");
            }
            const QString method = untried.takeAt(next - untried.cbegin());
            qCDebug(logs::ssh) << "logging in as" << m_endpoint.title() << "by" << method;
            result = withMethod(method);
        }
        qCDebug(logs::ssh) << "logged in as" << m_endpoint.title();
    }

private:
    int withMethod(const QString& method)
    {
        if (method == "publickey") {
            return withKeys();
        }
        return method == "password" ? withPassword() : withPrompts();
    }

    int call(const std::function<int()>& step) const
    {
        const int result = m_link.awaitLogin(m_progress, answerSeconds, step);
        requireGoingOn(result);
        return result;
    }

    void requireGoingOn(int result) const
    {
        // libssh passes on only the text of a server's goodbye.
        if (result != SSH_AUTH_SUCCESS && QByteArray(ssh_get_error(m_session)).contains("Too many")) {
            throw refused("Too many keys were offered. Set IdentitiesOnly for this host.");
        }
        if (result == SSH_AUTH_ERROR || result == SSH_AUTH_AGAIN) {
            throw m_link.lost();
        }
    }

    QStringList offeredMethods() const
    {
        const auto bits = static_cast<unsigned>(ssh_userauth_list(m_session, nullptr));
        QStringList methods;
        for (const auto& [bit, name] : {std::pair{SSH_AUTH_METHOD_PUBLICKEY, "publickey"},
                                        {SSH_AUTH_METHOD_INTERACTIVE, "keyboard-interactive"},
                                        {SSH_AUTH_METHOD_PASSWORD, "password"},
                                        {SSH_AUTH_METHOD_GSSAPI_MIC, "gssapi-with-mic"}}) {
            if ((bits & bit) != 0) {
                methods << name;
            }
        }
        return methods;
    }

    Error refused(const QString& why) const { return refusedLogin(m_endpoint, why); }

    Secret ask(const QString& title, const QString& detail)
    {
        return askForLogin(m_endpoint, title, detail, m_progress);
    }

    int withKeys()
    {
        if (m_endpoint.privateKey) {
            ssh_key key = nullptr;
            if (ssh_pki_import_privkey_base64(m_endpoint.privateKey->reveal().data(), nullptr, nullptr,
                                              nullptr, &key) != SSH_OK) {
                throw refused("The private key in Vault cannot be read.");
            }
            const SshKey owner(key);
            return call([&] { return ssh_userauth_publickey(m_session, nullptr, key); });
        }
        int result = logInWithAgent(m_link, m_progress);
        // An agent that fails still leaves the key files to try.
        if (result == SSH_AUTH_ERROR && ssh_is_connected(m_session) != 0) {
            result = SSH_AUTH_DENIED;
        }
        requireGoingOn(result);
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
        qCDebug(logs::ssh) << "offering the key" << file;
        SshKey open = privateKeyIn(file, {});
        const QString publicFile = QFile::exists(file + ".pub") ? file + ".pub" : file;
        const SshKey known = open ? nullptr : importWith(ssh_pki_import_pubkey_file, publicFile);
        const auto isWelcome = [&](ssh_key key) {
            return call([&] { return ssh_userauth_try_publickey(m_session, nullptr, key); }) ==
                   SSH_AUTH_SUCCESS;
        };

        for (const QString& certificateFile : certificateFilesOf(m_endpoint)) {
            const SshKey certificate = importWith(ssh_pki_import_cert_file, certificateFile);
            const bool mayBelong = m_endpoint.certificateFiles.contains(certificateFile) ||
                                   certificateFile == file + "-cert.pub";
            const SshKey key =
                certificate && mayBelong && isWelcome(certificate.get()) ? unlock(file) : nullptr;
            if (key && ssh_pki_copy_cert_to_privkey(certificate.get(), key.get()) == SSH_OK) {
                if (const int result =
                        call([&] { return ssh_userauth_publickey(m_session, nullptr, key.get()); });
                    result != SSH_AUTH_DENIED) {
                    return result;
                }
            }
        }
        if (!open && (!known || isWelcome(known.get()))) {
            open = unlock(file);
        }
        return open ? call([&] { return ssh_userauth_publickey(m_session, nullptr, open.get()); })
                    : SSH_AUTH_DENIED;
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
        const char* phrase = passphrase.isEmpty() ? nullptr : passphrase.reveal().data();
        const int result =
            ssh_pki_import_privkey_file(QFile::encodeName(file).constData(), phrase, decline, nullptr, &key);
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
            const QString why =
                tries == 0 ? "To log in as " + m_endpoint.title() + '.' : "That one was wrong.";
            Secret passphrase = ask("Passphrase for " + file, why);
            if (SshKey key = privateKeyIn(file, passphrase)) {
                m_keyring.remember(file, std::move(passphrase));
                return key;
            }
        }
        throw refused("The passphrase for " + file + " was wrong.");
    }

    Secret password()
    {
        Secret known =
            m_endpoint.password ? m_endpoint.password->copy() : m_keyring.recall(m_endpoint.title());
        m_password = known.isEmpty() ? ask("Password for " + m_endpoint.title(), {}) : std::move(known);
        return m_password.copy();
    }

    int settle(int result, const QString& what)
    {
        m_keyring.remember(m_endpoint.title(),
                           result == SSH_AUTH_DENIED || m_endpoint.password ? Secret() : m_password.copy());
        if (result == SSH_AUTH_DENIED) {
            throw refused("It did not accept the " + what + '.');
        }
        return result;
    }

    int withPassword()
    {
        const Secret secret = password();
        return settle(call([&] { return ssh_userauth_password(m_session, nullptr, secret.reveal().data()); }),
                      "password");
    }

    int withPrompts()
    {
        const auto step = [&] {
            return call([&] { return ssh_userauth_kbdint(m_session, nullptr, nullptr); });
        };
        bool answered = false;
        int result = step();
        for (; result == SSH_AUTH_INFO; result = step()) {
            const QString instruction =
                QString::fromUtf8(ssh_userauth_kbdint_getinstruction(m_session)).trimmed();
            for (int index = 0; index < ssh_userauth_kbdint_getnprompts(m_session); ++index) {
                const QString prompt =
                    QString::fromUtf8(
                        ssh_userauth_kbdint_getprompt(m_session, static_cast<unsigned>(index), nullptr))
                        .trimmed();
                const bool isPassword = asksForPassword(prompt) && m_password.isEmpty();
                const QString detail = (m_endpoint.title() + " asks.\n" + instruction).trimmed();
                const Secret answer = isPassword ? password() : ask(prompt, detail);
                ssh_userauth_kbdint_setanswer(m_session, static_cast<unsigned>(index),
                                              answer.reveal().data());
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

Secret askForLogin(const Endpoint& endpoint, const QString& title, const QString& detail, Progress& progress)
{
    Answer answer = progress.ask({Question::Kind::Secret, title, detail});
    if (!answer.accepted) {
        progress.throwIfCancelled();
        throw Error("The login as " + endpoint.title() + " needs an answer, and got none.",
                    "It asks: " + title, "Connect again and answer it, or use a key in an agent.",
                    Error::Kind::Refused);
    }
    return std::move(answer.secret);
}

Error refusedLogin(const Endpoint& endpoint, const QString& why)
{
    QString advice = "Check the user, and that `ssh` itself can log in.";
    if (endpoint.privateKey || endpoint.password) {
        advice = "The credentials in Vault do not match the cluster. Renew them, or ask whoever deployed it.";
    }
    return {"The login as " + endpoint.title() + " was refused.", why, advice, Error::Kind::Denied};
}

void authenticate(const Link& link, Keyring& keyring, Progress& progress)
{
    Authentication(link, keyring, progress).complete();
}

} // namespace hpcdeck::ssh
