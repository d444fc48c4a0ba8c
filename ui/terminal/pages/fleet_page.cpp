#include "ui/terminal/pages/fleet_page.h"

#include "models/actions/access_tasks.h"
#include "models/actions/start_task.h"
#include "models/tables/cluster_tables.h"
#include "models/tables/fleet_view.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/table_page.h"

namespace hpcdeck::terminal {

Page* makeFleetPage(Deck& deck)
{
    auto* page = new TablePage(deck, actions::wholeFleet, "Clusters", "cluster");
    page->memoryName = "fleet";
    page->onRefresh = [&deck, page] {
        const fleet::Fleet& fleet = deck.fleet();
        page->whenEmpty = fleet.failure()
                              ? fleet.failure()->text()
                              : "Welcome to hpcdeck. There is no cluster yet, and three ways to get one:\n\n"
                                "l   Try it locally: real Slurm on this machine, with no root or account.\n"
                                "a   Attach a cluster that you can reach with ssh.\n"
                                "n   Create one in a cloud, or from your own module.\n\n" +
                                    deck.notice();
        page->rows().setTable(fleet.isLoaded() ? tables::fleetTable(fleet.summaries()) : nullptr);
    };
    page->ownBindings = [&deck, page] {
        const QList<fleet::Summary> clusters = deck.fleet().summaries();
        const auto go = [&deck](const QString& command) { return [&deck, command] { deck.go(command); }; };
        if (clusters.isEmpty()) {
            return QList<Binding>{{"l", "try locally", go("new local")},
                                  {"a", "attach", go("attach")},
                                  {"n", "new", go("new")},
                                  {"v", "vault", go("vault")}};
        }
        const auto open = [&deck, page] {
            if (!page->current().isEmpty()) {
                deck.go("overview", page->current());
            }
        };
        const bool isDue =
            std::any_of(clusters.begin(), clusters.end(), std::mem_fn(&fleet::Summary::isRenewalDue));
        return QList<Binding>{
            {"enter", "open", open},
            {"n", "new", go("new")},
            {"a", "attach", go("attach")},
            {"N", "nodes", [&deck] { deck.visit({.cluster = actions::wholeFleet, .view = "nodes"}); }},
            {"J", "jobs", [&deck] { deck.visit({.cluster = actions::wholeFleet, .view = "jobs"}); }},
            {"f", "findings", go("findings")},
            {"v", "vault", go("vault")},
            {"R", "renew what is due", [&deck] { deck.follow(actions::renewDue(deck.fleet())); }, isDue},
        };
    };
    return page;
}

Page* makeFleetTablePage(Deck& deck, const tables::TableSpec& spec, const QString& filter)
{
    auto* page = new TablePage(deck, actions::wholeFleet, "All " + spec.name, spec.noun);
    page->memoryName = spec.name;
    page->readyFilters = spec.readyFilters;
    page->whenEmpty = "No cluster has any " + spec.name + '.';
    page->onRefresh = [&deck, page, view = tables::FleetView(spec, page->rows())]() mutable {
        view.present(deck.fleet());
        page->caveat = view.caveat();
    };
    page->ownBindings = [&deck, page] {
        const int row = page->rows().rowOf(page->current());
        const auto open = [&deck, page, row] { deck.visit(page->rows().links(row).first()); };
        return row < 0 ? QList<Binding>() : QList<Binding>{{"enter", "show in its cluster", open}};
    };
    page->reveal({.filter = filter});
    return page;
}

} // namespace hpcdeck::terminal
