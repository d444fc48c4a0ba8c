#include "models/details/alert_details.h"

#include "services/monitor/outbox.h"
#include "services/workflows/watch_service.h"

namespace hpcdeck::details {

AlertStatus AlertStatus::of(const store::Store& store)
{
    return {monitor::Outbox::isAlerting(), workflows::isWatchServiceOn(),
            store.setting("has_webhook").toBool(), !store.setting("alert_command").toString().isEmpty(),
            monitor::findingsOnDelivery(store)};
}

tables::Cell AlertStatus::headline() const
{
    using tables::Cell;
    using tables::Tone;
    if (!isWatching) {
        return Cell::state("Alerts are off", isServiceOn ? Tone::Bad : Tone::Muted);
    }
    if (!hasWebhook && !hasCommand) {
        return Cell::state("Alerts have no destination", Tone::Warning);
    }
    return failures.isEmpty() ? Cell::state("Alerts are on", Tone::Good)
                              : Cell::state("Alerts are failing", Tone::Bad);
}

QString AlertStatus::explanation() const
{
    if (isWatching) {
        return QString(isServiceOn ? "The watch is running as a service."
                                   : "A watch that you started yourself is running.") +
               " It checks every cluster once a minute.";
    }
    if (isServiceOn) {
        return "The watch service is turned on, but it is not running. `journalctl --user -u hpcdeck-watch` "
               "shows why.";
    }
    return "No watch is running. The watch checks your clusters while hpcdeck is closed, sends alerts, and "
           "renews credentials that are due.";
}

} // namespace hpcdeck::details
