#include "models/actions/alert_tasks.h"

#include "models/actions/launch.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/monitor/outbox.h"
#include "services/slurm/host_list.h"
#include "services/workflows/watch_service.h"

namespace hpcdeck::actions {
namespace {

Result sendTestAlert(Services& services, Progress& progress)
{
    QList<Finding> failures = monitor::Outbox(services).test(progress);
    failures.removeIf([](const Finding& finding) { return !finding.isProblem(); });
    if (!failures.isEmpty()) {
        return {"The test alert was not delivered.", failures};
    }
    if (!monitor::Outbox::isAlerting()) {
        progress.warn("No watch is running, so no real alert is sent. Turn the watch on.");
    }
    return {"The test alert was delivered."};
}

} // namespace

tasks::Task* acknowledge(fleet::Fleet& fleet, const monitor::Acknowledgement& finding)
{
    const QList<FormField> fields{
        {.name = "note", .label = "Note", .help = "Shown with the finding.", .example = "New fans on Friday"},
        {.name = "until",
         .label = "Until",
         .help = "A date, a date and time, or a span such as 12h.",
         .kind = FormField::Kind::Time,
         .value = "7d",
         .required = true}};
    const auto check = [](const FormValues& values) {
        return FormImpact{{"Until " + briefTime(futureMoment(values["until"], "until")) +
                           " it stays visible, but raises no alert unless it spreads or gets worse."}};
    };
    const QString title = "Acknowledge “" + finding.kind + "” for " + slurm::briefHostList(finding.subjects);
    return launchForm(fleet, finding.cluster, {},
                      {.title = title, .verb = "Acknowledge", .form = {fields, check}},
                      [finding](const Answer& filled, Services& services, Progress& progress) {
                          monitor::Acknowledgement given = finding;
                          given.note = filled.values["note"];
                          given.until = filled.values["until"];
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
    const FormField url{
        .name = "url",
        .label = "URL",
        .help = "From Slack, Discord, Teams or Mattermost. It is kept in Vault, and gets a test alert.",
        .kind = FormField::Kind::Secret,
        .required = true};
    return launchForm(fleet, allAlerts, {allAlerts},
                      {.title = "Set the webhook", .verb = "Save and test", .form = {{url}}},
                      [](const Answer& filled, Services& services, Progress& progress) {
                          if (filled.secret.reveal().trimmed().isEmpty()) {
                              throw Error::input("That is not a URL.", {}, "It starts with https://.", "url");
                          }
                          monitor::Outbox::setWebhook(filled.secret, services);
                          return sendTestAlert(services, progress);
                      });
}

tasks::Task* removeWebhook(fleet::Fleet& fleet)
{
    return launch(
        fleet, allAlerts, "Removing the webhook", {allAlerts}, [](Services& services, Progress& progress) {
            progress.require({.title = "Remove the webhook?",
                              .detail = "It gets no more alerts, and its URL is deleted from Vault.",
                              .isGrave = true});
            monitor::Outbox::setWebhook({}, services);
            return Result{"The webhook is removed."};
        });
}

tasks::Task* switchWatchService(fleet::Fleet& fleet, bool on)
{
    return launch(fleet, allAlerts, on ? "Turning the watch on" : "Turning the watch off", {allAlerts},
                  [on](Services&, Progress& progress) {
                      (on ? workflows::turnWatchServiceOn : workflows::turnWatchServiceOff)(progress);
                      return Result{on ? "The watch now runs as a service." : "The watch service is off."};
                  });
}

tasks::Task* testAlerts(fleet::Fleet& fleet)
{
    return launch(fleet, allAlerts, "Testing the alerts", {allAlerts}, sendTestAlert);
}

} // namespace hpcdeck::actions
