#include "services/workflows/act.h"

#include "services/core/text.h"
#include "services/slurm/actions/undo.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::workflows {
namespace {

slurm::Report sendAndReadBack(const slurm::Action& action, const QList<QStringList>& commands,
                              slurm::Slurm& slurm)
{
    slurm::Report report{action.title, action.noun};
    bool isSent = false;
    const auto send = [&] {
        for (const QStringList& words : commands) {
            const std::optional<Error> refusal = slurm.attempt(words);
            report.refusal = report.refusal ? report.refusal : refusal;
        }
        isSent = true;
    };
    try {
        report.outcomes = action.readBack(slurm, send);
    } catch (const Error& error) {
        if (!isSent) {
            throw;
        }
        throw Error("The command was sent, and its outcome cannot be read.", error.cause(),
                    "Look before you try again. " + error.advice());
    }
    return report;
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

void requireSound(const ActionRequest& request, const Cluster& cluster, bool isUnattended)
{
    const slurm::Action action =
        slurm::makeAction(*request.set, request.verb, request.targets, request.values);
    if (isUnattended && action.ambiguity) {
        action.ambiguity->raise();
    }
    requireActions(cluster);
}

Proposal propose(const ActionRequest& request, slurm::Slurm& slurm, Progress& progress)
{
    const slurm::SharedSnapshot now = slurm.snapshot(progress, slurm::queriesForImpact(*request.set));
    Proposal proposal{slurm::makeAction(*request.set, request.verb, request.targets, request.values, *now)};
    proposal.impact = slurm::impactOf(proposal.action.effect, *now);
    if (proposal.action.keepsReasons) {
        slurm::ActionValues values = request.values;
        values.remove("keep-reasons");
        proposal.overwriting = slurm::makeAction(*request.set, request.verb, request.targets, values, *now);
    }
    return proposal;
}

Proposal proposeUndo(const Cluster& cluster, qint64 entry, slurm::Slurm& slurm, Services& with,
                     Progress& progress)
{
    const std::optional<store::JournalEntry> done = with.journal.toUndo(cluster.name, entry);
    if (!done) {
        throw Error::input(
            entry == 0 ? "There is no action on " + cluster.name + " to undo."
                       : "That entry cannot be undone.",
            {},
            "Only actions on nodes, jobs, partitions and reservations can be, once, and only the last 100.");
    }
    slurm::Undoing undoing = slurm::undoingOf(done->inputs, slurm);
    undoing.action.notes << "It was done " + relativeTime(done->started) + ", by " + done->user + '.';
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
    for (QStringList& words : commands) {
        // sudo would drop SLURM_CLUSTERS.
        if (!own.slurmCluster.isEmpty()) {
            words.insert(1, "--clusters=" + own.slurmCluster);
        }
        if (own.actions == "sudo") {
            words = QStringList{"sudo", "-n"} + words;
        }
    }
    return commands;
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
    if (action.ambiguity) {
        question.warnings << action.ambiguity->cause().replace('\n', ' ');
    }
    if (!proposal.leftAlone.isEmpty()) {
        question.warnings << noteOnLeftAlone(proposal);
    }
    if (!action.irreversible.isEmpty() && proposal.undoes == 0) {
        question.warnings << "It cannot be undone: " + action.irreversible + '.';
    } else if (proposal.impact.jobsEnded > 0) {
        question.warnings << "An undo brings no job back.";
    }
    if (proposal.overwriting) {
        question.choices << Choice{"o", "Overwrite older reasons"};
    }
    return question;
}

void review(Proposal& proposal, const Cluster& cluster, Progress& progress)
{
    if (progress.choose(reviewOf(proposal, cluster)) == "o" && proposal.overwriting) {
        proposal.action = *proposal.overwriting;
    }
}

slurm::Report act(const Proposal& proposal, const Cluster& cluster, slurm::Slurm& slurm, Services& with,
                  Progress& progress)
{
    const slurm::Action& action = proposal.action;
    const QList<QStringList> commands = commandsFor(action.commands, cluster);
    // Stopped this early, nothing has happened and nothing is journalled. Later it runs to its end.
    progress.throwIfCancelled();
    progress.step("Waiting for Slurm");
    std::optional<slurm::Report> report;
    const auto work = [&](QJsonObject& overwritten) {
        report = sendAndReadBack(action, commands, slurm);
        if (proposal.undoes == 0) {
            overwritten = slurm::overwrittenBy(action, report->outcomes);
        }
        if (const std::optional<Error> failure = report->failure()) {
            failure->raise();
        }
        with.journal.noteUndone(proposal.undoes);
    };
    try {
        const QString detail = commands.isEmpty() ? action.title : shownCommands(commands);
        with.journal.actUndoably({.cluster = cluster.name, .operation = action.name, .detail = detail}, work);
    } catch (const Error&) {
        // That failure is the report's to tell.
        if (!report) {
            throw;
        }
    }
    for (const QString& name : proposal.leftAlone) {
        report.value().outcomes << slurm::Outcome{name, slurm::Outcome::Result::LeftAlone};
    }
    return report.value();
}

} // namespace hpcdeck::workflows
