#include "ui/terminal/places.h"

#include "models/actions/cluster_actions.h"
#include "models/search/places.h"
#include "services/maintenance/logs.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/alerts_page.h"
#include "ui/terminal/pages/cluster_pages.h"
#include "ui/terminal/pages/flat_forms.h"
#include "ui/terminal/pages/job_page.h"
#include "ui/terminal/pages/log_page.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/node_pages.h"
#include "ui/terminal/pages/vault_pages.h"
#include "ui/terminal/pages/wizard_page.h"

namespace hpcdeck::terminal {
namespace {

Jump viewOf(const QString& name, const QString& title, const std::function<Page*(Deck&)>& make)
{
    const auto open = [name, make](Deck& deck, const tables::Link& link) {
        Page* page = make(deck);
        // A row's page lies on the view that led to it, whose tab stays marked.
        const tables::ViewSpec* view = tables::viewCalled(name);
        page->setObjectName(view != nullptr && view->isPage ? QString() : name);
        deck.push(page);
        page->reveal(link);
    };
    return {name, title, open};
}

Page* makeViewPage(Deck& deck, const QString& cluster, const tables::ViewSpec& view)
{
    const tables::TableSpec& nodes = *tables::viewCalled("nodes")->table;
    const QHash<QString, std::function<Page*()>> madeByHand{
        {"overview", [&] { return new OverviewPage(deck, cluster); }},
        {"nodes", [&] { return new NodesPage(deck, cluster, nodes); }},
        {"map", [&] { return new MapPage(deck, cluster, nodes); }},
        {"job", [&] { return new JobPage(deck, cluster); }},
        {"log", [&] { return new LogPage(deck, cluster); }},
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
            views << viewOf(view.name, view.isPage ? QString() : view.summary, make);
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
    case Opens::SetUpLog:
        deck.visit({.cluster = cluster, .view = "log", .key = maintenance::setUpLog});
        break;
    case Opens::ControllerLog:
        deck.visit({.cluster = cluster, .view = "log", .key = maintenance::controllerLog});
        break;
    }
}

QList<Jump> actionsOn(const Cluster& cluster)
{
    QList<Jump> jumps;
    for (const actions::ClusterAction& action : actions::actionsFor(cluster)) {
        const auto open = [name = cluster.name, action](Deck& deck, const tables::Link&) {
            carryOut(deck, name, action);
        };
        jumps << Jump{action.name, action.title, open, false};
    }
    return jumps;
}

QList<Jump> generalJumps()
{
    using tables::Link;
    QList<Jump> jumps{
        {"clusters", {}, [](Deck& deck, const Link&) { deck.closeAll(); }},
        viewOf("findings", {}, [](Deck& deck) { return new FindingsPage(deck, {}); }),
        viewOf("journal", {}, makeJournalPage),
        {"vault", {}, [](Deck& deck, const Link& link) { deck.push(makeVaultPage(deck, link.argument)); }},
        viewOf("accounts", {}, makeAccountsPage),
        viewOf("preferences", {}, [](Deck& deck) { return new SettingsPage(deck, {}); }),
        {"new",
         {},
         [](Deck& deck, const Link& link) {
             deck.push(new WizardPage(deck, &forms::ClusterForm::startNew, link.argument));
         },
         false},
        {"attach", {}, [](Deck& deck, const Link&) { deck.push(new AttachingPage(deck)); }, false},
        viewOf("alerts", {}, [](Deck& deck) { return new AlertsPage(deck); }),
        {"quit", {}, [](Deck& deck, const Link&) { deck.onQuit(); }, false}};
    for (const search::Place& place : search::generalPlaces()) {
        if (place.start != nullptr) {
            jumps << Jump{place.name,
                          {},
                          [&place](Deck& deck, const Link&) { deck.follow(place.start(deck.fleet())); },
                          false};
        }
    }
    for (Jump& jump : jumps) {
        jump.title = search::generalPlaceCalled(jump.name)->help;
    }
    return jumps;
}

} // namespace

QList<Jump> jumpsFor(const std::optional<fleet::Summary>& summary)
{
    return summary ? viewsOf(summary->cluster) + actionsOn(summary->cluster) + generalJumps()
                   : generalJumps();
}

std::optional<Jump> jumpCalled(const QString& name, const std::optional<fleet::Summary>& summary)
{
    for (const Jump& jump : jumpsFor(summary)) {
        if (jump.name == name) {
            return jump;
        }
    }
    return std::nullopt;
}

qsizetype Tab::indexOf(const QString& view) const
{
    return views.indexOf(tables::viewCalled(view));
}

QList<Tab> tabsOf(const Cluster& cluster)
{
    QMap<tables::Group, Tab> tabs;
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        if (view.appliesTo(cluster) && !view.isPage) {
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
