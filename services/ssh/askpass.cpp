#include "services/ssh/askpass.h"

#include "services/core/paths.h"
#include "services/ssh/authentication.h"
#include "services/ssh/host_keys.h"

#include <QRegularExpression>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpcdeck::ssh {
namespace {

// ssh says "none" of a notice that takes no answer, such as to touch a key.
constexpr QByteArrayView helperScript = R"sh(#!/bin/sh
printf '%s\n%s\0' "${SSH_ASKPASS_PROMPT:-}" "$1" >"$HPCDECK_ASKPASS/prompts"
[ "${SSH_ASKPASS_PROMPT:-}" != none ] || exit 0
IFS= read -r answer <"$HPCDECK_ASKPASS/answers" && printf '%s\n' "$answer"
)sh";

// Not in the temporary folder, from which login hosts often run nothing.
QString helperProgram()
{
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    QString path = paths::state() + "/askpass";
    if (!QFileInfo(path).isExecutable() || readFile(path) != helperScript) {
        writeFile(path, helperScript);
        QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    }
    return path;
}

// Open at both ends, so that neither side waits for the other to come.
Descriptor makePipe(const QString& path)
{
    const QByteArray name = QFile::encodeName(path);
    Descriptor pipe(
        mkfifo(name.constData(), S_IRUSR | S_IWUSR) == 0 ? open(name.constData(), O_RDWR | O_CLOEXEC) : -1);
    if (!pipe) {
        throw Error("Cannot make the pipe " + path + '.', qt_error_string(),
                    "Check the free space, and TMPDIR.");
    }
    return pipe;
}

} // namespace

Askpass::Askpass(QString folder, const Endpoint& endpoint, Keyring& keyring, Progress& progress)
    : m_folder(std::move(folder)), m_endpoint(endpoint), m_keyring(keyring), m_progress(progress),
      m_prompts(makePipe(m_folder + "/prompts")), m_answers(makePipe(m_folder + "/answers"))
{
}

void Askpass::exportTo(QProcessEnvironment& environment) const
{
    environment.insert("SSH_ASKPASS", helperProgram());
    environment.insert("SSH_ASKPASS_REQUIRE", "force");
    environment.insert("HPCDECK_ASKPASS", m_folder);
}

void Askpass::serve(std::chrono::milliseconds wait)
{
    std::array<char, 4096> buffer{};
    if (pollfd prompts{m_prompts.get(), POLLIN, 0}; poll(&prompts, 1, static_cast<int>(wait.count())) > 0) {
        m_unread.append(buffer.data(),
                        std::max<ssize_t>(0, read(m_prompts.get(), buffer.data(), buffer.size())));
    }
    for (qsizetype end = 0; (end = m_unread.indexOf('\0')) >= 0; m_unread.remove(0, end + 1)) {
        const QString message = QString::fromUtf8(m_unread.first(end));
        const QString kind = message.section('\n', 0, 0);
        const QString prompt = message.section('\n', 1).trimmed();
        if (kind == "none") {
            m_progress.step(prompt);
            continue;
        }
        const Secret answer = answerTo(kind, prompt);
        const QByteArrayView bytes = answer.reveal();
        std::ignore = write(m_answers.get(), bytes.data(), static_cast<size_t>(bytes.size()));
        std::ignore = write(m_answers.get(), "\n", 1);
    }
}

// What a server asks starts with "(USER@HOST) ", so it cannot pass for a question of ssh's own.
Secret Askpass::answerTo(const QString& kind, const QString& prompt)
{
    static const QRegularExpression hostKey(
        R"(\AThe authenticity of host '([^ ']+)[\s\S]*?(\S+) key fingerprint is:? (SHA256:[\w+/]+))");
    static const QRegularExpression lockedKey(R"(\AEnter passphrase for (?:key )?'?(.*?)'?:\z)");
    static const QRegularExpression ofServer(R"(\A(?|\((\S+)\) ([\s\S]*)|(\S+)'s (password:))\z)");
    if (const QRegularExpressionMatch match = hostKey.match(prompt); match.hasMatch()) {
        trustHostKey(match.captured(1), match.captured(2), match.captured(3));
        return Secret(QString("yes"));
    }
    if (const QRegularExpressionMatch match = lockedKey.match(prompt); match.hasMatch()) {
        return passphrase(match.captured(1));
    }
    if (const QRegularExpressionMatch match = ofServer.match(prompt); match.hasMatch()) {
        return asksForPassword(match.captured(2))
                   ? password(match.captured(1))
                   : askForLogin(m_endpoint, match.captured(2), match.captured(1) + " asks.", m_progress);
    }
    if (kind == "confirm" || prompt.endsWith("(yes/no)?")) {
        m_progress.require(
            {.kind = Question::Kind::HostKey, .title = "Go on with this login?", .detail = prompt});
        return Secret(QString("yes"));
    }
    return askForLogin(m_endpoint, prompt, "To log in as " + m_endpoint.title() + '.', m_progress);
}

void Askpass::trustHostKey(const QString& host, const QString& type, const QString& fingerprint)
{
    const bool isDestination = host == m_endpoint.knownAs();
    if (!isDestination || m_endpoint.pinnedKey.isEmpty()) {
        askToTrust(host, type, fingerprint, m_progress);
    } else if (fingerprint != fingerprintOf(m_endpoint.pinnedKey)) {
        throw Error("The host key of " + host + " is not the one that was named.",
                    "It is " + fingerprint + ", of type " + type + '.',
                    "Check that this is the right host and port, and give the fingerprint of that type.",
                    Error::Kind::Refused);
    }
    m_hasTrustedHostKey = m_hasTrustedHostKey || isDestination;
}

Secret Askpass::passphrase(const QString& file)
{
    const bool wasWrong = m_passphrasesGiven.contains(file);
    m_passphrasesGiven << file;
    if (wasWrong || m_keyring.recall(file).isEmpty()) {
        const QString why = wasWrong ? "That one was wrong." : "To log in as " + m_endpoint.title() + '.';
        m_keyring.remember(file, askForLogin(m_endpoint, "Passphrase for " + file, why, m_progress));
    }
    return m_keyring.recall(file);
}

Secret Askpass::password(const QString& login)
{
    if (m_passwordsGiven.contains(login)) {
        forgetPasswords();
        throw refusedLogin(m_endpoint, "It did not accept the password or code.");
    }
    m_passwordsGiven << login;
    if (m_keyring.recall(login).isEmpty()) {
        m_keyring.remember(login, askForLogin(m_endpoint, "Password for " + login, {}, m_progress));
    }
    return m_keyring.recall(login);
}

void Askpass::forgetPasswords()
{
    for (const QString& login : std::as_const(m_passwordsGiven)) {
        m_keyring.remember(login, {});
    }
}

} // namespace hpcdeck::ssh
