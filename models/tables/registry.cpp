#include "models/tables/registry.h"

namespace hpcdeck::tables {
namespace {

QList<ViewSpec> gatherViews()
{
    QList<ViewSpec> views{
        {"overview", "The cluster's health, use and problems", Group::Overview},
        {"credentials", "The cluster's logins in Vault, their renewal and handover", Group::Credentials},
        {"settings", "The settings of this cluster", Group::Setup},
    };
    for (const TableSpec& table : tableSpecs()) {
        views << ViewSpec{table.name, table.summary, table.group, table.needs, &table};
    }
    views << ViewSpec{"map", "A map of the nodes, with one cell for each", Group::Nodes,
                      cluster::Ability::Watch};
    views << ViewSpec{"job",       "What became of one job, its output and its script",
                      Group::Jobs, cluster::Ability::Watch,
                      nullptr,     true};
    views << ViewSpec{"log", "The end of a log, followed as it grows", Group::Activity, std::nullopt, nullptr,
                      true};
    std::stable_sort(views.begin(), views.end(),
                     [](const ViewSpec& a, const ViewSpec& b) { return a.group < b.group; });
    return views;
}

} // namespace

const QList<TableSpec>& tableSpecs()
{
#define HPCDECK_MAKE_TABLE(function) function(),
    static const QList<TableSpec> all{HPCDECK_TABLES(HPCDECK_MAKE_TABLE)};
#undef HPCDECK_MAKE_TABLE
    return all;
}

const QList<ViewSpec>& viewSpecs()
{
    static const QList<ViewSpec> all = gatherViews();
    return all;
}

const ViewSpec* viewCalled(const QString& name)
{
    for (const ViewSpec& view : viewSpecs()) {
        if (view.name == name) {
            return &view;
        }
    }
    return nullptr;
}

QString titleOf(Group group)
{
    static const QStringList titles{"Overview",    "Nodes",  "Components", "Jobs", "Scheduling",
                                    "Credentials", "People", "Activity",   "Setup"};
    return titles[static_cast<int>(group)];
}

} // namespace hpcdeck::tables
