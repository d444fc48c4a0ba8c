#include "app/commands/command.h"

#include "services/workflows/checkup.h"

namespace hpcdeck {

void addHealth(const Subcommand& root)
{
    const Subcommand command =
        root.add("health", "Say what is wrong with a cluster, and what to do; exit 3 if anything is", "health lab --check-nodes");
    const QString& name = command.cluster(false);
    const bool& all = command.flag("--all", "Every cluster");
    const bool& fromInside =
        command.flag("--check-nodes", "With the admin key, also check slurmd, munge, clocks, /home, disks and cloud-init");
    command.reports().runs([&](Context& context) {
        if (all != name.isEmpty()) {
            throw Error::input("Name one cluster, or give --all.", {}, "`hpcdeck list` shows them.");
        }
        Services& with = context.services();
        QList<Finding> findings;
        for (const Cluster& cluster : all ? with.store.clusters() : QList{with.store.cluster(name)}) {
            findings << checkUp(cluster, fromInside && !(all && cluster.adminRef.isEmpty()), with, context.console);
        }
        return context.print(findings, "Nothing is wrong.");
    });
}

} // namespace hpcdeck
