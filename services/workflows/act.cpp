#include "services/workflows/act.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/actions/undo.h"
#include "services/slurm/host_list.h"
#include "services/workflows/enforce.h"

namespace hpcdeck::workflows {
namespace {

// The command that writes a change of a partition to slurm.conf; empty for any other, or where the cluster
// has none.
QStringList keepingOf(const QStringList& words, const Cluster& cluster)
{
    if (!words.value(2).startsWith("PartitionName=") ||
        !cluster::can(cluster, cluster::Ability::KeepPartitions)) {
        return {};
    }
    QStringList keeping{"sudo", "-n", "/etc/hpc/partitions.sh", "keep", words[2].section('=', 1)};
    for (const QString& option : words.mid(3)) {
        keeping << option.section('=', 0, 0);
    }
    return keeping;
}

slurm::Action actionOf(const ActionRequest& request, const slurm::Snapshot& now)
{
    slurm::Action action =
        slurm::makeAction(*request.set, request.verb, request.targets, request.values, now);
    if (request.isUnattended && action.doubt) {
        action.doubt->raise();
    }
    return action;
}

slurm::Slurm::Attempt sendAction(const slurm::Action& action, const QList<QStringList>& commands,
                                 slurm::Slurm& slurm)
{
    if (action.condition) {
        return slurm.attemptIf(action.condition(), commands);
    }
    slurm::Slurm::Attempt attempt{.isSent = true};
    for (const QStringList& words : commands) {
        const std::optional<Error> refusal = slurm.attempt(words);
        attempt.refusal = attempt.refusal ? attempt.refusal : refusal;
        if (refusal && action.stopsAtRefusal) {
            break;
        }
    }
    return attempt;
}

// Empty where nothing was sent, as its targets are no longer as they were seen.
std::optional<slurm::Report> sendAndReadBack(const Proposal& proposal, const Cluster& cluster,
                                             slurm::Slurm& slurm, const store::Journal::WriteDown& writeDown)
{
    const slurm::Action& action = proposal.action;
    const QList<QStringList> commands = commandsFor(action.commands, cluster);
    const auto remember = [&](const QList<slurm::Outcome>& outcomes) {
        if (proposal.undoes == 0) {
            writeDown(commands.isEmpty() ? action.title : shownCommands(commands),
                      slurm::overwrittenBy(action, outcomes));
        }
    };
    slurm::Slurm::Attempt attempt;
    const auto send = [&](const QList<slurm::Outcome>& intended) {
        remember(intended);
        attempt = sendAction(action, commands, slurm);
        if (!attempt.isSent) {
            remember({});
        }
    };
    QList<slurm::Outcome> outcomes;
    try {
        outcomes = action.readBack(slurm, send);
    } catch (const Error& error) {
        if (!attempt.isSent) {
            throw;
        }
        throw Error("The command was sent, but hpcdeck cannot read its result.", error.cause(),
                    "Check the cluster before you try again. " + error.advice());
    }
    if (!attempt.isSent) {
        return std::nullopt;
    }
    remember(outcomes);
    for (const QString& name : proposal.leftAlone) {
        outcomes << slurm::Outcome{name, slurm::Outcome::Result::LeftAlone};
    }
    return slurm::Report{action.title, slurm::actionSetOf(action.noun).wordForOne(), outcomes,
                         attempt.refusal};
}

// Throws where the action would now drop a reason, or end a job, that its review did not show.
void requireNoFurtherLoss(const Proposal& reviewed, const Proposal& fresh)
{
    const QString advice = "Nothing has changed. Run it again to review it as it is now.";
    for (const QString& name : fresh.action.dropsReasons ? fresh.request.targets : QStringList()) {
        const slurm::Node* was = reviewed.seen->node(name);
        const slurm::Node* is = fresh.seen->node(name);
        const bool isNew = is != nullptr && slurm::isTakenOut(*is) && !slurm::isDownBySlurm(*is) &&
                           (was == nullptr || !slurm::isOutFor(*was, is->reason));
        if (isNew) {
            throw Error(name + " was taken out of service meanwhile.",
                        "Its reason is “" + is->reason.left(200) + "”.", advice);
        }
    }
    if (fresh.impact.jobsEnded > 0 && !fresh.request.isUnattended) {
        const QSet<QString> shown(reviewed.impact.jobs.begin(), reviewed.impact.jobs.end());
        for (const QString& job : fresh.impact.jobs) {
            if (!shown.contains(job)) {
                throw Error("Job " + job + " has started there meanwhile.", "The action would end it.",
                            advice);
            }
        }
    }
}

Proposal refitted(const Proposal& reviewed, const Cluster& cluster, slurm::Slurm& slurm, Services& services)
{
    Progress toItsEnd;
    if (reviewed.undoes != 0) {
        return proposeUndo(cluster, reviewed.undoes, slurm, services, toItsEnd);
    }
    Proposal fresh = propose(reviewed.request, slurm, toItsEnd);
    requireNoFurtherLoss(reviewed, fresh);
    return fresh;
}

slurm::Report act(const Proposal& reviewed, const Cluster& cluster, slurm::Slurm& slurm, Services& services,
                  Progress& progress)
{
    // Stopped this early, nothing has happened and nothing is journalled. Later it runs to its end.
    progress.throwIfCancelled();
    progress.step("Waiting for Slurm");
    // A review may have been open for long. An action's condition tells of a change in its nodes, but not of
    // these.
    const slurm::Effect& effect = reviewed.action.effect;
    const bool endsJobsOfNodes = effect.onJobs == slurm::Effect::Jobs::End && !effect.nodes.isEmpty();
    Proposal proposal =
        reviewed.undoes != 0 || endsJobsOfNodes ? refitted(reviewed, cluster, slurm, services) : reviewed;

    std::optional<slurm::Report> report;
    const auto work = [&](const store::Journal::WriteDown& writeDown) {
        report = sendAndReadBack(proposal, cluster, slurm, writeDown);
        for (int looks = 1; !report; ++looks) {
            if (looks == slurm::Slurm::mostLooks) {
                throw slurm::nodesKeepChanging();
            }
            proposal = refitted(reviewed, cluster, slurm, services);
            report = sendAndReadBack(proposal, cluster, slurm, writeDown);
        }
        if (const std::optional<Error> failure = report->failure()) {
            failure->raise();
        }
        services.journal.noteUndone(proposal.undoes);
    };
    try {
        const QList<QStringList> commands = commandsFor(proposal.action.commands, cluster);
        const QString detail = commands.isEmpty() ? proposal.action.title : shownCommands(commands);
        services.journal.actUndoably(
            {.cluster = cluster.name, .operation = proposal.action.name, .detail = detail}, work);
    } catch (const Error&) {
        // That failure is the report's to tell.
        if (!report) {
            throw;
        }
    }
    return report.value();
}

QString askForDefaultTime(const slurm::Impact& impact, Progress& progress)
{
    const FormField limit{.name = "default_time",
                          .label = "Default time limit",
                          .help = "A job that gives no --time gets this limit, and Slurm ends it then.",
                          .value = impact.suggestedLimit,
                          .required = true};
    const auto check = [](const FormValues& values) {
        slurm::timeLimitFrom(values["default_time"], "default_time");
        return FormImpact();
    };
    const Question question{
        .kind = Question::Kind::Form, .title = "Set a default time limit", .form = {{limit}, check}};
    return progress.fillIn(question).value(limit.name);
}

// Each is an action with a review of its own.
void setDefaultTimes(const slurm::Impact& impact, const Cluster& cluster, const Borrow& borrow,
                     Services& services, Progress& progress)
{
    const QString limit = askForDefaultTime(impact, progress);
    for (const QString& partition : impact.blockedPartitions) {
        const ActionRequest request{
            &slurm::partitionActions(), "set", {partition}, {{"default_time", limit}}};
        Proposal proposal;
        borrow([&](slurm::Slurm& slurm) { proposal = propose(request, slurm, progress); });
        if (const std::optional<Error> failure =
                reviewAndAct(proposal, cluster, borrow, services, progress).failure()) {
            failure->raise();
        }
    }
}

QString noteOnLeftAlone(const Proposal& proposal)
{
    const QStringList& names = proposal.leftAlone;
    const QString list = proposal.action.noun == "node"
                             ? slurm::briefHostList(names, 200)
                             : names.mid(0, 20).join(", ") + (names.size() > 20 ? " and more" : "");
    return counted(names.size(), proposal.action.noun) + (names.size() == 1 ? " has" : " have") +
           " changed since, and is left as it is: " + list + '.';
}

// One that ends jobs says so.
QString buttonOf(const Proposal& proposal)
{
    const slurm::Action& action = proposal.action;
    const QString jobs = counted(proposal.impact.jobsEnded, "job");
    if (proposal.impact.jobsEnded == 0) {
        return action.title.section(' ', 0, 0);
    }
    return action.effect.onJobs == slurm::Effect::Jobs::Restart ? "Kill and requeue " + jobs : "Kill " + jobs;
}

} // namespace

void requireActions(const Cluster& cluster)
{
    if (cluster.preferences.actions == "off") {
        throw Error("Actions are turned off for " + cluster.name + '.', {},
                    "`hpcdeck set --cluster " + cluster.name + " actions direct` (or sudo) turns them on.");
    }
}

void requireSound(const ActionRequest& request, const Cluster& cluster)
{
    actionOf(request, {});
    requireActions(cluster);
}

Proposal propose(const ActionRequest& request, slurm::Slurm& slurm, Progress& progress)
{
    const slurm::SharedSnapshot now = slurm.snapshot(progress, slurm::queriesForImpact(*request.set));
    Proposal proposal{.action = actionOf(request, *now), .request = request, .seen = now};
    proposal.impact = slurm::impactOf(proposal.action.effect, *now);
    return proposal;
}

Proposal proposeUndo(const Cluster& cluster, qint64 entry, slurm::Slurm& slurm, Services& services,
                     Progress& progress)
{
    const std::optional<store::JournalEntry> done = services.journal.toUndo(cluster.name, entry);
    if (!done) {
        throw Error::input(entry == 0 ? "There is no action on " + cluster.name + " to undo."
                                      : "That entry cannot be undone.",
                           {}, "Only the last 100 actions in Slurm can be undone, and each only once.");
    }
    slurm::Undoing undoing = slurm::undoingOf(done->inputs, slurm);
    undoing.action.notes << "It was done " + relativeTime(done->started) + ", by " + done->user + '.';
    if (!done->finished.isValid()) {
        undoing.action.notes
            << "The action was interrupted, so only the part that Slurm carried out is restored.";
    }
    Proposal proposal{.action = undoing.action, .undoes = done->id, .leftAlone = undoing.changed};
    const slurm::Effect& effect = proposal.action.effect;
    if (!effect.nodes.isEmpty() || !effect.jobs.isEmpty()) {
        const slurm::ActionSet& set = effect.jobs.isEmpty() ? slurm::nodeActions() : slurm::jobActions();
        proposal.impact = slurm::impactOf(effect, *slurm.snapshot(progress, slurm::queriesForImpact(set)));
    }
    return proposal;
}

QList<QStringList> commandsFor(QList<QStringList> commands, const Cluster& cluster)
{
    requireActions(cluster);
    const store::Preferences& own = cluster.preferences;
    QList<QStringList> keepings;
    for (QStringList& words : commands) {
        keepings << keepingOf(words, cluster);
        // sudo would drop SLURM_CLUSTERS.
        if (!own.slurmCluster.isEmpty() && words.first() != u"sacctmgr") {
            words.insert(1, "--clusters=" + own.slurmCluster);
        }
        if (own.actions == "sudo") {
            words = QStringList{"sudo", "-n"} + words;
        }
    }
    keepings.removeAll(QStringList());
    return commands + keepings;
}

QString shownCommands(const QList<QStringList>& commands)
{
    constexpr qsizetype mostShown = 4;
    const bool areFew = commands.size() <= mostShown && commands.value(0).join(' ').size() < 500;
    QStringList lines;
    for (const QStringList& words : commands.mid(0, areFew ? mostShown : 1)) {
        lines << shellCommand(words);
    }
    const qsizetype more = commands.size() - lines.size();
    return lines.join("; ") +
           (more > 0 ? " # and " + counted(more, "more such command") + " for the rest" : QString());
}

Question reviewOf(const Proposal& proposal, const Cluster& cluster)
{
    const slurm::Action& action = proposal.action;
    Question question{.title = action.title + " on " + cluster.name + '?',
                      .detail = (proposal.impact.sentences + action.notes).join('\n'),
                      .command = shownCommands(commandsFor(action.commands, cluster)),
                      .warnings = proposal.impact.warnings,
                      .verb = buttonOf(proposal),
                      .isGrave = proposal.impact.jobsEnded > 0};
    if (action.noun == "partition" && !cluster::can(cluster, cluster::Ability::KeepPartitions)) {
        question.detail += "\nThe controller forgets this when it restarts or is reconfigured. To keep it, "
                           "put it in slurm.conf too.";
        question.detail = question.detail.trimmed();
    }
    if (!action.lacksOptions.isEmpty()) {
        question.warnings << warningOfLackingOptions(action.lacksOptions, cluster);
    }
    if (action.doubt) {
        question.warnings << action.doubt->cause().replace('\n', ' ');
    }
    if (!proposal.leftAlone.isEmpty()) {
        question.warnings << noteOnLeftAlone(proposal);
    }
    if (!action.irreversible.isEmpty() && proposal.undoes == 0) {
        question.warnings << "It cannot be undone: " + action.irreversible + '.';
    } else if (proposal.impact.jobsEnded > 0) {
        question.warnings << "An undo cannot bring back a job that was ended.";
    }
    if (action.keepsReasons) {
        question.choices << Choice{"o", "Overwrite older reasons"};
    }
    if (const slurm::Impact& impact = proposal.impact; !impact.blockedPartitions.isEmpty()) {
        question.warnings << "A default time lets such jobs start until that long before it: `" +
                                 shellCommand({"hpcdeck", "partition", "set", cluster.name,
                                               impact.blockedPartitions.first()}) +
                                 " default_time=" + impact.suggestedLimit + "`.";
        question.choices << Choice{"l", "Set a default time first"};
    }
    return question;
}

slurm::Report reviewAndAct(Proposal proposal, const Cluster& cluster, const Borrow& borrow,
                           Services& services, Progress& progress)
{
    const QString choice = progress.choose(reviewOf(proposal, cluster));
    if (choice == "o") {
        proposal.request.values.remove("keep-reasons");
        proposal.request.values["no-keep-reasons"] = "true";
        proposal.action = actionOf(proposal.request, *proposal.seen);
    } else if (choice == "l") {
        setDefaultTimes(proposal.impact, cluster, borrow, services, progress);
    }
    slurm::Report report;
    borrow([&](slurm::Slurm& slurm) { report = act(proposal, cluster, slurm, services, progress); });
    const bool isToLast =
        proposal.action.noun == "partition" && cluster::can(cluster, cluster::Ability::KeepPartitions);
    if (isToLast && report.refusal && !report.failure()) {
        throw Error("The partition is changed only until the controller restarts.",
                    "slurm.conf could not be written: " + report.refusal->why(),
                    "Fix that on the head, and run this again.");
    }
    if (!proposal.action.lacksOptions.isEmpty() && !report.failure()) {
        offerEnforcement(cluster, borrow, services, progress);
    }
    return report;
}

} // namespace hpcdeck::workflows
