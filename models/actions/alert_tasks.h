#pragma once

#include "models/fleet/fleet.h"
#include "services/monitor/acknowledge.h"

// The tasks about findings and where their alerts go.
namespace hpcdeck::actions {

// The subject of those that are about no one cluster.
constexpr auto allAlerts = ":alerts";

// It asks for a note and an end.
tasks::Task* acknowledge(fleet::Fleet& fleet, const monitor::Acknowledgement& finding);
tasks::Task* withdrawAcknowledgement(fleet::Fleet& fleet, const QString& name, const QString& kind,
                                     const QStringList& subjects);
// It asks for the URL, and then sends a test alert.
tasks::Task* setWebhook(fleet::Fleet& fleet);
tasks::Task* removeWebhook(fleet::Fleet& fleet);
tasks::Task* switchWatchService(fleet::Fleet& fleet, bool on);
tasks::Task* testAlerts(fleet::Fleet& fleet);

} // namespace hpcdeck::actions
