#include "services/ssh/master.h"

#include "services/ssh/askpass.h"
#include "services/ssh/authentication.h"
#include "services/ssh/ssh_options.h"

#include <QRegularExpression>

namespace hpcdeck::ssh {
namespace {

// A server may wait for a tap on a phone before it answers.
constexpr std::chrono::seconds loginTimeout(120);

// Runs its arguments, and ends them with all that they started once its input is closed.
constexpr auto tiedToInput = R"sh(exec 3<&0; { read -r _ <&3; kill 0; } & exec "$@" </dev/null 3<&-)sh";

QString quotedPaths(QStringList paths)
{
    return '"' + paths.replaceInStrings("%", "%%").join("\" \"") + '"';
}

} // namespace

Master::Master(Endpoint endpoint, Keyring& keyring, Progress& progress) : m_endpoint(std::move(endpoint))
{
    if (!m_folder.isValid()) {
        throw Error("Cannot make a temporary folder.", m_folder.errorString(),
                    "Check the free space, and TMPDIR.");
    }
    Command command{"/bin/sh",
                    {"-c", tiedToInput, "sh", "ssh", "-N", "-C", "-x", "-S", controlPathOf(socket())}};
    const QStringList settings{
        "ControlMaster=yes",       "ControlPersist=no",
        "ClearAllForwardings=yes", "RemoteCommand=none",
        "PermitLocalCommand=no",   "BatchMode=no",
        "LogLevel=INFO",           "ConnectTimeout=" + QString::number(m_endpoint.connectSeconds)};
    for (const QString& setting : settings + hostKeyOptions(keyring)) {
        command.arguments << "-o" << setting;
    }
    command.arguments << m_endpoint.openSsh.options << "--" << m_endpoint.openSsh.host;
    Askpass askpass(m_folder.path(), m_endpoint, keyring, progress);
    askpass.exportTo(command.environment);

    auto [ours, theirs] = socketPair();
    m_lifeline = std::move(ours);
    const Descriptor log = createLogFile(m_folder.filePath("log"));
    m_process = std::make_unique<Detached>(command, QMap<int, int>{{0, theirs.get()}, {2, log.get()}});
    awaitLogin(askpass, progress);
    if (askpass.hasTrustedHostKey()) {
        const QString added = readText(knownHostsFile()).trimmed().section('\n', -1);
        keyring.trust(m_endpoint.knownAs(), added.section(' ', 1, 2));
    }
}

// ssh removes its socket as it ends, which would make the folder's removal fail halfway.
Master::~Master()
{
    QFile::remove(socket());
}

// ssh adds a new key to the first of its files, which is ours. A pinned key is the only one that it is shown.
QStringList Master::hostKeyOptions(const Keyring& keyring) const
{
    const QString& pin = m_endpoint.pinnedKey;
    const QString key = pin.isEmpty() ? keyring.hostKeys().value(m_endpoint.knownAs()).toString() : pin;
    const bool isWhole = key.contains(' ');
    writeFile(knownHostsFile(), isWhole ? (m_endpoint.knownAs() + ' ' + key + '\n').toUtf8() : QByteArray());

    QStringList options{"HashKnownHosts=no", "UpdateHostKeys=no", "CheckHostIP=no"};
    QStringList files{knownHostsFile()};
    if (pin.isEmpty()) {
        files << m_endpoint.knownHostsFiles;
    } else {
        options << "GlobalKnownHostsFile=/dev/null"
                << "KnownHostsCommand=none"
                << "VerifyHostKeyDNS=no"
                << "NoHostAuthenticationForLocalhost=no"
                << (isWhole ? "StrictHostKeyChecking=yes" : "StrictHostKeyChecking=ask");
    }
    return options << "UserKnownHostsFile=" + quotedPaths(files);
}

// It makes its socket once it is logged in.
void Master::awaitLogin(Askpass& askpass, const Progress& progress)
{
    constexpr std::chrono::milliseconds step(10);
    // Time spent on a question is not counted.
    for (auto left = loginTimeout / step; !QFile::exists(socket()); --left) {
        progress.throwIfCancelled();
        if (hasEnded()) {
            const Error error = failure();
            if (error.kind() == Error::Kind::Denied) {
                askpass.forgetPasswords();
            }
            error.raise();
        }
        if (left == 0) {
            throw Error("The login as " + m_endpoint.title() + " did not finish.", complaint(),
                        "See whether `ssh` itself can log in.");
        }
        askpass.serve(step);
    }
}

QString Master::complaint() const
{
    return Output{.exitCode = 255, .err = readFile(m_folder.filePath("log"))}.complaint().remove('\r');
}

// ssh has one exit code for every failure, so this is the one place that reads its words.
Error Master::failure() const
{
    static const QRegularExpression denied("Permission denied \\(|Too many authentication failures");
    static const QRegularExpression badHostKey(
        "Host key verification failed|revoked by file|no matching host key");
    const QString said = complaint();
    if (said.contains(denied)) {
        return refusedLogin(m_endpoint, said);
    }
    if (said.contains(badHostKey)) {
        return {"ssh refuses the server at " + m_endpoint.title() + '.', said,
                "Ask its administrators. If they confirm a new key that hpcdeck does not know, detach the "
                "cluster and attach it again.",
                Error::Kind::Refused};
    }
    if (said.contains("Unable to negotiate")) {
        return {"ssh and the server at " + m_endpoint.title() + " have no algorithm in common.", said,
                "Allow one that the server offers in your SSH configuration.", Error::Kind::Refused};
    }
    return {"ssh cannot reach " + m_endpoint.title() + '.', said,
            "Check the host, the port and the network."};
}

} // namespace hpcdeck::ssh
