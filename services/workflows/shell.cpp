#include "services/workflows/shell.h"

#include "services/cluster/kind.h"
#include "services/cluster/through_head.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/exit_code.h"

#include <QRegularExpression>

namespace hpcdeck::workflows {
namespace {

void requireOneNode(const QString& node)
{
    if (slurm::expandHostList(node) != QStringList{node} || node.startsWith('-')) {
        throw Error::input('"' + node + "\" is not one node.", {}, "Give a single node's name.");
    }
}

// Sites let a login host into their nodes in ways of their own, so the host's ssh is used.
QString commandThroughHead(const ShellRequest& request)
{
    const QString script =
        QString(cluster::routeFunction) +
        R"sh(address=$(timeout 5 sinfo -a -h -N -o %o -n "$2" 2>/dev/null | head -n 1); )sh"
        R"sh(exec ssh $(route_to "$2" "$address") "$@")sh";
    QStringList words{"sh", "-c", script, "sh", request.withTerminal ? "-t" : "-T", request.node};
    if (!request.command.isEmpty()) {
        words << request.command;
    }
    return shellCommand(words);
}

} // namespace

QString journalNameOf(const QString& command)
{
    static const QRegularExpression program(R"(\A(?:[\w./-]*/)?([a-z][a-z0-9_.-]{0,23})(\s.*)?\z)",
                                            QRegularExpression::DotMatchesEverythingOption);
    if (command.isEmpty()) {
        return "a shell";
    }
    const QRegularExpressionMatch match = program.match(command.trimmed());
    if (!match.hasMatch()) {
        return "a command";
    }
    return match.captured(2).isEmpty() ? match.captured(1) : match.captured(1) + " ...";
}

int openShell(const ShellRequest& request, Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(request.cluster);
    const bool onNode = !request.node.isEmpty() && request.node != cluster.deployment.spec.head.name;
    if (onNode) {
        requireOneNode(request.node);
    }
    const bool byAdminKey = onNode && cluster::can(cluster, cluster::Ability::LogInAsAdmin);
    ssh::Route route = cluster::routeTo(cluster, byAdminKey ? cluster::Role::Admin : request.role, services);
    const QString login = route.last().user + '@' + (onNode ? request.node : route.last().host);
    QString command = request.command;
    if (byAdminKey) {
        route << cluster::nodeBehind(route.last(), cluster, request.node);
    } else if (onNode) {
        command = commandThroughHead(request);
    }

    const store::JournalEntry entry{
        .cluster = cluster.name, .operation = "ssh", .detail = login + ": " + journalNameOf(request.command)};
    ExitCode exitCode;
    return exitCode.after([&] {
        services.journal.act(entry, [&] {
            ssh::Keyring keyring(cluster.access.hostKeys);
            ssh::Connection connection(route, keyring, progress);
            cluster::keepHostKeys(cluster, keyring, services);
            exitCode.set(connection.transport().interact(command, request.withTerminal));
        });
    });
}

} // namespace hpcdeck::workflows
