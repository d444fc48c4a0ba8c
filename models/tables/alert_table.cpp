#include "models/tables/alert_table.h"

#include "services/core/text.h"
#include "services/monitor/outbox.h"

namespace hpcdeck::tables {

SharedTable alertsTable(const store::Store& store)
{
    using monitor::PastAlert;
    const auto key = [](const PastAlert& row) {
        return row.time.toString(Qt::ISODate) + row.alert.cluster + row.alert.text;
    };
    const auto state = [](const PastAlert& row) {
        if (!row.alert.hasBegun) {
            return Cell::state("resolved", Tone::Good);
        }
        return Cell::state(nameOf(row.alert.severity),
                           row.alert.severity == Severity::Critical ? Tone::Bad : Tone::Warning);
    };
    const auto json = [](const PastAlert& row) {
        return QJsonObject{{"time", orNull(row.time)},
                           {"cluster", orNull(row.alert.cluster)},
                           {"kind", row.alert.kind},
                           {"severity", nameOf(row.alert.severity)},
                           {"state", row.alert.hasBegun ? "began" : "ended"},
                           {"had_destination", row.hadDestination},
                           {"text", row.alert.text}};
    };
    return makeTable<PastAlert>(
        monitor::pastAlerts(store),
        {.key = key,
         .columns = {{"When", [](const PastAlert& row) { return Cell::time(row.time); }},
                     {"Cluster", [](const PastAlert& row) { return Cell{row.alert.cluster}; }},
                     {"State", state},
                     {"Note",
                      [](const PastAlert& row) { return Cell{row.hadDestination ? "" : "no destination"}; }},
                     {"Alert", [](const PastAlert& row) { return Cell{row.alert.text.simplified()}; }}},
         .json = json});
}

} // namespace hpcdeck::tables
