#include "models/tables/registry.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/records.h"

namespace hpcdeck::tables {
namespace {

QString flagsInWords(const QString& flags)
{
    static const QHash<QString, QString> known{{"MAINT", "maintenance"},
                                               {"IGNORE_JOBS", "ignores running jobs"},
                                               {"SPEC_NODES", "named nodes"},
                                               {"PART_NODES", "a partition's nodes"},
                                               {"OVERLAP", "may overlap"},
                                               {"FLEX", "flexible"},
                                               {"TIME_FLOAT", "floating start"},
                                               {"STATIC", "fixed nodes"},
                                               {"NO_HOLD_JOBS_AFTER_END", "holds no job afterwards"}};
    QStringList words;
    for (const QString& flag : flags.split(',', Qt::SkipEmptyParts)) {
        words << known.value(flag, flag.toLower().replace('_', ' '));
    }
    return words.join(", ");
}

Cell zonedCell(const QDateTime& time)
{
    Cell cell = Cell::time(time);
    cell.forPeople += time.isValid() ? time.toLocalTime().toString(" t") : QString();
    return cell;
}

QList<Link> reservationLinks(const slurm::Reservation& reservation)
{
    if (reservation.nodeList.isEmpty()) {
        return {};
    }
    const QString filter = "node:" + reservation.nodeList;
    return {{.title = "Show its nodes", .view = "nodes", .filter = filter, .column = "Nodes"},
            {.title = "Show the jobs on its nodes", .view = "jobs", .filter = filter}};
}

SharedTable reservationsTable(const slurm::SharedSnapshot& snapshot)
{
    using Row = slurm::Reservation;
    const auto json = [](const Row& row) {
        return QJsonObject{{"name", row.name},           {"state", orNull(row.state)},
                           {"start", orNull(row.start)}, {"end", orNull(row.end)},
                           {"nodes", row.nodes},         {"node_list", orNull(row.nodeList)},
                           {"users", orNull(row.users)}, {"accounts", orNull(row.accounts)},
                           {"flags", orNull(row.flags)}};
    };
    return makeTable<Row>(
        snapshot->reservations,
        {[](const Row& row) { return row.name; },
         {{"Reservation", [](const Row& row) { return Cell{row.name}; }},
          {"State",
           [](const Row& row) {
               return Cell::state(row.state.toLower(), row.state == u"ACTIVE" ? Tone::Busy : Tone::Muted);
           }},
          {"Start", [](const Row& row) { return zonedCell(row.start); }},
          {"End", [](const Row& row) { return zonedCell(row.end); }},
          {"For", [](const Row& row) { return Cell{(row.users + ' ' + row.accounts).trimmed()}; }},
          {"Flags",
           [](const Row& row) { return Cell{.text = row.flags, .forPeople = flagsInWords(row.flags)}; }},
          {"Nodes", [](const Row& row) { return Cell{row.nodeList}; }}},
         json,
         {{"node", [](const Row& row) { return slurm::hostsIn(row.nodeList); }},
          {"state", [](const Row& row) { return QStringList(row.state); }},
          {"user", [](const Row& row) { return row.users.split(','); }}},
         {{"state", {"active", "inactive"}}},
         {{"nodes", {&Row::nodes}}},
         reservationLinks});
}

QList<details::DetailSection> reservationDetails(const slurm::Snapshot& snapshot, const QString& name)
{
    for (const slurm::Reservation& reservation : snapshot.reservations) {
        if (reservation.name == name) {
            const QList<const slurm::Job*> jobs = details::jobsOverlapping(reservation, snapshot);
            return {{"Window",
                     {{"Starts", zonedTime(reservation.start)},
                      {"Ends", zonedTime(reservation.end)},
                      {"Jobs that overlap it", jobs.isEmpty() ? "none" : slurm::briefJobList(jobs)}}},
                    {"Slurm's fields, with times in UTC", slurm::fieldsOf(reservation.record)}};
        }
    }
    return {};
}

} // namespace

TableSpec reservationsSpec()
{
    return {
        .name = "reservations",
        .noun = "reservation",
        .summary = "A cluster's reservations",
        .filterExample = "state:active user:ada",
        .whenEmpty =
            "There is no reservation. Create makes one: by default a maintenance window for all nodes.",
        .queries = {&slurm::queries::reservations(), &slurm::queries::privacy()},
        .fromSnapshot = reservationsTable,
        .details = reservationDetails,
        .timeline = details::timelineOfReservations,
        .actions = &slurm::reservationActions(),
    };
}

} // namespace hpcdeck::tables
