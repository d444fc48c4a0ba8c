#include "services/maintenance/restart.h"

#include "services/core/text.h"
#include "services/maintenance/run.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"

namespace hpcdeck::maintenance {
namespace {

// systemd is not on every node, and `service` is not on every system.
QString restartCommand(const QString& service)
{
    const QString daemon = service == "munge" ? "munged" : service;
    return QString("if [ -d /run/systemd/system ]; then sudo -n systemctl restart %1; else sudo -n setsid -w "
                   "service %1 restart; fi && "
                   "timeout 20 sh -c 'until pgrep -x %2 >/dev/null; do sleep 0.2; done'")
        .arg(service, daemon);
}

// A login host need not be the controller. `scontrol ping` names that, also while it is down.
QString hostOfController(NodeShells& shells)
{
    const QString script =
        "own=$(hostname -s); other=$(scontrol ping | sed -n 's/^Slurmctld(primary) at \\([^ ]*\\).*/\\1/p'); "
        "[ \"${other%%.*}\" = \"$own\" ] || echo \"$other\"";
    const slurm::QueryOf<QString> query(
        {.name = "controllers", .program = "sh", .options = {"-c", script}}, [](const slurm::Reply& reply) {
            return QString::fromUtf8(reply.text).split('\n', Qt::SkipEmptyParts);
        });
    return nodesIn(shells.slurm().read(query).value(0, "head")).first();
}

} // namespace

Question reviewOf(const RestartRequest& request)
{
    static const QHash<QString, QString> effects{
        {"slurmd", "Running jobs go on."},
        {"munge", "Running jobs go on. An srun that begins in that second may fail."},
        {"slurmctld",
         "Running jobs and the queue are kept. Slurm's commands wait meanwhile, and changes to partitions "
         "that are not in slurm.conf are forgotten."}};
    if (!effects.contains(request.service)) {
        throw Error::input("hpcdeck does not restart \"" + request.service.left(40) + "\".", {},
                           "Choose slurmd, munge or slurmctld.");
    }
    if (request.service == "slurmd" && request.nodes.isEmpty()) {
        throw Error::input("That names no node.", {}, "Give a host list, such as n[01-04].");
    }
    const QString own = request.service == "slurmctld" ? "the controller" : "the head";
    return {.title = "Restart " + request.service + " on " +
                     (request.nodes.isEmpty() ? own : slurm::briefHostList(request.nodes)) + " of " +
                     request.cluster + '?',
            .detail = effects[request.service],
            .command = restartCommand(request.service).section(" && ", 0, 0)};
}

void restart(const RestartRequest& request, Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(request.cluster);
    workflows::requireActions(cluster);
    progress.require(reviewOf(request));
    const QString detail = (request.service + ' ' + slurm::briefHostList(request.nodes, 200)).trimmed();
    services.journal.act({.cluster = cluster.name, .operation = "restart", .detail = detail}, [&] {
        progress.step("Restarting " + request.service);
        NodeShells shells(cluster, services, progress);
        QStringList nodes = request.nodes;
        if (nodes.isEmpty()) {
            nodes << (request.service == "slurmctld" && cluster.deployment.spec.head.name.isEmpty()
                          ? hostOfController(shells)
                          : "head");
        }
        QList<NodeAnswer> failed = shells.run(nodes, restartCommand(request.service), {});
        failed.removeIf(std::mem_fn(&NodeAnswer::ok));
        if (!failed.isEmpty()) {
            throw Error(request.service + " was not restarted on " + counted(failed.size(), "node") + " of " +
                            grouped(nodes.size()) + '.',
                        textOf(folded(failed)).left(1500),
                        "A restart needs a login on the node, and sudo without a password. The service's log "
                        "shows why it does not start.");
        }
    });
}

} // namespace hpcdeck::maintenance
