#include "models/actions/maintenance_tasks.h"

#include "models/actions/launch.h"
#include "services/core/text.h"
#include "services/maintenance/copy.h"
#include "services/maintenance/restart.h"
#include "services/maintenance/roll.h"
#include "services/maintenance/run.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"
#include "services/workflows/pool.h"

#include <QDir>

namespace hpcdeck::actions {
namespace {

using Proposer = std::function<workflows::Proposal(const Cluster&, slurm::Slurm&, Services&, Progress&)>;

// It borrows the watch's connection, but not for as long as the review takes.
tasks::Task* proposeAndAct(fleet::Fleet& fleet, const QString& name, const QString& title,
                           const Proposer& propose)
{
    const auto work = [=, watch = fleet.watch(name)](Services& services, Progress& progress) {
        const Cluster cluster = services.store.cluster(name);
        workflows::requireActions(cluster);
        if (!watch) {
            throw Error(name + " is not connected yet.", {}, "Try again once its views are filled.");
        }
        const auto borrow = [&](const std::function<void(slurm::Slurm&)>& step) {
            progress.step("Waiting for the connection");
            watch->borrow(step, progress);
        };
        workflows::Proposal proposal;
        borrow([&](slurm::Slurm& slurm) { proposal = propose(cluster, slurm, services, progress); });
        const slurm::Report report = workflows::reviewAndAct(proposal, cluster, borrow, services, progress);
        if (const std::optional<Error> failure = report.failure()) {
            failure->raise();
        }
        return Result{proposal.action.title + ": done. " + report.text()};
    };
    // Their order matters: a resume must not overtake the drain before it.
    return launch(fleet, name, title, {"actions on " + name}, work);
}

int askForCount(const QString& title, const QString& detail, Progress& progress)
{
    for (QString problem;; problem = "That is no whole number from 1.\n") {
        const QString typed = progress.askForText(title, problem + detail + " Leave it empty for 1.", "1");
        if (const int count = typed.isEmpty() ? 1 : typed.toInt(); count > 0) {
            return count;
        }
    }
}

store::Roll askForRoll(const QStringList& nodes, Progress& progress)
{
    store::Roll roll{.waiting = slurm::foldHostList(nodes)};
    roll.command = progress.askForText("Which command should " + slurm::briefHostList(nodes, 40) + " get?",
                                       "It runs on each node once that is empty. It is stored, so give it no "
                                       "secret. Leave it empty for none.",
                                       "sudo apt-get -y upgrade");
    roll.reboot = progress.choose({.kind = Question::Kind::Choice,
                                   .title = "Reboot each node?",
                                   .choices = {{"r", "Reboot"}, {"k", "Keep it running"}}}) == "r";
    roll.check = progress.askForText("How is a node checked afterwards?",
                                     "Give a command that must succeed on it. Leave it empty for a test job.",
                                     "nvidia-smi");
    if (nodes.size() > 1) {
        roll.batch =
            askForCount("How many nodes at a time?", "That many are out of service at once.", progress);
        roll.maxFailures =
            askForCount("Stop after how many failures?", "A node that fails stays drained.", progress);
    }
    return roll;
}

} // namespace

tasks::Task* act(fleet::Fleet& fleet, const QString& name, const slurm::ActionSet& set,
                 const slurm::ActionSpec& spec, const QStringList& targets, const slurm::ActionValues& values)
{
    const workflows::ActionRequest request{
        &set, spec.verb, spec.makesTarget ? QStringList(values["name"].trimmed()) : targets, values};
    const QString title = spec.label() + ' ' + set.describe(request.targets);
    if (workflows::switchesPool(request, fleet.summary(name).value_or(fleet::Summary()).cluster)) {
        return operate(fleet, name, title, [name, request, title](Services& services, Progress& progress) {
            workflows::switchPool(request, services.store.cluster(name), false, services, progress);
            return Result{title + ": done."};
        });
    }
    // The action is made inside the task, so that what is wrong with it shows there.
    const auto propose = [request](const Cluster&, slurm::Slurm& slurm, Services&, Progress& progress) {
        return workflows::propose(request, slurm, progress);
    };
    return proposeAndAct(fleet, name, title, propose);
}

tasks::Task* undo(fleet::Fleet& fleet, const QString& name, qint64 entry)
{
    return proposeAndAct(
        fleet, name, "Undo",
        [entry](const Cluster& cluster, slurm::Slurm& slurm, Services& services, Progress& progress) {
            return workflows::proposeUndo(cluster, entry, slurm, services, progress);
        });
}

tasks::Task* runOnNodes(fleet::Fleet& fleet, const QString& name, const QStringList& nodes)
{
    const QString where = slurm::briefHostList(nodes, 40);
    return launch(fleet, name, "Running a command on " + where, {},
                  [=](Services& services, Progress& progress) {
                      const QString command =
                          progress.askForText("Which command should " + where + " run?",
                                              "It runs at once, beside any jobs, and each node gets a "
                                              "minute. Nodes with identical output are grouped.",
                                              "uname -r");
                      progress.step("Waiting for " + counted(nodes.size(), "node"));
                      const QList<maintenance::LikeAnswers> groups =
                          maintenance::runOnNodes({name, nodes, command}, services, progress);
                      progress.output(maintenance::textOf(groups));
                      qsizetype failed = 0;
                      for (const maintenance::LikeAnswers& group : groups) {
                          failed += group.answer.ok() ? 0 : group.nodes.size();
                      }
                      if (failed > 0) {
                          throw Error("The command has failed on " + grouped(failed) + " of " +
                                          counted(nodes.size(), "node") + '.',
                                      {}, {});
                      }
                      return Result{counted(nodes.size(), "node") + " gave " +
                                    counted(groups.size(), "answer", "different answers") + '.'};
                  });
}

tasks::Task* copyFiles(fleet::Fleet& fleet, const QString& name, const QStringList& nodes)
{
    return launch(fleet, name, "Copying", {}, [=](Services& services, Progress& progress) {
        const QString where = slurm::briefHostList(nodes, 40);
        const bool isUpload = progress.choose({.kind = Question::Kind::Choice,
                                               .title = "Copy to or from " + where + '?',
                                               .choices = {{"t", "To there"}, {"f", "From there"}}}) == "t";
        QString here = progress.askForText(isUpload ? "Which file or folder of this machine?"
                                                    : "Into which folder of this machine?",
                                           {}, "~/");
        here = here.startsWith('~') ? here.mid(1).prepend('.') : here;
        here = QDir::home().absoluteFilePath(here);
        const QString there = slurm::foldHostList(nodes) + ':' +
                              progress.askForText(isUpload ? "To which path on " + where + '?'
                                                           : "Which file or folder of " + where + '?',
                                                  "A file of that name is overwritten.", "/tmp/");
        const qint64 bytes =
            maintenance::copy({name, isUpload ? here : there, isUpload ? there : here}, services, progress);
        return Result{"Copied " + QLocale::c().formattedDataSize(bytes, 1) + '.'};
    });
}

tasks::Task* restart(fleet::Fleet& fleet, const QString& name, const QString& service,
                     const QStringList& nodes)
{
    return launch(fleet, name, "Restarting " + (service.isEmpty() ? "a daemon" : service), {},
                  [=](Services& services, Progress& progress) {
                      maintenance::RestartRequest request{name, service, nodes};
                      if (service.isEmpty()) {
                          const Question which{.kind = Question::Kind::Choice,
                                               .title =
                                                   "Restart what on " + slurm::briefHostList(nodes, 40) + '?',
                                               .choices = {{"s", "slurmd"}, {"m", "munge"}}};
                          request.service = progress.choose(which) == "m" ? "munge" : "slurmd";
                      }
                      maintenance::restart(request, services, progress);
                      return Result{request.service + " is restarted."};
                  });
}

tasks::Task* roll(fleet::Fleet& fleet, const QString& name, const QStringList& nodes)
{
    return launch(fleet, name, "Rolling maintenance", {}, [=](Services& services, Progress& progress) {
        return Result{maintenance::outcomeOf(
            maintenance::startRoll(name, askForRoll(nodes, progress), services, progress), name)};
    });
}

tasks::Task* resumeRoll(fleet::Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Rolling maintenance", {}, [name](Services& services, Progress& progress) {
        progress.require({.title = "Go on with the rolling maintenance of " + name + '?', .verb = "Go on"});
        return Result{maintenance::outcomeOf(maintenance::resumeRoll(name, services, progress), name)};
    });
}

tasks::Task* pauseRoll(fleet::Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Pausing", {}, [name](Services& services, Progress&) {
        maintenance::pauseRoll(name, services);
        return Result{"The roll stops once the nodes in hand are back."};
    });
}

tasks::Task* abortRoll(fleet::Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Giving up the roll", {}, [name](Services& services, Progress& progress) {
        maintenance::abortRoll(name, services, progress);
        return Result{"The rolling maintenance is given up."};
    });
}

} // namespace hpcdeck::actions
