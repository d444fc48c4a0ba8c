#include "ui/desktop/pages/alerts_page.h"

#include "models/actions/alert_tasks.h"
#include "models/tables/alert_table.h"
#include "models/tasks/background.h"
#include "ui/desktop/widgets/settings_form.h"

namespace hpcdeck::desktop {

AlertsPage::AlertsPage(fleet::Fleet& fleet)
    : m_fleet(fleet), m_mark(new Mark), m_headline(new Text({}, "heading")),
      m_explanation(new Text({}, "muted")), m_service(new QCheckBox("Run the watch as a service")),
      m_failures(new FindingList), m_webhook(new Text),
      m_remove(button("Remove…", [&fleet] { actions::removeWebhook(fleet); })),
      m_history(new TableView("alerts"))
{
    m_headline->setObjectName("alerts headline");
    m_service->setObjectName("watch service");
    m_service->setToolTip("Installs a service of your own systemd, which starts at each boot.");
    connect(m_service, &QCheckBox::clicked, this,
            [&fleet](bool isOn) { actions::switchWatchService(fleet, isOn); });
    QHBoxLayout* heading = row({m_mark, m_headline, m_service});
    heading->setStretchFactor(m_headline, 1);

    m_history->setPlaceholders("Loading…", "The watch has raised no alert yet.");
    m_history->setMinimumHeight(6 * margin);
    QVBoxLayout* content = column({card(column({heading, m_explanation, m_failures})), makeDestinations(),
                                   new Text("Past alerts", "heading")},
                                  apart - tight);
    content->addWidget(m_history, 1);
    QVBoxLayout* layout = column({new Text("Alerts", "title"), scrolling(box(content))});
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);

    m_clock.callOnTimeout(this, &AlertsPage::reload);
    connect(&fleet.tasks(), &tasks::TaskQueue::finished, this, &AlertsPage::reload);
}

QFrame* AlertsPage::makeDestinations()
{
    auto* label = new Text("Webhook");
    label->setFixedWidth(170 + near);
    QHBoxLayout* webhook =
        row({label, m_webhook, button("Set the webhook…", [this] { actions::setWebhook(m_fleet); }), m_remove,
             Stretch()});
    m_webhook->setWordWrap(false);
    m_webhook->setMinimumWidth(0);
    auto* settings =
        new SettingsForm(m_fleet, {}, [](const QString& name) { return name.startsWith("alert_"); });
    QPushButton* test = button("Send a test alert", [this] { actions::testAlerts(m_fleet); });
    return card(
        column({row({new Text("Destinations", "heading", false), Stretch(), test}), webhook, settings}));
}

void AlertsPage::showEvent(QShowEvent* /*event*/)
{
    m_clock.start(std::chrono::seconds(3));
    reload();
}

void AlertsPage::reload()
{
    const auto read = [&services = m_fleet.services()] {
        return std::pair(details::AlertStatus::of(services.store), tables::alertsTable(services.store));
    };
    const auto show = [this](const std::pair<details::AlertStatus, tables::SharedTable>& now) {
        showStatus(now.first);
        m_history->rows().setTable(now.second);
    };
    tasks::inBackground(
        this, read, show, [this](const Error& error) { m_explanation->put(error.text()); },
        tasks::serialPool());
}

void AlertsPage::showStatus(const details::AlertStatus& status)
{
    m_mark->setTone(status.headline().tone);
    m_headline->put(status.headline().text);
    m_explanation->put(status.explanation());
    m_service->setChecked(status.isServiceOn);
    m_failures->setFindings(status.failures);
    m_webhook->put(status.webhookNote());
    m_remove->setVisible(status.hasWebhook);
}

} // namespace hpcdeck::desktop
