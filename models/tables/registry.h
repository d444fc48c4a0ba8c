#pragma once

#include "models/tables/table_spec.h"

// The registry: one line for each table, in the order of its group's views. The line names the function that
// declares the table, in a file of its own under specs/.
#define HPCDECK_TABLES(TABLE)                                                                                \
    TABLE(nodesSpec)                                                                                         \
    TABLE(componentsSpec)                                                                                    \
    TABLE(jobsSpec)                                                                                          \
    TABLE(historySpec)                                                                                       \
    TABLE(usageSpec)                                                                                         \
    TABLE(partitionsSpec)                                                                                    \
    TABLE(reservationsSpec)                                                                                  \
    TABLE(sharesSpec)                                                                                        \
    TABLE(limitsSpec)                                                                                        \
    TABLE(schedulerSpec)                                                                                     \
    TABLE(requestsSpec)                                                                                      \
    TABLE(usersSpec)                                                                                         \
    TABLE(activitySpec)                                                                                      \
    TABLE(outputsSpec)                                                                                       \
    TABLE(resourcesSpec)

namespace hpcdeck::tables {

#define HPCDECK_DECLARE_TABLE(function) TableSpec function();
HPCDECK_TABLES(HPCDECK_DECLARE_TABLE)
#undef HPCDECK_DECLARE_TABLE

const QList<TableSpec>& tableSpecs();

// One of a cluster's views: a table, or one that each console makes by hand.
struct ViewSpec {
    QString name;
    QString summary;
    Group group = Group::Overview;
    std::optional<cluster::Ability> needs;
    const TableSpec* table = nullptr;
    bool isPage = false; // It is about one row of another view, so only a link leads there.

    QString title() const { return name.first(1).toUpper() + name.sliced(1); }
    bool appliesTo(const Cluster& cluster) const { return !needs || cluster::can(cluster, *needs); }
    // What must be asked while it is on screen.
    slurm::Queries queries() const { return table != nullptr ? table->queriesOnScreen() : slurm::Queries(); }
};

// In the order of their groups.
const QList<ViewSpec>& viewSpecs();
// Null where there is none.
const ViewSpec* viewCalled(const QString& name);
QString titleOf(Group group);

} // namespace hpcdeck::tables
