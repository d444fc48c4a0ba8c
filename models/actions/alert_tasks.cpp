#include "models/actions/alert_tasks.h"

#include "models/actions/launch.h"
#include "services/monitor/outbox.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::actions {
namespace {

Result sendTestAlert(Services& services, Progress& progress)
{
    QList<Finding> failures = monitor::Outbox(services).test(progress);
    failures.removeIf([](const Finding& finding) { return !finding.isProblem(); });
    if (!failures.isEmpty()) {
        return {"The test alert was not taken.", failures};
    }
    if (!monitor::Outbox::isAlerting()) {
        progress.warn("No `hpcdeck watch` runs now, and only that sends alerts.");
    }
    return {"The test alert was taken."};
}

} // namespace

tasks::Task* acknowledge(fleet::Fleet& fleet, const monitor::Acknowledgement& finding)
{
    return launch(
        fleet, finding.cluster, "Acknowledging", {}, [finding](Services& services, Progress& progress) {
            monitor::Acknowledgement given = finding;
            given.note = progress.askForText(
                "Acknowledge “" + given.kind + "” for " + slurm::briefHostList(given.subjects) + '?',
                "It stays in sight, but counts as no problem and raises no alert, "
                "unless it spreads or gets worse. "
                "Leave a note for whoever sees it.",
                "New fans on Friday");
            given.until = progress.askForText("Until when?",
                                              "A date, a date and time, or a span such as 12h or 3d. "
                                              "Leave it empty for a week.",
                                              "7d");
            return Result{monitor::acknowledge(given, services, progress)};
        });
}

tasks::Task* withdrawAcknowledgement(fleet::Fleet& fleet, const QString& name, const QString& kind,
                                     const QStringList& subjects)
{
    return launch(fleet, name, "Ending the acknowledgement", {}, [=](Services& services, Progress&) {
        monitor::withdrawAcknowledgement(name, kind, subjects, services);
        return Result{"“" + kind + "” counts again for " + slurm::briefHostList(subjects) + '.'};
    });
}

tasks::Task* setWebhook(fleet::Fleet& fleet)
{
    return launch(
        fleet, allAlerts, "Setting the webhook", {allAlerts}, [](Services& services, Progress& progress) {
            const Answer answer = progress.ask({.kind = Question::Kind::Secret,
                                                .title = "The webhook's URL",
                                                .detail = "It is kept in Vault, and gets a test alert.",
                                                .verb = "Save"});
            if (!answer.accepted || answer.secret.reveal().trimmed().isEmpty()) {
                throw Error::cancelled();
            }
            monitor::Outbox::setWebhook(answer.secret, services);
            return sendTestAlert(services, progress);
        });
}

tasks::Task* testAlerts(fleet::Fleet& fleet)
{
    return launch(fleet, allAlerts, "Testing the alerts", {allAlerts}, sendTestAlert);
}

} // namespace hpcdeck::actions
