#include "models/actions/maintenance_tasks.h"

#include "models/actions/launch.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/maintenance/copy.h"
#include "services/maintenance/restart.h"
#include "services/maintenance/roll.h"
#include "services/maintenance/run.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/host_list.h"
#include <QFileInfo>

#include <QDir>

namespace hpcdeck::actions {
namespace {

using FieldKind = FormField::Kind;

slurm::SharedSnapshot lastSeen(const fleet::Fleet& fleet, const QString& name)
{
    const monitor::SharedView view = fleet.view(name);
    return view ? view->snapshot : std::make_shared<slurm::Snapshot>();
}

FormField nodesField(const QStringList& nodes, const slurm::Snapshot& now)
{
    FormField field{.name = "nodes",
                    .label = "Nodes",
                    .kind = FieldKind::Nodes,
                    .value = slurm::foldHostList(nodes),
                    .example = "n[01-04]",
                    .required = true};
    for (const slurm::Node& node : now.nodes) {
        field.choices << node.name;
    }
    return field;
}

// Its errors are about the field of that name.
auto readField(const QString& name, const FormValues& values, const auto& read)
{
    try {
        return read(values[name]);
    } catch (const Error& error) {
        throw Error::input(error.summary(), error.why(), error.advice(), name);
    }
}

QStringList nodesInForm(const FormValues& values)
{
    return readField("nodes", values, maintenance::nodesIn);
}

int countInForm(const QString& name, const FormValues& values)
{
    if (const int count = values[name].toInt(); count > 0) {
        return count;
    }
    throw Error::input("Give a whole number, 1 or more.", {}, {}, name);
}

std::chrono::seconds timeLimitInForm(const FormValues& values)
{
    const qint64 seconds = secondsInSpan(values["timeout"], "timeout").value_or(0);
    if (seconds < 1 || seconds > 86'400) {
        throw Error::input("Give a time of up to a day, such as 90s, 10min or 2h.", {}, {}, "timeout");
    }
    return std::chrono::seconds(seconds);
}

store::Roll rollInForm(const FormValues& values)
{
    return {.batch = countInForm("batch", values),
            .command = values["command"],
            .reboot = !values["reboot"].isEmpty(),
            .check = values["check"],
            .maxFailures = countInForm("failures", values),
            .timeoutSeconds = static_cast<int>(timeLimitInForm(values).count()),
            .waiting = slurm::foldHostList(nodesInForm(values))};
}

Result runCommand(const maintenance::RunRequest& request, Services& services, Progress& progress)
{
    const QString where = counted(request.nodes.size(), "node");
    progress.require({.title = "Run this command on " + slurm::briefHostList(request.nodes, 60) + '?',
                      .detail = "It starts at once on " + where +
                                ", beside any running jobs, and is stopped after " +
                                spanInWords(request.limits.time.count()) + '.',
                      .command = request.command});
    progress.step("Waiting for " + where);
    const QList<maintenance::LikeAnswers> groups = maintenance::runOnNodes(request, services, progress);
    if (request.nodes.size() > 1) {
        progress.output("\nNodes with identical output:\n" + maintenance::textOf(groups));
    }
    qsizetype failed = 0;
    QString cause;
    for (const maintenance::LikeAnswers& group : groups) {
        if (!group.answer.ok()) {
            failed += group.nodes.size();
            cause = slurm::briefHostList(group.nodes) + ": " + group.answer.failure();
        }
    }
    if (failed > 0) {
        throw Error("The command failed on " + grouped(failed) + " of " + where + '.', cause, {});
    }
    return {"The command succeeded on " + where + '.'};
}

} // namespace

tasks::Task* runOnNodes(fleet::Fleet& fleet, const QString& name, const QStringList& nodes)
{
    const QList<FormField> fields{{.name = "command",
                                   .label = "Command",
                                   .help = "It is run by /bin/sh, as the account that hpcdeck logs in with.",
                                   .example = "uname -r",
                                   .required = true},
                                  nodesField(nodes, *lastSeen(fleet, name)),
                                  {.name = "timeout",
                                   .label = "Time limit",
                                   .help = "For each node.",
                                   .value = "1min",
                                   .required = true}};
    const auto requestIn = [name](const FormValues& values) {
        return maintenance::RunRequest{
            name, nodesInForm(values), values["command"], {.time = timeLimitInForm(values), .streams = true}};
    };
    const auto check = [requestIn](const FormValues& values) {
        return FormImpact{
            {"It runs on " + counted(requestIn(values).nodes.size(), "node") + ", beside any running jobs."}};
    };
    return launchForm(fleet, name, {}, {.title = "Run a command", .form = {fields, check}},
                      [requestIn](const Answer& filled, Services& services, Progress& progress) {
                          return runCommand(requestIn(filled.values), services, progress);
                      });
}

tasks::Task* copyFiles(fleet::Fleet& fleet, const QString& name, const QStringList& nodes)
{
    static const QStringList ways{"From this machine to the nodes", "From the nodes to this machine"};
    const QList<FormField> fields{
        {.name = "way",
         .label = "Direction",
         .kind = FieldKind::Choice,
         .value = ways.first(),
         .choices = ways},
        {.name = "here",
         .label = "On this machine",
         .help = "A file or a folder.",
         .kind = FieldKind::File,
         .example = "~/data",
         .required = true},
        {.name = "there", .label = "On the nodes", .example = "/tmp/", .required = true},
        nodesField(nodes, *lastSeen(fleet, name))};
    const auto requestIn = [name](const FormValues& values) {
        const QString here = typedPath(values["here"]);
        const QString there = slurm::foldHostList(nodesInForm(values)) + ':' + values["there"];
        const bool isUpload = values["way"] == ways.first();
        if (isUpload && !QFileInfo::exists(here)) {
            throw Error::input("There is no such file or folder.", {}, {}, "here");
        }
        return maintenance::CopyRequest{name, isUpload ? here : there, isUpload ? there : here};
    };
    const auto check = [requestIn](const FormValues& values) {
        const maintenance::CopyRequest request = requestIn(values);
        const bool isWhole = !values["here"].isEmpty() && !values["there"].isEmpty();
        return isWhole ? FormImpact{{request.source + " is copied to " + request.target + '.'},
                                    {"Files of the same name are overwritten."}}
                       : FormImpact();
    };
    return launchForm(fleet, name, {}, {.title = "Copy files", .verb = "Copy", .form = {fields, check}},
                      [requestIn](const Answer& filled, Services& services, Progress& progress) {
                          const qint64 bytes =
                              maintenance::copy(requestIn(filled.values), services, progress);
                          return Result{"Copied " + QLocale::c().formattedDataSize(bytes, 1) + '.'};
                      });
}

tasks::Task* restart(fleet::Fleet& fleet, const QString& name, const QString& service,
                     const QStringList& nodes)
{
    const auto restartDaemon = [=](const QString& daemon, Services& services, Progress& progress) {
        maintenance::restart({name, daemon, nodes}, services, progress);
        return Result{daemon + " is restarted."};
    };
    if (!service.isEmpty()) {
        return launch(fleet, name, "Restarting " + service, {}, std::bind_front(restartDaemon, service));
    }
    const FormField which{.name = "daemon",
                          .label = "Daemon",
                          .kind = FieldKind::Choice,
                          .value = "slurmd",
                          .choices = {"slurmd", "munge"}};
    return launchForm(fleet, name, {},
                      {.title = "Restart a daemon on " + slurm::briefHostList(nodes, 40), .form = {{which}}},
                      [restartDaemon](const Answer& filled, Services& services, Progress& progress) {
                          return restartDaemon(filled.values["daemon"], services, progress);
                      });
}

tasks::Task* roll(fleet::Fleet& fleet, const QString& name, const QStringList& nodes)
{
    const slurm::SharedSnapshot now = lastSeen(fleet, name);
    const QList<FormField> fields{
        {.name = "command",
         .label = "Command",
         .help =
             "It runs on each node once that node's jobs have ended. It is stored, so put no secret in it.",
         .example = "sudo apt-get -y upgrade"},
        {.name = "reboot", .label = "Reboot each node", .kind = FieldKind::Switch},
        {.name = "check",
         .label = "Check",
         .help = "A command that must succeed afterwards. Without one, a test job is run.",
         .example = "nvidia-smi"},
        nodesField(nodes, *now),
        {.name = "batch", .label = "Nodes at a time", .value = "1", .required = true},
        {.name = "failures",
         .label = "Stop after failures",
         .help = "A node that fails stays drained.",
         .value = "1",
         .required = true},
        {.name = "timeout",
         .label = "Time limit",
         .help = "For each command, reboot and check.",
         .value = "30min",
         .required = true}};
    const auto check = [now](const FormValues& values) {
        const store::Roll planned = rollInForm(values);
        const QStringList all = nodesInForm(values);
        const QString pace = "Up to " + grouped(std::min<qsizetype>(planned.batch, all.size())) + " of " +
                             counted(all.size(), "node") +
                             " will be out of service at a time. No job is ended.";
        return FormImpact{QStringList(pace) + slurm::impactOf({.nodes = all}, *now).sentences.mid(0, 1)};
    };
    return launchForm(
        fleet, name, {}, {.title = "Rolling maintenance", .form = {fields, check}},
        [name](const Answer& filled, Services& services, Progress& progress) {
            return Result{maintenance::outcomeOf(
                maintenance::startRoll(name, rollInForm(filled.values), services, progress), name)};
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
    return launch(fleet, name, "Pausing", {}, [name](Services& services, Progress& progress) {
        progress.require({.title = "Pause the rolling maintenance of " + name + '?',
                          .detail = "The nodes that are being worked on are finished first."});
        maintenance::pauseRoll(name, services);
        return Result{"The roll will pause when its current nodes are back in service."};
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
