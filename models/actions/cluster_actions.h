#pragma once

#include "models/actions/start_task.h"
#include "models/tables/link.h"

namespace hpcdeck::actions {

// One thing that can be done to a cluster as a whole. Menus, keys and help are derived from these.
struct ClusterAction {
    // What a console opens for it, where it starts no task.
    enum class Opens { Nothing, ChangeForm, CopyForm, Shell, AdminShell, SetUpLog, ControllerLog };

    QString name; // One word, which is its command in the terminal console.
    QString title;
    cluster::Ability needs;
    Opens opens = Opens::Nothing;
    std::function<tasks::Task*(fleet::Fleet&, const QString& cluster, Agreement)> start;
    bool startsGroup = false; // A menu draws a line above it.
};

// The registry.
const QList<ClusterAction>& clusterActions();
QList<ClusterAction> actionsFor(const Cluster& cluster);
// Null where there is none.
const ClusterAction* actionCalled(const QString& name);

// Starts an action that is about one finding, and so is in no menu: a link names it, with its argument. Null
// for any other link.
tasks::Task* startAboutFinding(fleet::Fleet& fleet, const QString& cluster, const tables::Link& link);

// The command line that opens a shell in a terminal, and keeps a failed login readable.
QStringList shellWords(const QString& cluster, const QStringList& flags);

} // namespace hpcdeck::actions
