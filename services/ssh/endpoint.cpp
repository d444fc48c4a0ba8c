#include "services/ssh/endpoint.h"

#include "services/core/error.h"
#include "services/core/paths.h"
#include "services/ssh/ssh_options.h"

#include <QDir>
#include <QHostInfo>
#include <QRegularExpression>

#include <unistd.h>

namespace hpcdeck::ssh {
namespace {

constexpr int mostJumps = 8;

// Fills in the ~, %x and ${NAME} that `ssh -G` leaves as they are.
QString expandTokens(QString text, const Endpoint& endpoint, const QString& alias)
{
    const paths::User self = paths::user();
    const QString& home = self.home;
    const QHash<QString, QString> tokens{
        {"%", "%"},
        {"d", home},
        {"h", endpoint.host},
        {"i", QString::number(getuid())},
        {"k", endpoint.hostKeyAlias.isEmpty() ? alias : endpoint.hostKeyAlias},
        {"L", QHostInfo::localHostName().section('.', 0, 0)},
        {"l", QHostInfo::localHostName()},
        {"n", alias},
        {"p", QString::number(endpoint.port)},
        {"r", endpoint.user},
        {"u", self.name}};
    if (text.startsWith("~/")) {
        text.replace(0, 1, "%d");
    }
    static const QRegularExpression token(R"(%(.)|\$\{(\w+)\})");
    QString expanded;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : token.globalMatch(text)) {
        expanded += text.mid(done, match.capturedStart() - done);
        if (match.hasCaptured(1)) {
            expanded += tokens.value(match.captured(1), match.captured());
        } else {
            expanded += qEnvironmentVariable(qPrintable(match.captured(2)), match.captured());
        }
        done = match.capturedEnd();
    }
    return expanded + text.mid(done);
}

Endpoint endpointFrom(const SshOptions& options, const QString& alias)
{
    const auto one = [&](const char* name) { return options.value(name).value(0); };
    Endpoint endpoint{.host = one("hostname"), .port = one("port").toInt(), .user = one("user")};
    endpoint.hostKeyAlias = one("hostkeyalias");
    const auto expand = [&](QStringList texts) {
        std::transform(texts.begin(), texts.end(), texts.begin(),
                       [&](const QString& text) { return expandTokens(text, endpoint, alias); });
        return texts;
    };
    endpoint.identityFiles = expand(options.value("identityfile"));
    endpoint.certificateFiles = expand(options.value("certificatefile"));
    // The list is not quoted, so only a blank before another absolute path parts two files.
    static const QRegularExpression nextFile(" (?=[/~])");
    QStringList knownHosts =
        one("userknownhostsfile").split(nextFile) + one("globalknownhostsfile").split(nextFile);
    knownHosts.removeAll("none");
    endpoint.knownHostsFiles = expand(knownHosts);
    endpoint.proxyCommand = one("proxycommand") == "none" ? QString() : expand({one("proxycommand")}).first();
    endpoint.identitiesOnly = one("identitiesonly") == "yes";
    endpoint.allowsGssapi = one("gssapiauthentication") == "yes";
    endpoint.keepAliveSeconds = one("serveraliveinterval").toInt();
    if (const int seconds = one("connecttimeout").toInt(); seconds > 0) {
        endpoint.connectSeconds = seconds;
    }

    const QString agent = one("identityagent");
    if (agent.isEmpty() || agent == "SSH_AUTH_SOCK") {
        endpoint.agent = qEnvironmentVariable("SSH_AUTH_SOCK");
    } else if (agent.startsWith('$') && !agent.contains('{')) {
        endpoint.agent = qEnvironmentVariable(qPrintable(agent.mid(1)));
    } else if (agent != "none") {
        endpoint.agent = expand({agent}).first();
    }

    if (!one("preferredauthentications").isEmpty()) {
        endpoint.methods = one("preferredauthentications").split(',');
    }
    for (const auto& [option, method] : {std::pair{"pubkeyauthentication", "publickey"},
                                         {"kbdinteractiveauthentication", "keyboard-interactive"},
                                         {"passwordauthentication", "password"}}) {
        if (one(option) == "no" || one(option) == "false") {
            endpoint.methods.removeAll(method);
        }
    }
    return endpoint;
}

// `jumps` are those that an outer ProxyJump lists before this host; they replace its own.
Route resolveWithin(const Destination& destination, QStringList jumps, int depth, OpenSshCall& call)
{
    if (depth > mostJumps) {
        throw Error::input("The jump hosts for " + destination.host + " never end.",
                           QString("The limit is %1.").arg(mostJumps),
                           "Keep a jump host out of the ProxyJump rule that names it.");
    }
    const SshOptions options = askOpenSsh(destination);
    Endpoint endpoint = endpointFrom(options, destination.host);
    if (call.neededFor.isEmpty()) {
        call.neededFor = beyondLibrary(options, endpoint);
    }
    if (const QString master = options.value("controlpath").value(0); isLiveMaster(master)) {
        call.liveMaster = depth == 0 ? master : call.liveMaster;
        call.neededFor = "the ControlMaster at " + master;
    }
    if (const QString own = options.value("proxyjump").value(0); jumps.isEmpty() && own != "none") {
        jumps = expandTokens(own, endpoint, destination.host).split(',', Qt::SkipEmptyParts);
    }
    if (jumps.isEmpty()) {
        return {endpoint};
    }
    Destination jump = Destination::parse(jumps.takeLast());
    jump.configFile = destination.configFile;
    endpoint.proxyCommand.clear();
    return resolveWithin(jump, jumps, depth + 1, call) << endpoint;
}

} // namespace

QString Endpoint::knownAs() const
{
    if (!hostKeyAlias.isEmpty()) {
        return hostKeyAlias;
    }
    return port == 22 ? host : QString("[%1]:%2").arg(host).arg(port);
}

Destination Destination::parse(const QString& text)
{
    // What may reach a ProxyCommand's shell is kept to harmless characters.
    static const QRegularExpression form(
        R"(\A(?:ssh://)?(?:(\w[\w.@+-]*)@)?)"    // The user.
        R"((?|\[([\w:.%-]+)\](?::(\d{1,5}))?)"   // An address in brackets, and a port;
        R"(|(\w[\w.+-]*)(?::(\d{1,5}))?)"        // or a name, and a port;
        R"(|([0-9a-fA-F]*:[0-9a-fA-F:.]+))\z)"); // or a bare IPv6 address.
    const QRegularExpressionMatch match = form.match(text.trimmed());
    if (!match.hasMatch() || match.captured(3).toInt() > 65535) {
        throw Error::input(text.trimmed().isEmpty() ? "A host is needed." : '"' + text + "\" is not a host.",
                           {}, "Write it as for ssh: login.example.org, or me@login.example.org.", "host");
    }
    return {match.captured(2), match.captured(1), match.captured(3).toInt()};
}

Route resolveRoute(const Destination& destination)
{
    OpenSshCall call{destination.host, optionsFor(destination)};
    Route route = resolveWithin(destination, {}, 0, call);
    route.last().openSsh = call;
    return route;
}

} // namespace hpcdeck::ssh
