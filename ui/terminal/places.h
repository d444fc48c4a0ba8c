#pragma once

#include "models/tables/record_tables.h"
#include "ui/terminal/page.h"

namespace hpcdeck {

// Where a command such as :nodes leads.
struct Jump {
    QString name;
    QString title;
    std::function<void(Deck& deck, const QString& argument)> open;
    bool isView = true; // It takes the place of the pages that are open, and its name may be cut short.
};

// Those of the cluster, if there is one, and then the general ones.
QList<Jump> jumpsFor(const std::optional<Summary>& summary);
// The views that the number keys lead to.
QStringList tabsOf(const Cluster& cluster);
// The keys that work on every page of a cluster.
QList<Binding> clusterBindings(Deck& deck, const Summary& summary);

} // namespace hpcdeck
