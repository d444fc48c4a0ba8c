#include "app/commands/command.h"

#include "models/tables/filter.h"
#include "models/tables/slurm_tables.h"
#include "services/workflows/login.h"

namespace hpcdeck {
namespace {

struct SlurmTable {
    QString name;
    QString example;
    Sections sections;
    SharedTable (*make)(const SharedSnapshot&);
};

void addSlurmTable(const Subcommand& root, const SlurmTable& table)
{
    const Subcommand command = root.add(table.name, "List a cluster's " + table.name, table.name + " lab " + table.example);
    const QString& name = command.cluster();
    const QStringList& terms = command.texts("[FILTER]", "Words, state:drain, partition:gpu, user:x, a host list; !term for the opposite");
    const QStringList& more = command.texts("--filter", "The same, as an option");
    command.reports().runs([&, table](Context& context) {
        const QString filter = (terms + more).join(' ');
        const Sections sections = Filter(filter).asksAbout("user") ? table.sections | Section::Jobs : table.sections;
        Services& with = context.services();
        const SharedSnapshot snapshot = connectTo(with.store.cluster(name), with, context.console).snapshot(context.console, sections);
        if (snapshot->denied.contains(table.name)) {
            throw Error("This account may not see the " + table.name + '.', snapshot->denied[table.name],
                        "Attach the cluster as an operator.");
        }
        context.print(table.make(snapshot), filter);
        return Done;
    });
}

} // namespace

void addSlurmTables(const Subcommand& root)
{
    addSlurmTable(root, {"nodes", "state:drain partition:gpu", Section::Nodes, nodesTable});
    addSlurmTable(root, {"partitions", "--json", Section::Nodes | Section::Partitions | Section::Jobs, partitionsTable});
    addSlurmTable(root, {"jobs", "user:ada state:pending", Section::Nodes | Section::Partitions | Section::Jobs, jobsTable});
    addSlurmTable(root, {"reservations", "--csv", Section::Reservations, reservationsTable});
}

} // namespace hpcdeck
