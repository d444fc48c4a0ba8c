#include "app/commands/command.h"
#include "models/tables/filter.h"
#include "models/tables/registry.h"
#include "services/cluster/login.h"

namespace hpcdeck::commands {
namespace {

slurm::Queries queriesFor(const tables::TableSpec& spec, const tables::Filter& filter)
{
    slurm::Queries queries = spec.queries;
    for (auto it = spec.facetQueries.begin(); it != spec.facetQueries.end(); ++it) {
        if (filter.asksAbout(it.key())) {
            queries << it.value();
        }
    }
    return queries;
}

int printTable(const tables::TableSpec& spec, const QString& name, const QString& filter, Context& context)
{
    const slurm::Queries queries = queriesFor(spec, tables::Filter(filter));
    Services& with = context.services();
    slurm::Slurm slurm = cluster::connectTo(with.store.cluster(name), with, context.console);
    const slurm::SharedSnapshot snapshot = slurm.snapshot(context.console, queries);
    if (const std::optional<Error> failure = snapshot->failureOf(*queries.first())) {
        failure->raise();
    }
    if (const QString caveat = spec.caveatIn(*snapshot); !caveat.isEmpty()) {
        context.console.warn(caveat);
    }
    context.print(spec.fromSnapshot(snapshot), filter);
    return Done;
}

void addSlurmTable(const Subcommand& root, const tables::TableSpec& spec)
{
    const QString description = "List " + spec.summary.first(1).toLower() + spec.summary.sliced(1);
    const Subcommand command = root.add(spec.name, description, spec.name + " lab " + spec.filterExample);
    const QString& name = command.cluster();
    const QStringList& terms = command.texts(
        "[FILTER]", "Words, state:drain, partition:gpu, user:x, a host list; !term for the opposite");
    const QStringList& more = command.texts("--filter", "The same, as an option");
    command.reports().runs(
        [&](Context& context) { return printTable(spec, name, (terms + more).join(' '), context); });
}

} // namespace

void addSlurmTables(const Subcommand& root)
{
    for (const tables::TableSpec& spec : tables::tableSpecs()) {
        if (spec.fromSnapshot) {
            addSlurmTable(root, spec);
        }
    }
}

} // namespace hpcdeck::commands
