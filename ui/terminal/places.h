#pragma once

#include "models/fleet/summary.h"
#include "models/tables/registry.h"
#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// Where a command such as :nodes leads.
struct Jump {
    QString name;
    QString title;
    std::function<void(Deck& deck, const tables::Link& link)> open;
    bool isView = true; // Going there takes the place of the pages that are open.
};

// Those of the cluster, if there is one, and then the general ones.
QList<Jump> jumpsFor(const std::optional<fleet::Summary>& summary);
std::optional<Jump> jumpCalled(const QString& name, const std::optional<fleet::Summary>& summary);

// A tab of a cluster, with those of its views that the cluster has.
struct Tab {
    QString name;
    QList<const tables::ViewSpec*> views;

    // -1 where it has no such view.
    qsizetype indexOf(const QString& view) const;
};

// Those that the number keys lead to.
QList<Tab> tabsOf(const Cluster& cluster);

// The keys that work on every page of a cluster.
QList<Binding> clusterBindings(Deck& deck, const fleet::Summary& summary);

} // namespace hpcdeck::terminal
