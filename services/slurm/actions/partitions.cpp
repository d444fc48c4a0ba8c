#include "services/slurm/actions/action.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/records.h"

namespace hpcdeck::slurm {
namespace {

// One that can be edited.
struct Limit {
    const char* name;
    const char* label;
    const char* option;
    enum { Time, Count, CountOrNone } type;
};

constexpr std::array<Limit, 6> limits{
    {{"max_time", "Longest time", "MaxTime", Limit::Time},
     {"default_time", "Default time", "DefaultTime", Limit::Time},
     {"max_nodes", "Most nodes", "MaxNodes", Limit::CountOrNone},
     {"min_nodes", "Fewest nodes", "MinNodes", Limit::Count},
     {"max_cpus_per_node", "Most CPUs per node", "MaxCPUsPerNode", Limit::CountOrNone},
     {"priority_tier", "Priority tier", "PriorityTier", Limit::Count}}};

// By Slurm's own names, whose values it takes back as it shows them.
QJsonObject stateOfPartition(const Partition& partition)
{
    const Fields fields(partition.record);
    QJsonObject state{{"State", partition.state}};
    for (const Limit& limit : limits) {
        state[limit.option] = QString::fromUtf8(QByteArrayView(fields[limit.option]));
    }
    return state;
}

States readPartitions(Slurm& slurm, const QStringList& names)
{
    Progress toItsEnd;
    const SharedSnapshot snapshot = slurm.snapshot(toItsEnd, {&queries::partitions()});
    States states;
    for (const Partition& partition : snapshot->partitions) {
        if (names.contains(partition.name)) {
            states[partition.name] = stateOfPartition(partition);
        }
    }
    return states;
}

QStringList updatePartition(const QString& name, const QJsonObject& options)
{
    QStringList words{"scontrol", "update", "PartitionName=" + name};
    for (auto it = options.begin(); it != options.end(); ++it) {
        words << it.key() + '=' + it.value().toString();
    }
    return words;
}

QList<QStringList> restorePartitions(QList<Restoration>& restorations, Slurm& /*slurm*/)
{
    QList<QStringList> commands;
    for (const Restoration& partition : std::as_const(restorations)) {
        commands << updatePartition(partition.target, partition.wanted);
    }
    return commands;
}

// It also says which state each has.
ReadBack partitionBecomes(const QString& name, const QJsonObject& wanted)
{
    return [name, wanted](Slurm& slurm, const Send& send) {
        QList<Outcome> outcomes = fieldsBecome(partitionActions(), {name}, wanted)(slurm, send);
        outcomes.first().state = outcomes.first().after.value("State").toString().toLower();
        return outcomes;
    };
}

ActionSpec setPartitionState(const QString& verb, const QString& summary, const QString& key)
{
    const auto make = [state = verb.toUpper()](const QStringList& partitions, const ActionValues&,
                                               const Snapshot&) {
        const QString& partition = partitions.first();
        return Action{"Set partition " + partition + " to " + state,
                      {updatePartition(partition, {{"State", state}})},
                      partitionBecomes(partition, {{"State", state}}),
                      {.partition = partition, .closesPartition = state == "DOWN" || state == "INACTIVE"}};
    };
    return {verb, summary, key, {}, make};
}

Action editPartition(const QStringList& partitions, const ActionValues& values, const Snapshot& now)
{
    const QString& name = partitions.first();
    const Partition* partition = now.partition(name);
    const QJsonObject before = partition != nullptr ? stateOfPartition(*partition) : QJsonObject();
    QJsonObject wanted;
    QStringList notes;
    for (const Limit& limit : limits) {
        if (const QString typed = values[limit.name]; !typed.isEmpty()) {
            const QString value = limit.type == Limit::Time
                                      ? timeLimitFrom(typed, limit.name)
                                      : countFrom(typed, limit.name, limit.type == Limit::CountOrNone);
            wanted[limit.option] = value;
            notes << QString(limit.option) + " goes from " + before[limit.option].toString() + " to " +
                         value + '.';
        }
    }
    if (wanted.isEmpty()) {
        throw Error::input("That changes nothing.", {}, "Give a limit, such as max_time=12h.");
    }
    const auto forbids = [wanted](const Job& job) {
        const std::optional<qint64> longest = secondsIn(wanted["MaxTime"].toString());
        const int most = wanted["MaxNodes"].toString().toInt();
        return (longest && secondsIn(job.timeLimit) > longest) || (most > 0 && job.nodes > most) ||
               job.nodes < wanted["MinNodes"].toString().toInt();
    };
    const bool hadNoDefault = wanted.contains("DefaultTime") && before["DefaultTime"] == "NONE";
    return {"Change partition " + name,
            {updatePartition(name, wanted)},
            partitionBecomes(name, wanted),
            {.partition = name, .forbids = forbids},
            notes,
            hadNoDefault ? "Slurm cannot remove a default time limit once it is set" : ""};
}

ActionSpec editPartitionSpec()
{
    ActionSpec spec{.verb = "set",
                    .summary = "Change a partition's limits",
                    .key = "E",
                    .make = editPartition,
                    .takesAssignments = true};
    for (const Limit& limit : limits) {
        const bool isTime = limit.type == Limit::Time;
        const QString help = QString(limit.option) + (isTime ? ", such as 12h or 3d" : ", as a number") +
                             (limit.type == Limit::Count ? "" : ", or unlimited");
        spec.inputs << ActionInput{.name = limit.name,
                                   .label = limit.label,
                                   .help = help,
                                   .example = isTime ? "12h" : "4",
                                   .isOffered = true,
                                   .isLimit = isTime};
    }
    spec.current = [](const QString& name, const Snapshot& now) {
        const Partition* partition = now.partition(name);
        const QJsonObject state = partition != nullptr ? stateOfPartition(*partition) : QJsonObject();
        ActionValues values;
        for (const Limit& limit : limits) {
            values[limit.name] = state[limit.option].toString().toLower().remove("none");
        }
        return values;
    };
    return spec;
}

} // namespace

const ActionSet& partitionActions()
{
    static const ActionSet set{
        .noun = "partition",
        .summary = "Set a partition's state or limits",
        .targets = ActionSet::Targets::One,
        .argument = "PARTITION",
        .argumentHelp = "The partition",
        .argumentExample = "main",
        .actions =
            {
                setPartitionState("up", "Let a partition accept new jobs and start them", "u"),
                setPartitionState("drain", "Let a partition start its waiting jobs, but accept no new ones",
                                  "d"),
                setPartitionState("down", "Let a partition accept new jobs, but start none", "D"),
                setPartitionState("inactive", "Let a partition neither accept nor start jobs", "i"),
                editPartitionSpec(),
            },
        .read = readPartitions,
        .restore = restorePartitions,
    };
    return set;
}

} // namespace hpcdeck::slurm
