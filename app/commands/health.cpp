#include "app/commands/command.h"

#include "services/cluster/kind.h"
#include "services/monitor/checkup.h"

namespace hpcdeck::commands {

void addHealth(const Subcommand& root)
{
    const Subcommand command =
        root.add("health", "Say what is wrong with a cluster, and what to do; exit 3 if anything is",
                 "health lab --check-nodes");
    const QString& name = command.cluster(false);
    const bool& all = command.flag("--all", "Every cluster");
    const bool& fromInside = command.flag(
        "--check-nodes",
        "With the admin key, also check slurmd, munge, clocks, /home, disks, GPUs and cloud-init");
    command.reports().runs([&](Context& context) {
        Services& services = context.services();
        QList<Finding> findings;
        QString allClear = "Nothing is wrong.";
        for (const Cluster& cluster : context.clustersNamed(name, all)) {
            if (cluster.deployment.stopped) {
                allClear += ' ' + cluster.name + " is stopped.";
            }
            findings << monitor::checkUp(
                cluster, fromInside && (!all || cluster::can(cluster, cluster::Ability::LogInAsAdmin)),
                services, context.console);
        }
        return context.print(findings, allClear);
    });
}

} // namespace hpcdeck::commands
