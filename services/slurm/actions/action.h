#pragma once

#include "services/slurm/actions/outcome.h"
#include "services/slurm/slurm.h"

#include <QHash>
#include <QStringList>

#include <functional>

namespace hpcdeck::slurm {

// Sends an action's commands. It is told what should become of each target, which is written down first.
using Send = std::function<void(const QList<Outcome>& intended)>;
// Slurm's exit code and its words mislead both ways. So this reads the targets, calls `send`, reads them
// again, and tells what became of each.
using ReadBack = std::function<QList<Outcome>(Slurm& slurm, const Send& send)>;

// What an action takes from the cluster's users, for telling its impact beforehand.
struct Effect {
    QStringList nodes; // That leave service.
    QStringList jobs;  // That it is about, by their ids.
    QString partition; // Whose jobs it is about.
    bool closesPartition = false;
    std::function<bool(const Job&)> forbids; // The partition's waiting jobs that its new limits rule out.
    enum class Jobs { GoOn, End, Restart } onJobs = Jobs::GoOn;
    QDateTime from; // Of a reservation of the nodes.
    QDateTime until;
    // Of a limit: the jobs that are over it or that it would hold, and what it takes from them.
    QStringList limitedJobs;
    QStringList strandedJobs; // Those of them that could never start.
    QStringList warnings;
};

// One thing to do to a cluster through Slurm, ready to run.
struct Action {
    QString title;               // For people: "Drain 3 nodes".
    QList<QStringList> commands; // Several, where the targets are too many for one.
    ReadBack readBack;
    Effect effect;
    QStringList notes;         // What else the operator should know first.
    QString irreversible;      // Why it cannot be undone; empty where it can.
    bool keepsReasons = false; // It has left some that it would otherwise overwrite.
    bool dropsReasons = false; // It would drop a reason that a node got after the review, too.
    // For `Slurm::attemptIf`, where the commands fit only the state that was seen. A review does not need it.
    std::function<QString()> condition;
    QString noun;
    QString name; // For the journal: "node drain".
    // Why the operator may not mean it. A person who has read the review can go on, and --yes cannot.
    std::optional<Error> doubt;
    bool stopsAtRefusal = false; // Each of its commands builds on the one before.
    QStringList lacksOptions;    // The lines of slurm.conf without which it has no effect.
};

// What an action needs to be told, besides what it applies to. A command takes it as --NAME.
struct ActionInput {
    QString name;
    QString label;
    QString help;
    QString example;
    bool required = false;
    bool isOffered = false; // The consoles ask for it, though it is not required.
    bool isFlag = false;    // Its value is "true" or empty.
    bool isLimit = false;   // A length of time, which the review says in words.
    FormField::Kind kind = FormField::Kind::Text;
    QStringList otherNames; // That an assignment takes.
    // The value that turns what it was into what was typed over that, where the two differ, as when it is
    // emptied.
    std::function<QString(const QString& was, const QString& typed)> edited;
    // Where some targets do not have it.
    std::function<bool(const QString& target)> isFor;
};

// By the inputs' names.
using ActionValues = QHash<QString, QString>;

// One verb. Its command, button, key, help and completion are derived from this.
struct ActionSpec {
    QString verb;
    QString summary;
    QString key; // In the terminal console.
    QList<ActionInput> inputs;
    // Throws where a target or a value is wrong. The snapshot is empty where only that is asked.
    std::function<Action(const QStringList& targets, const ActionValues& values, const Snapshot& now)> make;
    bool takesAssignments = false; // A command also takes its inputs as NAME=VALUE.
    bool makesTarget = false;      // The consoles ask for its name, and need no row.
    bool isRare = false;           // The window has it in a menu, and no button for it.
    // What its inputs are now, for a form to start from.
    std::function<ActionValues(const QString& target, const Snapshot& now)> current;

    QString label() const;
    QList<ActionInput> requiredInputs() const;
    QList<ActionInput> askedInputs() const;
};

// What an action can change of each thing, by its name. One that Slurm does not have is left out.
using States = QHash<QString, QJsonObject>;

// That one thing is to be as it was. Only what the action changed is in `wanted`.
struct Restoration {
    QString target;
    QJsonObject now;
    QJsonObject wanted;
};

// What can be done to one kind of thing.
struct ActionSet {
    enum class Targets { One, Several, HostList };

    QString noun;
    QString summary;
    Targets targets = Targets::Several;
    // How a command takes them.
    QString argument;
    QString argumentHelp;
    QString argumentExample;
    QList<ActionSpec> actions;

    // For undoing them.
    std::function<States(Slurm& slurm, const QStringList& targets)> read;
    // It leaves out of the list what it would do harm to restore.
    std::function<QList<QStringList>(QList<Restoration>& restorations, Slurm& slurm)> restore;

    QString word;     // For one target in a sentence, where that is not the noun.
    QString nameHelp; // For the name of a new target, where it is more than a plain name.
    // What `make` looks at, where a console's refreshes do not have that.
    Queries needs;

    const QString& wordForOne() const { return word.isEmpty() ? noun : word; }
    // Null where it has no such verb.
    const ActionSpec* find(const QString& verb) const;
    // "job 12", "3 nodes".
    QString describe(const QStringList& names) const;
};

// The targets in lists of at most that size.
QList<QStringList> inBatches(const QStringList& targets, qsizetype size);

const ActionSet& nodeActions();
const ActionSet& partitionActions();
const ActionSet& jobActions();
const ActionSet& reservationActions();
const ActionSet& associationActions();
const ActionSet& qosActions();

// The registry.
const QList<const ActionSet*>& actionSets();
// Throws where there is none.
const ActionSet& actionSetOf(const QString& noun);

// Throws where there is no such verb, or a target or a value is wrong or missing.
Action makeAction(const ActionSet& set, const QString& verb, const QStringList& targets,
                  const ActionValues& values = {}, const Snapshot& now = {});

// That a thing is to get those fields.
Outcome intendedChange(const QString& target, const QJsonObject& before, const QJsonObject& fields);
// For an action that sets fields to those values. An empty object stands for a thing that is gone.
ReadBack fieldsBecome(const ActionSet& set, const QStringList& targets, const QJsonObject& wanted);

} // namespace hpcdeck::slurm
