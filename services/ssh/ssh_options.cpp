#include "services/ssh/ssh_options.h"

#include "services/core/process.h"

#include <QFile>

namespace hpcdeck::ssh {
namespace {

// Those that are followed with libssh, or have no bearing on a login or a command. Any other option that is
// not at OpenSSH's default needs OpenSSH, and so does one that a later release adds.
bool isWithinLibrary(const QString& option)
{
    static const QStringList followed =
        QString(
            "host hostname port user hostkeyalias identityfile certificatefile identitiesonly identityagent "
            "userknownhostsfile globalknownhostsfile proxycommand proxyjump connecttimeout "
            "serveraliveinterval preferredauthentications pubkeyauthentication passwordauthentication "
            "kbdinteractiveauthentication gssapiauthentication")
            .split(' ');
    static const QStringList harmless =
        QString(
            "addkeystoagent batchmode compression controlmaster controlpath controlpersist dynamicforward "
            "escapechar forwardx11 forwardx11trusted gssapidelegatecredentials hashknownhosts ipqos "
            "localforward loglevel remotecommand remoteforward requesttty sendenv serveralivecountmax "
            "tcpkeepalive updatehostkeys visualhostkey")
            .split(' ');
    return followed.contains(option) || harmless.contains(option);
}

QByteArray startOf(const QString& path)
{
    constexpr qint64 mostRead = 16 << 20;
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.read(mostRead) : QByteArray();
}

// A key on a token, or a certificate whose key is somewhere else.
bool isSpecialIdentity(const QString& file)
{
    const QByteArray text = startOf(file);
    const QByteArray type = text.left(text.indexOf(' '));
    const QByteArray privateKey = QByteArray::fromBase64(text.mid(text.indexOf('\n')));
    return type.startsWith("sk-") || type.endsWith("-cert-v01@openssh.com") ||
           privateKey.contains("sk-ssh-ed25519@openssh.com") || privateKey.contains("sk-ecdsa-sha2");
}

bool namesAuthorityFor(const Endpoint& endpoint, const QString& file)
{
    if (!startOf(file).contains("@cert-authority")) {
        return false;
    }
    const auto hasOneFor = [&](const QString& name) {
        return run({"ssh-keygen", {"-F", name, "-f", file}}).out.contains("@cert-authority");
    };
    return hasOneFor(endpoint.knownAs()) || hasOneFor(endpoint.host);
}

} // namespace

QStringList optionsFor(const Destination& destination)
{
    QStringList options;
    for (const auto& [flag, value] :
         {std::pair{"-F", destination.configFile},
          {"-l", destination.user},
          {"-i", destination.identityFile},
          {"-p", destination.port > 0 ? QString::number(destination.port) : QString()}}) {
        if (!value.isEmpty()) {
            options << flag << value;
        }
    }
    return options;
}

SshOptions askOpenSsh(const Destination& destination)
{
    if (findProgram("ssh").isEmpty()) {
        throw Error("OpenSSH's client is not installed.", "hpcdeck runs ssh to read your ssh_config.",
                    "Install the package openssh-client, or openssh-clients on Red Hat's family.");
    }
    const QStringList arguments = optionsFor(destination) + QStringList{"-G", "-T", "--", destination.host};
    const Output output = run({"ssh", arguments}, {}, std::chrono::seconds(30));
    if (output.err.contains("option -- G")) {
        throw Error("This machine's ssh is too old.",
                    "hpcdeck asks it to read your ssh_config, which it can do from OpenSSH 6.8 on.",
                    "Put a newer ssh on PATH, or use `attach --local` on a login host.");
    }
    if (!output.ok()) {
        throw Error::input("OpenSSH cannot resolve " + destination.host + '.', output.complaint(),
                           "Correct the host, or the ssh_config file.", "host");
    }
    SshOptions options;
    for (const QString& line : QString::fromUtf8(output.out).split('\n')) {
        options[line.section(' ', 0, 0)] << line.section(' ', 1);
    }
    return options;
}

QString beyondLibrary(const SshOptions& options, const Endpoint& endpoint)
{
    static const SshOptions defaults = askOpenSsh({.host = "any", .configFile = "none"});
    for (auto it = options.begin(); it != options.end(); ++it) {
        if (!isWithinLibrary(it.key()) && it.value() != defaults.value(it.key())) {
            return "the option " + it.key();
        }
    }
    for (const QString& file : endpoint.identityFiles) {
        if (isSpecialIdentity(file)) {
            return "the key " + file;
        }
    }
    for (const QString& file : endpoint.knownHostsFiles) {
        if (namesAuthorityFor(endpoint, file)) {
            return "the certificate authority in " + file;
        }
    }
    return {};
}

QString controlPathOf(QString socket)
{
    return socket.replace('%', "%%");
}

bool isLiveMaster(const QString& socket)
{
    return QFile::exists(socket) &&
           run({"ssh", {"-F", "none", "-S", controlPathOf(socket), "-O", "check", "any"}}, {},
               std::chrono::seconds(10))
               .ok();
}

} // namespace hpcdeck::ssh
