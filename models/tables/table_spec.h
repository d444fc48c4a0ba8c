#pragma once

#include "models/details/bars.h"
#include "models/details/section.h"
#include "models/details/timeline.h"
#include "models/tables/table.h"
#include "services/cluster/kind.h"
#include "services/jobs/reader.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/queries/essential.h"
#include "services/store/services.h"

namespace hpcdeck::fleet {
class Fleet;
}
namespace hpcdeck::tasks {
class Task;
}

namespace hpcdeck::tables {

// A cluster's tabs, in their order.
enum class Group { Overview, Nodes, Components, Jobs, Scheduling, Credentials, People, Activity, Setup };

struct NamedFilter {
    QString title;
    QString text;
};

// A task that a table offers, where that is no action of Slurm's. It asks by itself for what it needs.
struct RowTask {
    QString verb;
    QString summary;
    QString key; // In the terminal console.
    std::function<tasks::Task*(fleet::Fleet&, const QString& cluster, const QStringList& rows)> start;
    enum class Rows { None, One, Several } rows = Rows::One;
    bool isRare = false; // The window has it in a menu, and no button for it.
    std::optional<cluster::Ability> needs;

    bool appliesTo(const Cluster& cluster) const { return !needs || cluster::can(cluster, *needs); }
};

// A command takes it as --NAME, and the consoles have it above the table.
struct TableOption {
    QString name;
    QString label;
    QString help;
    QString key;         // In the terminal console.
    QStringList choices; // The first is the default.
    bool takesAnyText = false;
};

struct Fetched {
    SharedTable table;
    QString caveat;               // What it may lack, and why.
    std::optional<Error> failure; // Why it lacks rows that were asked for.
    QList<details::Bars> charts;
    QString period; // The time that its rows are about, in words.
    // Of the row with that key, where there is more to it than its cells.
    std::function<QList<details::DetailSection>(const QString& key)> details;
};

// One of a cluster's tables. Its view in the window, its page in the terminal console and, where its rows are
// Slurm's, its command with help and completion are all derived from this.
struct TableSpec {
    QString name;
    QString noun; // For one row.
    QString summary;
    Group group = Group::Scheduling;
    std::optional<cluster::Ability> needs = cluster::Ability::Watch;
    QString filterExample;
    QString whenEmpty;
    // The questions that are asked most. Its menu and the palette offer them.
    QList<NamedFilter> readyFilters;
    // It can also be shown for all clusters at once, and its command takes --all.
    bool spansClusters = false;

    // The first gives its rows, and the others what its cells need besides.
    slurm::Queries queries;
    // What a filter's facet needs on top of those.
    QHash<QString, const slurm::Query*> facetQueries;
    std::function<SharedTable(const slurm::SharedSnapshot&)> fromSnapshot;
    // What those rows lack, where their query has answered only in part.
    std::function<QString(const slurm::Snapshot&)> caveat;
    // In place of those three, for rows of hpcdeck's own. It may wait for the disk.
    std::function<SharedTable(const Cluster&, Services&)> fromStore;

    // Or for rows that take long to ask for, which no refresh may wait for. Every option has its value.
    std::function<Fetched(const Options&, const jobs::Reader&)> fetch;
    std::chrono::seconds fetchEvery{10};
    QList<TableOption> options;
    // The view that has a whole page for the row with a key, if any.
    QString page;

    // Of the row with that key, where there is more to it than its cells.
    std::function<QList<details::DetailSection>(const slurm::Snapshot&, const QString& key)> details;
    // What is drawn above its rows, where they have times. `key` is that of the one that is selected, if any.
    std::function<details::Timeline(const slurm::Snapshot&, const QString& key)> timeline;
    const slurm::ActionSet* actions = nullptr;
    QList<RowTask> tasks;

    // With the default for each that is not given. Throws for a value that an option does not have.
    Options completed(const Options& given) const;

    SharedTable emptyTable() const { return fromSnapshot(std::make_shared<slurm::Snapshot>()); }

    // What a console asks while it is on screen, where any filter may be typed.
    slurm::Queries queriesOnScreen() const { return queries + facetQueries.values(); }

    // What it lacks without a sign, as through PrivateData. Empty where that is nothing.
    QString caveatIn(const slurm::Snapshot& snapshot) const
    {
        for (const slurm::Query* query : queries) {
            if (snapshot.isPartial(*query)) {
                return "Partial: Slurm shows this account only its own " + query->name + '.';
            }
        }
        return caveat ? caveat(snapshot) : QString();
    }
};

} // namespace hpcdeck::tables
