#pragma once

#include <QMap>
#include <QStringList>

namespace hpcdeck::tables {

// What is chosen for a table besides its filter, such as its period, by the options' names.
using Options = QMap<QString, QString>;

// Where a name, a finding's button or a match of the palette leads. Each console has one function that opens
// any link.
struct Link {
    QString title;
    // Empty for the cluster on screen, and for a place that is about no cluster.
    QString cluster;
    // One of a cluster's views, or a general place such as "vault".
    QString view;
    QString filter;
    QString key; // The row to select.

    // With a view it is a verb of that view's rows. Without one it is an action on the whole cluster.
    QString action;
    QStringList targets;
    // The action's reason, or what a general place starts with, such as a path in Vault.
    QString argument;

    QString column; // The title of the cell in its row that shows as this link, if any does.
    Options options;
};

} // namespace hpcdeck::tables
