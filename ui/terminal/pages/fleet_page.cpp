#include "ui/terminal/pages/fleet_page.h"

#include "models/live/errands.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/table_page.h"

namespace hpcdeck {

Page* makeFleetPage(Deck& deck)
{
    auto* page = new TablePage(deck, errands::wholeFleet, "Clusters", "cluster");
    page->onRefresh = [&deck, page] {
        const Fleet& fleet = deck.fleet();
        page->whenEmpty = fleet.failure() ? fleet.failure()->text()
                                          : "Welcome to hpcdeck. There is no cluster yet, and three ways to get one:\n\n"
                                            "l   Try it locally: real Slurm on this machine, with no root or account.\n"
                                            "a   Attach a cluster that you can reach with ssh.\n"
                                            "n   Create one in a cloud, or from your own module.\n\n" +
                                                deck.notice();
        page->rows().setTable(fleet.isLoaded() ? fleetTable(fleet.summaries()) : nullptr);
    };
    page->ownBindings = [&deck, page] {
        const QList<Summary> clusters = deck.fleet().summaries();
        const auto go = [&deck](const QString& command) { return [&deck, command] { deck.go(command); }; };
        const bool isDue = std::any_of(clusters.begin(), clusters.end(),
                                       [](const Summary& one) { return one.cluster.isRenewable() && one.cluster.isRenewalDue(); });
        return page->current().isEmpty() && clusters.isEmpty()
                   ? QList<Binding>{{"l", "try locally", go("new local")},
                                    {"a", "attach", go("attach")},
                                    {"n", "new", go("new")},
                                    {"v", "vault", go("vault")}}
                   : QList<Binding>{
                         {"enter", "open", [&deck, page] { page->current().isEmpty() ? void() : deck.go("overview", page->current()); }},
                         {"n", "new", go("new")},
                         {"a", "attach", go("attach")},
                         {"f", "findings", go("findings")},
                         {"v", "vault", go("vault")},
                         {"R", "renew what is due", [&deck] { deck.follow(errands::renewDue(deck.fleet()), errands::wholeFleet); }, isDue}};
    };
    return page;
}

} // namespace hpcdeck
