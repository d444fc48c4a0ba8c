#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"

#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

// In UTC, as all of Slurm's commands run here.
QString slurmMoment(const QDateTime& time)
{
    return time.toUTC().toString("yyyy-MM-dd'T'HH:mm:ss");
}

QDateTime momentOf(const QJsonValue& value)
{
    return QDateTime::fromString(value.toString() + 'Z', Qt::ISODate);
}

QString sortedNames(const QString& names)
{
    QStringList list = names.split(',', Qt::SkipEmptyParts);
    list.sort();
    return list.join(',');
}

// Slurm takes a start that lies up to ten minutes back.
constexpr qint64 longestLateStart = 540;

constexpr auto floatingStart = "its start moves with the clock, and Slurm does not show by what rule";

bool repeats(const QString& flags)
{
    return flags.contains(QRegularExpression("HOURLY|DAILY|WEEK"));
}

// By Slurm's own names. What it does not have is left out. Nodes lists those that it has now, and NodeCnt or
// AllNodes says that Slurm keeps that list.
QJsonObject stateOfReservation(const Reservation& reservation)
{
    const Fields fields(reservation.record);
    // Slurm adds these by itself, and does not take them back.
    QStringList flags = reservation.flags.split(',', Qt::SkipEmptyParts);
    flags.removeIf([](const QString& flag) { return flag == "SPEC_NODES" || flag == "ALL_NODES"; });
    QJsonObject state{
        {"StartTime", slurmMoment(reservation.start)},          {"EndTime", slurmMoment(reservation.end)},
        {"Nodes", foldHostList(hostsIn(reservation.nodeList))}, {"Users", sortedNames(reservation.users)},
        {"Accounts", sortedNames(reservation.accounts)},        {"Flags", sortedNames(flags.join(','))}};
    for (const char* other : {"Groups", "Licenses", "Features", "PartitionName", "MaxStartDelay", "Comment",
                              "QOS", "AllowedPartitions"}) {
        state[other] = textOf(fields[other]);
    }
    if (reservation.flags.contains("ALL_NODES") || reservation.flags.contains("PART_NODES")) {
        state["AllNodes"] = "yes";
    } else if (!reservation.flags.contains("SPEC_NODES") && reservation.nodes > 0) {
        state["NodeCnt"] = QString::number(reservation.nodes);
    }
    for (const QString& key : state.keys()) {
        if (state.value(key).toString().isEmpty()) {
            state.remove(key);
        }
    }
    return state;
}

States readReservations(Slurm& slurm, const QStringList& names)
{
    Progress toItsEnd;
    const SharedSnapshot snapshot = slurm.snapshot(toItsEnd, {&queries::reservations()});
    States states;
    for (const Reservation& reservation : snapshot->reservations) {
        if (names.contains(reservation.name)) {
            states[reservation.name] = stateOfReservation(reservation);
        }
    }
    return states;
}

QStringList reservationCommand(const QString& verb, const QString& name, const QJsonObject& options)
{
    QStringList words{"scontrol", verb, "ReservationName=" + name};
    for (auto it = options.begin(); it != options.end(); ++it) {
        words << it.key() + '=' + it.value().toString();
    }
    return words;
}

// Asks for its nodes as they were first asked for: by their number, as all, or by name.
void chooseNodes(Restoration& one, QJsonObject& options)
{
    options.remove("AllNodes");
    if (one.wanted.value("NodeCnt").isString()) {
        options.remove("Nodes");
        one.wanted.remove("Nodes");
        if (!one.now.isEmpty()) {
            options["Nodes"] = "";
        }
        return;
    }
    options.remove("NodeCnt");
    if (one.wanted.value("AllNodes").isString()) {
        options["Nodes"] = "ALL";
        one.wanted.remove("Nodes");
    } else if (one.wanted.contains("AllNodes") && !options.contains("Nodes")) {
        options["Nodes"] = one.now.value("Nodes");
    }
}

QList<QStringList> restoreReservations(QList<Restoration>& restorations, Slurm& slurm)
{
    Progress toItsEnd;
    const SharedSnapshot seen = slurm.snapshot(toItsEnd, queriesForImpact(reservationActions()));
    restorations.removeIf([&](const Restoration& one) {
        const QDateTime end = momentOf(one.wanted.value("EndTime"));
        return end.isValid() && end < momentOf(one.now.value("EndTime")) &&
               !jobsOutlasting(one.target, end, *seen).isEmpty();
    });
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const auto isTooLate = [&](const Restoration& one) {
        return momentOf(one.wanted.value("StartTime")).secsTo(now) > longestLateStart;
    };
    // One that would be over by now stays gone. So does one that would repeat at another time of day.
    restorations.removeIf([&](const Restoration& one) {
        return one.now.isEmpty() && (momentOf(one.wanted.value("EndTime")) <= now ||
                                     (isTooLate(one) && repeats(one.wanted.value("Flags").toString())));
    });
    QList<QStringList> commands;
    for (Restoration& one : restorations) {
        QJsonObject options = one.wanted;
        if (one.wanted.value("EndTime").isNull()) {
            commands << reservationCommand("delete", one.target, {});
            continue;
        }
        chooseNodes(one, options);
        const bool hasBegun = options.contains("StartTime") && momentOf(options.value("StartTime")) <= now;
        if (hasBegun && (!one.now.isEmpty() || isTooLate(one))) {
            options["StartTime"] = "now";
            one.wanted.remove("StartTime");
        }
        // A new start would move the end with it.
        options["EndTime"] = one.wanted.value("EndTime").toString(one.now.value("EndTime").toString());
        commands << reservationCommand(one.now.isEmpty() ? "create" : "update", one.target, options);
    }
    return commands;
}

const Reservation* reservationIn(const Snapshot& snapshot, const QString& name)
{
    const auto found = std::find_if(snapshot.reservations.begin(), snapshot.reservations.end(),
                                    [&](const Reservation& other) { return other.name == name; });
    return found != snapshot.reservations.end() ? &*found : nullptr;
}

// What the values say, as Slurm's options. `start` is the one that a duration counts from, unless they give
// another.
QJsonObject optionsIn(const ActionValues& values, QDateTime start)
{
    QJsonObject options;
    if (const QString typed = values["start"].trimmed(); !typed.isEmpty()) {
        const bool isNow = typed.toLower() == "now";
        start = isNow ? QDateTime::currentDateTimeUtc() : futureMoment(typed, "start");
        options["StartTime"] = isNow ? "now" : slurmMoment(start);
    }
    if (!values["end"].isEmpty() && !values["duration"].isEmpty()) {
        throw Error::input("Both an end and a duration were given.", {}, "Give one of them.", "end");
    }
    if (!values["duration"].isEmpty()) {
        constexpr qint64 year = 31'536'000;
        const QString span = timeLimitFrom(values["duration"], "duration");
        options["EndTime"] = slurmMoment(start.addSecs(secondsIn(span).value_or(year)));
    } else if (!values["end"].isEmpty()) {
        options["EndTime"] = slurmMoment(futureMoment(values["end"], "end"));
    }
    if (options.contains("EndTime") && momentOf(options.value("EndTime")) <= start) {
        throw Error::input("It would end before it starts.", {}, "Give a later end.", "end");
    }
    if (const QString nodes = values["nodes"].trimmed(); !nodes.isEmpty()) {
        options["Nodes"] = nodes.toUpper() == "ALL" ? "ALL" : hostListOf(expandHostList(nodes));
    }
    for (const auto& [input, option] : {std::pair{"users", "Users"}, {"accounts", "Accounts"}}) {
        if (!values[input].isEmpty()) {
            options[option] = sortedNames(namesFrom(values[input], input));
        }
    }
    return options;
}

Action reservationAction(const QString& verb, const QString& name, const QJsonObject& options,
                         const QJsonObject& before, const Snapshot& now)
{
    const auto value = [&](const char* option) {
        return options[option].toString(before[option].toString());
    };
    Effect effect{.nodes = hostsIn(value("Nodes")),
                  .from = value("StartTime") == "now" ? QDateTime::currentDateTimeUtc()
                                                      : momentOf(value("StartTime")),
                  .until = momentOf(value("EndTime"))};
    if (value("Nodes") == "ALL") {
        effect.nodes.clear();
        std::transform(now.nodes.begin(), now.nodes.end(), std::back_inserter(effect.nodes),
                       std::mem_fn(&Node::name));
    }
    // Slurm shows these in other words.
    QJsonObject shown = options;
    for (const auto& [option, word] : {std::pair{"StartTime", "now"}, {"Nodes", "ALL"}}) {
        if (options[option] == word) {
            shown.remove(option);
        }
    }
    shown.remove("Flags");
    return {.title = (verb == "create" ? "Create reservation " : "Change reservation ") + name,
            .commands = {reservationCommand(verb, name, options)},
            .readBack = fieldsBecome(reservationActions(), {name}, shown),
            .effect = effect,
            .notes = {"It lasts from " + zonedTime(effect.from) + " to " + zonedTime(effect.until) +
                      ". The command has its times in UTC."}};
}

// One for nobody in particular is a maintenance window.
Action createReservation(const QStringList& names, ActionValues values, const Snapshot& now)
{
    const QString& name = names.first();
    if (!name.contains(QRegularExpression(R"(\A\w[\w.-]{0,63}\z)"))) {
        throw Error::input('"' + name.left(60) + "\" cannot name a reservation.", {},
                           "Use letters, digits, dots, hyphens and underscores.", "name");
    }
    if (reservationIn(now, name) != nullptr) {
        throw Error::input("There is a reservation " + name + " already.", {},
                           "Change it, or choose another name.", "name");
    }
    const bool isForSomeone = !values["users"].isEmpty() || !values["accounts"].isEmpty();
    const bool isMaintenance = !values["maintenance"].isEmpty() || !isForSomeone;
    const auto fallBack = [&](const char* input, const char* value) {
        values[input] = values.value(input).isEmpty() ? value : values.value(input);
    };
    fallBack("start", "now");
    fallBack("users", isForSomeone ? "" : "root");
    fallBack("nodes", isMaintenance ? "ALL" : "");
    fallBack("flags", isMaintenance ? "MAINT,IGNORE_JOBS" : "");
    QJsonObject options = optionsIn(values, {});
    if (!options.contains("EndTime") || !options.contains("Nodes")) {
        throw Error::input("A reservation needs its nodes, and a duration or an end.", {},
                           "Give them like --nodes 'n[01-04]' --duration 4h.", "duration");
    }
    if (!values["flags"].isEmpty()) {
        options["Flags"] = namesFrom(values["flags"], "flags").toUpper();
    }
    return reservationAction("create", name, options, {}, now);
}

Action changeReservation(const QStringList& names, const ActionValues& values, const Snapshot& now)
{
    const Reservation* old = reservationIn(now, names.first());
    const QJsonObject before = old != nullptr ? stateOfReservation(*old) : QJsonObject();
    QJsonObject options = optionsIn(values, old != nullptr ? old->start : QDateTime::currentDateTimeUtc());
    if (options.isEmpty()) {
        throw Error::input("That changes nothing.", {},
                           "Give a new start, end, duration, nodes, users or accounts.");
    }
    // A new start keeps its length.
    if (old != nullptr && options.contains("StartTime") && !options.contains("EndTime")) {
        const QDateTime start = options.value("StartTime") == "now" ? QDateTime::currentDateTimeUtc()
                                                                    : momentOf(options.value("StartTime"));
        options["EndTime"] = slurmMoment(start.addSecs(old->start.secsTo(old->end)));
    }
    Action action = reservationAction("update", names.first(), options, before, now);
    action.irreversible =
        options.value("StartTime") == "now" ? "Slurm does not move the start of one that has begun" : "";
    if (old != nullptr && old->flags.contains("TIME_FLOAT")) {
        action.irreversible = floatingStart;
    }
    if (old != nullptr && action.effect.until < old->end) {
        action.effect.jobs = jobsOutlasting(old->name, action.effect.until, now);
    }
    if (!action.effect.jobs.isEmpty()) {
        action.effect.onJobs = Effect::Jobs::End;
        action.doubt = Error::input("A job in the reservation may run past its new end.",
                                    "Slurm would end the job then.",
                                    "Give a later end, or end the job with `hpcdeck job cancel`.", "end");
    }
    return action;
}

// Empty where an undo can make it again.
QString whyGoneForGood(const Reservation& reservation, const QDateTime& now)
{
    const Fields fields(reservation.record);
    if (reservation.record.contains("CoreIDs=") || textOf(fields["TRES"]).contains("gres/") ||
        !textOf(fields["BurstBuffer"]).isEmpty() || !textOf(fields["Watts"]).isEmpty()) {
        return "it holds single cores, GPUs, a burst buffer or watts, which hpcdeck cannot reserve again";
    }
    if (reservation.flags.contains("TIME_FLOAT")) {
        return floatingStart;
    }
    if (repeats(reservation.flags) && reservation.start.secsTo(now) > longestLateStart) {
        return "it repeats and has begun, and Slurm takes no start in the past";
    }
    return {};
}

Action deleteReservation(const QStringList& names, const ActionValues& /*values*/, const Snapshot& now)
{
    Action action{.title = "Delete reservation " + names.first(),
                  .commands = {reservationCommand("delete", names.first(), {})},
                  .readBack = fieldsBecome(reservationActions(), names, {}),
                  .notes = {"Slurm refuses this while a job asks for it or runs in it."}};
    const Reservation* old = reservationIn(now, names.first());
    action.irreversible = old != nullptr ? whyGoneForGood(*old, now.clusterTime) : QString();
    if (old == nullptr || !action.irreversible.isEmpty()) {
        return action;
    }
    if (stateOfReservation(*old).contains("NodeCnt")) {
        action.notes << "Slurm picks its " + counted(old->nodes, "node") + ", and picks again after an undo.";
    }
    if (repeats(old->flags)) {
        action.notes << "It repeats, so an undo can bring it back only until " +
                            zonedTime(std::min(old->start.addSecs(longestLateStart), old->end)) + '.';
    }
    return action;
}

ActionValues currentReservation(const QString& name, const Snapshot& now)
{
    const auto found = std::ranges::find(now.reservations, name, &Reservation::name);
    if (found == now.reservations.end()) {
        return {};
    }
    const qint64 minutes = found->start.secsTo(found->end) / 60;
    return {{"nodes", found->nodeList},
            {"start", found->start.toLocalTime().toString("yyyy-MM-dd HH:mm")},
            {"duration",
             minutes % 60 == 0 ? QString::number(minutes / 60) + 'h' : QString::number(minutes) + "min"},
            {"users", found->users}};
}

} // namespace

const ActionSet& reservationActions()
{
    static const QList<ActionInput> inputs{
        {.name = "nodes",
         .label = "Nodes",
         .help = "A host list, or all",
         .example = "n[01-04]",
         .isOffered = true,
         .kind = FormField::Kind::Nodes},
        {.name = "start",
         .label = "Start",
         .help = "now, tomorrow 08:00, 2027-03-01 08:00, or 2d from now",
         .example = "2d",
         .isOffered = true,
         .kind = FormField::Kind::Time},
        {.name = "duration",
         .label = "Duration",
         .help = "Such as 4h or 2d",
         .example = "4h",
         .isOffered = true,
         .isLimit = true},
        {"end", "End", "In place of a duration"},
        {.name = "users",
         .label = "Users",
         .help = "The users who may run jobs in it. If you name none, it is a maintenance window",
         .example = "ada",
         .isOffered = true,
         .kind = FormField::Kind::Users},
        {"accounts", "Accounts", "The accounts that may use it"}};
    static const QList<ActionInput> ofNew{
        {.name = "maintenance",
         .label = "Maintenance",
         .help = "Make it a maintenance window, even if it has users or accounts",
         .isFlag = true},
        {"flags", "Flags", "Slurm's flags, such as WEEKLY"}};
    static const ActionSet set{
        .noun = "reservation",
        .summary = "Create, change or delete a reservation",
        .targets = ActionSet::Targets::One,
        .argument = "RESERVATION",
        .argumentHelp = "The reservation's name",
        .argumentExample = "firmware",
        .actions = {{.verb = "create",
                     .summary = "Reserve nodes: by default all of them, from now, as a maintenance window",
                     .key = "a",
                     .inputs = inputs + ofNew,
                     .make = createReservation,
                     .takesAssignments = true,
                     .makesTarget = true},
                    {.verb = "change",
                     .summary = "Change a reservation's times, nodes or users",
                     .key = "E",
                     .inputs = inputs,
                     .make = changeReservation,
                     .takesAssignments = true,
                     .current = currentReservation},
                    {"delete", "Delete a reservation", "D", {}, deleteReservation}},
        .read = readReservations,
        .restore = restoreReservations,
    };
    return set;
}

} // namespace hpcdeck::slurm
