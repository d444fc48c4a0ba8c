#pragma once

#include "services/slurm/actions/outcome.h"
#include "services/slurm/slurm.h"

#include <QHash>
#include <QStringList>

#include <functional>

namespace hpcdeck::slurm {

// Slurm's exit code and its words mislead both ways. So this reads the targets, calls `send`, reads them
// again, and tells what became of each.
using ReadBack = std::function<QList<Outcome>(Slurm& slurm, const std::function<void()>& send)>;

// One thing to do to a cluster through Slurm, ready to run.
struct Action {
    QString title;               // For people: "Drain 3 nodes".
    QList<QStringList> commands; // Several, where the targets are too many for one.
    ReadBack readBack;
    QString noun;
    QString name; // For the journal: "node drain".
};

// What an action needs to be told, besides what it applies to. A command takes it as --NAME.
struct ActionInput {
    QString name;
    QString label;
    QString help;
    QString example;
    bool required = false; // The consoles ask for these alone.
};

// By the inputs' names.
using ActionValues = QHash<QString, QString>;

// One verb. Its command, button, key, help and completion are derived from this.
struct ActionSpec {
    QString verb;
    QString summary;
    QString key; // In the terminal console.
    QList<ActionInput> inputs;
    // Throws where a target or a value is wrong.
    std::function<Action(const QStringList& targets, const ActionValues& values)> make;

    QString label() const;
    QList<ActionInput> requiredInputs() const;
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

// The registry.
const QList<const ActionSet*>& actionSets();

// Throws where there is no such verb, or a target or a value is wrong or missing.
Action makeAction(const ActionSet& set, const QString& verb, const QStringList& targets,
                  const ActionValues& values = {});

} // namespace hpcdeck::slurm
