#include "ui/terminal/places.h"

#include "models/live/briefing.h"
#include "models/live/errands.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/cluster_pages.h"
#include "ui/terminal/pages/flat_forms.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/node_pages.h"
#include "ui/terminal/pages/vault_pages.h"
#include "ui/terminal/pages/wizard_page.h"

namespace hpcdeck {
namespace {

// What follows its name is a filter.
Jump viewOf(const QString& name, const QString& title, const std::function<Page*(Deck&)>& make)
{
    return {name, title, [name, make](Deck& deck, const QString& filter) {
                Page* page = make(deck);
                page->setObjectName(name);
                if (auto* table = dynamic_cast<TablePage*>(page)) {
                    table->rows().setFilter(filter);
                }
                deck.push(page);
            }};
}

QList<Jump> viewsOf(const Cluster& cluster)
{
    const QString name = cluster.name;
    const auto slurm = [name](SlurmList::Of what) { return [name, what](Deck& deck) { return new SlurmPage(deck, name, what); }; };
    QList<Jump> views{viewOf("overview", "Its figures and findings", [name](Deck& deck) { return new OverviewPage(deck, name); })};
    if (!cluster.isWithoutSlurm()) {
        views << viewOf("nodes", "Its nodes; a filter may follow", [name](Deck& deck) { return new NodesPage(deck, name); })
              << viewOf("map", "Its nodes, one to a cell", [name](Deck& deck) { return new MapPage(deck, name); })
              << viewOf("partitions", "Its partitions", slurm(SlurmList::Of::Partitions))
              << viewOf("jobs", "Its jobs", slurm(SlurmList::Of::Jobs))
              << viewOf("reservations", "Its reservations", slurm(SlurmList::Of::Reservations));
    }
    if (cluster.isDeployed()) {
        views << viewOf("outputs", "Its module's outputs",
                        [name](Deck& deck) { return makeRecordPage(deck, name, "Outputs", outputsTable); })
              << viewOf("resources", "What it consists of",
                        [name](Deck& deck) { return makeRecordPage(deck, name, "Resources", resourcesTable); });
    }
    return views << viewOf("credentials", "Its references in Vault, and renewal",
                           [name](Deck& deck) { return makeCredentialsPage(deck, name); })
                 << viewOf("activity", "What was done to it", [name](Deck& deck) { return makeActivityPage(deck, name); })
                 << viewOf("settings", "Its settings", [name](Deck& deck) { return new SettingsPage(deck, name); });
}

QList<Jump> actionsOn(const Cluster& cluster)
{
    const QString name = cluster.name;
    QList<Jump> actions;
    const auto add = [&](const QString& word, const QString& title, const std::function<Task*(Fleet&, const QString&)>& start) {
        actions << Jump{word, title, [name, start](Deck& deck, const QString&) { deck.follow(start(deck.fleet(), name), name); }, false};
    };
    if (cluster.isRenewable()) {
        add("renew", "Renew the credentials…", [](Fleet& fleet, const QString& own) { return errands::renew(fleet, own, false, true); });
    }
    if (cluster.isRenewable() && !cluster.deployment.wired) {
        add("revoke", "Renew, and revoke keys and logins…",
            [](Fleet& fleet, const QString& own) { return errands::renew(fleet, own, true); });
    }
    if (!cluster.adminRef.isEmpty()) {
        add("check", "Check the nodes from the inside", errands::checkNodes);
        actions << Jump{"admin", "Open a shell as the admin",
                        [name](Deck& deck, const QString&) { deck.onShell(shellWords(name, {"--admin"})); }, false};
    }
    if (!cluster.isWithoutSlurm()) {
        actions << Jump{"shell", "Open a shell on the head", [name](Deck& deck, const QString&) { deck.onShell(shellWords(name, {})); },
                        false};
    }
    for (const Chore& chore : choresFor(cluster)) {
        if (chore.start) {
            add(chore.name, chore.title, chore.start);
            continue;
        }
        const auto start = chore.name == "change" ? &ClusterForm::startChange : &ClusterForm::startFrom;
        actions << Jump{chore.name, chore.title,
                        [name, start](Deck& deck, const QString&) { deck.push(new WizardPage(deck, start, name)); }, false};
    }
    return actions;
}

} // namespace

QList<Jump> jumpsFor(const std::optional<Summary>& summary)
{
    const QList<Jump> general{
        {"clusters", "All clusters", [](Deck&, const QString&) {}},
        {"fleet", "The same", [](Deck&, const QString&) {}},
        viewOf("findings", "The problems of all clusters", [](Deck& deck) { return new FindingsPage(deck, {}); }),
        {"vault", "Browse Vault; a path may follow", [](Deck& deck, const QString& path) { deck.push(makeVaultPage(deck, path)); }},
        viewOf("accounts", "Cloud accounts", makeAccountsPage),
        viewOf("journal", "What was done to all clusters", [](Deck& deck) { return makeActivityPage(deck, {}); }),
        viewOf("preferences", "The general settings", [](Deck& deck) { return new SettingsPage(deck, {}); }),
        {"new", "Create a cluster; a module may follow",
         [](Deck& deck, const QString& offer) { deck.push(new WizardPage(deck, &ClusterForm::startNew, offer)); }, false},
        {"attach", "Attach or adopt a cluster", [](Deck& deck, const QString&) { deck.push(new AttachingPage(deck)); }, false},
        {"quit", "Leave", [](Deck& deck, const QString&) { deck.onQuit(); }, false},
        {"q", {}, [](Deck& deck, const QString&) { deck.onQuit(); }, false}};
    return summary ? viewsOf(summary->cluster) + actionsOn(summary->cluster) + general : general;
}

QStringList tabsOf(const Cluster& cluster)
{
    return cluster.isWithoutSlurm() ? QStringList{"overview", "outputs", "resources", "credentials", "activity"}
                                    : QStringList{"overview", "map", "nodes", "partitions", "jobs", "credentials", "activity"};
}

QList<Binding> clusterBindings(Deck& deck, const Summary& summary)
{
    const Cluster& cluster = summary.cluster;
    const auto go = [&deck, name = cluster.name](const QString& command) { return [&deck, name, command] { deck.go(command, name); }; };
    const auto manage = [&deck, cluster, go] {
        QList<MenuItem> items;
        for (const Jump& action : actionsOn(cluster)) {
            items << MenuItem{action.title, ':' + action.name, go(action.name)};
        }
        deck.push(new MenuPage(deck, "Manage " + cluster.name, items << MenuItem{"Settings", ":settings", go("settings")}));
    };
    const auto refresh = [&deck, name = cluster.name] { deck.fleet().watch(name) ? deck.fleet().watch(name)->refreshNow() : void(); };
    QList<Binding> keys{{"m", "manage", manage}, {"ctrl-r", "refresh, or connect again", refresh, false}};
    if (!cluster.isWithoutSlurm()) {
        keys.prepend({"s", "shell", go("shell")});
    }
    int number = 0;
    for (const QString& tab : tabsOf(cluster)) {
        keys << Binding{QString::number(++number), tab, go(tab), false};
    }
    return keys;
}

} // namespace hpcdeck
