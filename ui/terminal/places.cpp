#include "ui/terminal/places.h"

#include "models/actions/cluster_actions.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/cluster_pages.h"
#include "ui/terminal/pages/flat_forms.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/node_pages.h"
#include "ui/terminal/pages/vault_pages.h"
#include "ui/terminal/pages/wizard_page.h"

namespace hpcdeck::terminal {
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

Page* makeViewPage(Deck& deck, const QString& cluster, const tables::ViewSpec& view)
{
    const tables::TableSpec& nodes = *tables::viewCalled("nodes")->table;
    const QHash<QString, std::function<Page*()>> madeByHand{
        {"overview", [&] { return new OverviewPage(deck, cluster); }},
        {"nodes", [&] { return new NodesPage(deck, cluster, nodes); }},
        {"map", [&] { return new MapPage(deck, cluster, nodes); }},
        {"credentials", [&] { return makeCredentialsPage(deck, cluster); }},
        {"settings", [&] { return new SettingsPage(deck, cluster); }},
    };
    if (madeByHand.contains(view.name)) {
        return madeByHand[view.name]();
    }
    return new LiveTablePage(deck, cluster, *view.table);
}

QList<Jump> viewsOf(const Cluster& cluster)
{
    QList<Jump> views;
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        if (view.appliesTo(cluster)) {
            const auto make = [name = cluster.name, &view](Deck& deck) {
                return makeViewPage(deck, name, view);
            };
            views << viewOf(view.name, view.summary, make);
        }
    }
    return views;
}

void carryOut(Deck& deck, const QString& cluster, const actions::ClusterAction& action)
{
    using Opens = actions::ClusterAction::Opens;
    switch (action.opens) {
    case Opens::Nothing: deck.follow(action.start(deck.fleet(), cluster, actions::Agreement::ToAsk)); break;
    case Opens::ChangeForm: deck.push(new WizardPage(deck, &forms::ClusterForm::startChange, cluster)); break;
    case Opens::CopyForm: deck.push(new WizardPage(deck, &forms::ClusterForm::startFrom, cluster)); break;
    case Opens::Shell: deck.onShell(actions::shellWords(cluster, {})); break;
    case Opens::AdminShell: deck.onShell(actions::shellWords(cluster, {"--admin"})); break;
    }
}

QList<Jump> actionsOn(const Cluster& cluster)
{
    QList<Jump> jumps;
    for (const actions::ClusterAction& action : actions::actionsFor(cluster)) {
        const auto open = [name = cluster.name, action](Deck& deck, const QString&) {
            carryOut(deck, name, action);
        };
        jumps << Jump{action.name, action.title, open, false};
    }
    return jumps;
}

} // namespace

QList<Jump> jumpsFor(const std::optional<fleet::Summary>& summary)
{
    const QList<Jump> general{
        {"clusters", "All clusters", [](Deck&, const QString&) {}},
        {"fleet", "The same", [](Deck&, const QString&) {}},
        viewOf("findings", "The problems of all clusters",
               [](Deck& deck) { return new FindingsPage(deck, {}); }),
        {"vault", "Browse Vault; a path may follow",
         [](Deck& deck, const QString& path) { deck.push(makeVaultPage(deck, path)); }},
        viewOf("accounts", "Cloud accounts", makeAccountsPage),
        viewOf("journal", "What was done to all clusters", makeJournalPage),
        viewOf("preferences", "The general settings", [](Deck& deck) { return new SettingsPage(deck, {}); }),
        {"new", "Create a cluster; a module may follow",
         [](Deck& deck, const QString& offer) {
             deck.push(new WizardPage(deck, &forms::ClusterForm::startNew, offer));
         },
         false},
        {"attach", "Attach or adopt a cluster",
         [](Deck& deck, const QString&) { deck.push(new AttachingPage(deck)); }, false},
        {"quit", "Leave", [](Deck& deck, const QString&) { deck.onQuit(); }, false},
        {"q", {}, [](Deck& deck, const QString&) { deck.onQuit(); }, false}};
    return summary ? viewsOf(summary->cluster) + actionsOn(summary->cluster) + general : general;
}

QStringList namesOf(const QList<Jump>& places)
{
    QStringList names;
    for (const Jump& place : places) {
        names << place.name;
    }
    return names;
}

qsizetype Tab::indexOf(const QString& view) const
{
    return views.indexOf(tables::viewCalled(view));
}

QList<Tab> tabsOf(const Cluster& cluster)
{
    QMap<tables::Group, Tab> tabs;
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        if (view.appliesTo(cluster)) {
            tabs[view.group].name = titleOf(view.group).toLower();
            tabs[view.group].views << &view;
        }
    }
    return tabs.values();
}

QList<Binding> clusterBindings(Deck& deck, const fleet::Summary& summary)
{
    const Cluster& cluster = summary.cluster;
    const auto go = [&deck, name = cluster.name](const QString& command) {
        return [&deck, name, command] { deck.go(command, name); };
    };
    const auto manage = [&deck, cluster, go] {
        QList<MenuItem> items;
        for (const Jump& action : actionsOn(cluster)) {
            items << MenuItem{action.title, ':' + action.name, go(action.name)};
        }
        deck.push(new MenuPage(deck, "Manage " + cluster.name,
                               items << MenuItem{"Settings", ":settings", go("settings")}));
    };
    const auto refresh = [&deck, name = cluster.name] { deck.fleet().refreshNow(name); };
    QList<Binding> keys{{"m", "manage", manage}, {"ctrl-r", "refresh, or connect again", refresh, false}};
    if (summary.isResting()) {
        keys.prepend({"s", "start", go("start")});
    } else if (summary.can(cluster::Ability::LogIn)) {
        keys.prepend({"s", "shell", go("shell")});
    }
    int number = 0;
    for (const Tab& tab : tabsOf(cluster)) {
        // On its own tab, the number leads to the next view.
        const qsizetype shown = tab.indexOf(deck.currentView());
        const QString next = tab.views[(shown + 1) % tab.views.size()]->name;
        keys << Binding{QString::number(++number), tab.name, go(next), false};
        if (shown >= 0 && tab.views.size() > 1) {
            keys << Binding{"tab", next, go(next)};
        }
    }
    return keys;
}

} // namespace hpcdeck::terminal
