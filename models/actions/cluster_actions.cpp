#include "models/actions/cluster_actions.h"

#include "models/actions/access_tasks.h"
#include "models/actions/alert_tasks.h"
#include "models/actions/entry_tasks.h"
#include "models/actions/home_tasks.h"
#include "models/actions/maintenance_tasks.h"
#include "models/actions/people_tasks.h"
#include "models/actions/report_task.h"
#include "models/actions/slurm_tasks.h"

#include <QCoreApplication>

namespace hpcdeck::actions {
namespace {

// For a task that always asks first, or changes nothing.
auto plainly(tasks::Task* (*start)(fleet::Fleet&, const QString&))
{
    return [start](fleet::Fleet& fleet, const QString& cluster, Agreement) { return start(fleet, cluster); };
}

tasks::Task* undoLast(fleet::Fleet& fleet, const QString& cluster)
{
    return undo(fleet, cluster, 0);
}

tasks::Task* restartController(fleet::Fleet& fleet, const QString& cluster)
{
    return restart(fleet, cluster, "slurmctld", {});
}

tasks::Task* copyWithHead(fleet::Fleet& fleet, const QString& cluster)
{
    return copyFiles(fleet, cluster, {"head"});
}

tasks::Task* replaceHead(fleet::Fleet& fleet, const QString& cluster)
{
    return replaceNode(fleet, cluster, "head");
}

tasks::Task* renewEverything(fleet::Fleet& fleet, const QString& cluster)
{
    return renewCredential(fleet, cluster, "all");
}

} // namespace

const QList<ClusterAction>& clusterActions()
{
    using cluster::Ability;
    using enum ClusterAction::Opens;
    static const QList<ClusterAction> all{
        {"renew", "Renew the credentials…", Ability::Renew, Nothing, renew},
        {"revoke", "Renew, and revoke keys and logins…", Ability::ProveRenewal, Nothing,
         plainly(renewAndRevoke)},
        {"rotate", "Renew the password and all keys…", Ability::ManageAccess, Nothing,
         plainly(renewEverything)},
        {"secret", "Renew a secret…", Ability::RenewSecrets, Nothing, plainly(renewSecret)},
        {"adduser", "Add a user…", Ability::ManageAccess, Nothing, plainly(addUser)},
        {"importusers", "Import users from a roster…", Ability::Watch, Nothing, plainly(importUsers)},
        {"report", "Write a report…", Ability::Watch, Nothing, plainly(writeReport)},
        {"check", "Check the nodes from the inside", Ability::LogInAsAdmin, Nothing, plainly(checkNodes),
         true},
        {"setuplog", "Show the set-up log", Ability::ShowSetUp, SetUpLog},
        {"slurmlog", "Show the slurmctld log", Ability::LogInAsAdmin, ControllerLog},
        {"audit", "See who can get in", Ability::LogInAsAdmin, Nothing, plainly(audit)},
        {"undo", "Undo the last action…", Ability::Watch, Nothing, plainly(undoLast), true},
        {"pause", "Pause the rolling maintenance", Ability::PauseRoll, Nothing, plainly(pauseRoll)},
        {"goon", "Go on with the rolling maintenance…", Ability::ResumeRoll, Nothing, plainly(resumeRoll)},
        {"giveup", "Give up the rolling maintenance…", Ability::ResumeRoll, Nothing, plainly(abortRoll)},
        {"slurmctld", "Restart the controller…", Ability::Watch, Nothing, plainly(restartController)},
        {"copy", "Copy files to or from the head…", Ability::LogIn, Nothing, plainly(copyWithHead), true},
        {"admin", "Open a shell as the admin", Ability::LogInAsAdmin, AdminShell},
        {"shell", "Open a shell on the head", Ability::LogIn, Shell},
        {"change", "Change…", Ability::Change, ChangeForm, {}, true},
        {"upgrade", "Upgrade its module…", Ability::Upgrade, Nothing, plainly(upgrade)},
        {"newhead", "Replace the head…", Ability::KeepHome, Nothing, plainly(replaceHead)},
        {"movehome", "Move /home to a volume…", Ability::MoveHome, Nothing, plainly(moveHome)},
        {"clone", "New cluster like this…", Ability::Change, CopyForm},
        {"drift", "Look for drift", Ability::Change, Nothing, plainly(findDrift)},
        {"recover", "Recover…", Ability::Change, Nothing, recover},
        {"stop", "Stop…", Ability::Stop, Nothing, plainly(stop), true},
        {"start", "Start…", Ability::Start, Nothing, start, true},
        {"destroy", "Destroy…", Ability::Change, Nothing, plainly(destroy), true},
        {"keephome", "Destroy, and keep its home…", Ability::KeepHome, Nothing, plainly(destroyKeepingHome)},
        {"detach", "Detach…", Ability::Detach, Nothing, plainly(detach), true},
    };
    return all;
}

QList<ClusterAction> actionsFor(const Cluster& cluster)
{
    QList<ClusterAction> possible = clusterActions();
    possible.removeIf([&](const ClusterAction& action) { return !cluster::can(cluster, action.needs); });
    return possible;
}

const ClusterAction* actionCalled(const QString& name)
{
    for (const ClusterAction& action : clusterActions()) {
        if (action.name == name) {
            return &action;
        }
    }
    return nullptr;
}

tasks::Task* startAboutFinding(fleet::Fleet& fleet, const QString& cluster, const tables::Link& link)
{
    if (!link.view.isEmpty()) {
        return nullptr;
    }
    if (link.action == "acknowledge") {
        const bool isWarning = link.options["severity"] == nameOf(Severity::Warning);
        return acknowledge(fleet, {.cluster = cluster,
                                   .kind = link.argument,
                                   .subjects = link.targets,
                                   .severity = isWarning ? Severity::Warning : Severity::Critical});
    }
    if (link.action == "unacknowledge") {
        return withdrawAcknowledgement(fleet, cluster, link.argument, link.targets);
    }
    if (link.action == "restart") {
        return restart(fleet, cluster, link.argument, link.targets);
    }
    return link.action == "renew key" ? renewCredential(fleet, cluster, link.argument) : nullptr;
}

QStringList shellWords(const QString& cluster, const QStringList& flags)
{
    const QString waitAfterFailure = R"("$@" || { printf '\nPress Enter to close.'; read -r _; })";
    const QString program = QCoreApplication::applicationDirPath() + "/hpcdeck";
    return QStringList{"/bin/sh", "-c", waitAfterFailure, "sh", program, "ssh", cluster} + flags;
}

} // namespace hpcdeck::actions
