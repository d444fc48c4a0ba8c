#include "app/commands/command.h"
#include "models/tables/combined_table.h"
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

// `label` starts its warning.
tables::SharedTable fetchTable(const tables::TableSpec& spec, const Cluster& cluster,
                               const slurm::Queries& queries, const QString& label, Context& context)
{
    slurm::Slurm slurm = cluster::connectTo(cluster, context.services(), context.console);
    const slurm::SharedSnapshot snapshot = slurm.snapshot(context.console, queries);
    if (const std::optional<Error> failure = snapshot->failureOf(*queries.first())) {
        failure->raise();
    }
    if (const QString caveat = spec.caveatIn(*snapshot); !caveat.isEmpty()) {
        context.console.warn(label + caveat);
    }
    return spec.fromSnapshot(snapshot);
}

// A cluster that does not answer is named, and the others are listed all the same.
int printTableOfAll(const tables::TableSpec& spec, const QString& filter, Context& context)
{
    // A filter that is too large or malformed is the operator's to correct, and no cluster's failure.
    const slurm::Queries queries = queriesFor(spec, tables::Filter(filter));
    QList<tables::ClusterTable> parts;
    int exitCode = Done;
    for (const Cluster& cluster : context.services().store.clusters()) {
        if (!cluster::can(cluster, cluster::Ability::Watch) || cluster.deployment.stopped) {
            continue;
        }
        try {
            parts << tables::ClusterTable{cluster.name,
                                          fetchTable(spec, cluster, queries, cluster.name + ": ", context)};
        } catch (const Error& error) {
            context.console.throwIfCancelled();
            context.console.warn(cluster.name + " is left out. " + error.sentence());
            exitCode = Failed;
        }
    }
    context.print(tables::combinedTable(spec.name, spec.emptyTable(), parts), filter);
    return exitCode;
}

// Where Slurm does not answer, what the store has is printed all the same.
int printFetched(const tables::TableSpec& spec, const tables::Options& options, const Cluster& cluster,
                 const QString& filter, Context& context)
{
    std::ignore = tables::Filter(filter);
    cluster::LateLogin login(cluster, context.services());
    const tables::Fetched fetched =
        spec.fetch(options, {cluster, context.services(), &login, context.console});
    context.print(fetched.table, filter);
    if (!fetched.period.isEmpty()) {
        Console::say(fetched.period);
    }
    if (!fetched.caveat.isEmpty()) {
        context.console.warn(fetched.caveat);
    }
    if (fetched.failure) {
        fetched.failure->raise();
    }
    return Done;
}

void addSlurmTable(const Subcommand& root, const tables::TableSpec& spec)
{
    static const bool never = false;
    const QString description = "List " + spec.summary.first(1).toLower() + spec.summary.sliced(1);
    const Subcommand command = root.add(spec.name, description, spec.name + " lab " + spec.filterExample);
    const QString& name = command.cluster(!spec.spansClusters);
    const QStringList& terms = command.texts(
        "[FILTER]",
        "Show only the rows that match: words, state:drain, 'gpus>0' or a host list. A ! negates a term");
    const QStringList& more = command.texts("--filter", "The filter, given as an option");
    const bool& all = spec.spansClusters ? command.flag("--all", "Every cluster, in place of NAME") : never;
    QMap<QString, const QString*> given;
    for (const tables::TableOption& option : spec.options) {
        const QString choices = option.takesAnyText ? QString() : ": " + option.choices.join(", ");
        given[option.name] = &command.text("--" + option.name,
                                           option.help + choices + ". By default " + option.choices.first());
    }

    command.reports().runs([&, given](Context& context) -> int {
        const QString filter = (terms + more).join(' ');
        if (spec.fetch) {
            tables::Options options;
            for (auto it = given.begin(); it != given.end(); ++it) {
                options[it.key()] = *it.value();
            }
            return printFetched(spec, spec.completed(options), context.services().store.cluster(name), filter,
                                context);
        }
        if (all) {
            // The first term has been taken for a name.
            return printTableOfAll(spec, name + ' ' + filter, context);
        }
        const slurm::Queries queries = queriesFor(spec, tables::Filter(filter));
        const Cluster cluster = context.clustersNamed(name, false).first();
        context.print(fetchTable(spec, cluster, queries, {}, context), filter);
        return Done;
    });
}

} // namespace

void addSlurmTables(const Subcommand& root)
{
    for (const tables::TableSpec& spec : tables::tableSpecs()) {
        if (spec.fromSnapshot || spec.fetch) {
            addSlurmTable(root, spec);
        }
    }
}

} // namespace hpcdeck::commands
