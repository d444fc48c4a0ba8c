#include "ui/terminal/pages/alerts_page.h"

#include "models/actions/alert_tasks.h"
#include "models/tables/alert_table.h"
#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {

AlertsPage::AlertsPage(Deck& deck) : TablePage(deck, actions::allAlerts, "Alerts", "alert")
{
    whenEmpty = "The watch has raised no alert yet.";
    m_clock.callOnTimeout(this, &AlertsPage::refresh);
    m_clock.start(std::chrono::seconds(3));
}

void AlertsPage::refresh()
{
    load([&services = deck().services()] { return tables::alertsTable(services.store); });
    tasks::inBackground(
        this, [&services = deck().services()] { return details::AlertStatus::of(services.store); },
        [this](const details::AlertStatus& status) {
            m_status = status;
            deck().update();
        });
}

paint::Element AlertsPage::draw(QSize size)
{
    using namespace paint;
    const QString command =
        m_status.hasCommand ? "One is set." : "None is set. It is a setting under :preferences.";
    Elements above{ftxui::hbox({words(" "), ftxui::bold(marked(m_status.headline()))})};
    above << wrapped(prose(m_status.explanation()), size.width() - 1, tables::Tone::Plain, 3)
          << wrapped("Webhook: " + m_status.webhookNote() + "\nCommand: " + command, size.width() - 1,
                     tables::Tone::Muted, 3);
    for (const Finding& failure : std::as_const(m_status.failures)) {
        above << linesOf(failure, size.width() - 1);
    }
    above.push_back(words({}));
    const int room = std::max(size.height() - static_cast<int>(above.size()), 2);
    return ftxui::vbox({ftxui::vbox(above), TablePage::draw({size.width(), room})});
}

QList<Binding> AlertsPage::bindings()
{
    fleet::Fleet& fleet = deck().fleet();
    const bool isOn = m_status.isServiceOn;
    const QList<Binding> own{
        {"s", isOn ? "turn the watch off" : "turn the watch on",
         [this, &fleet, isOn] { deck().follow(actions::switchWatchService(fleet, !isOn)); }},
        {"w", "set the webhook", [this, &fleet] { deck().follow(actions::setWebhook(fleet)); }},
        {"x", "remove it", [this, &fleet] { deck().follow(actions::removeWebhook(fleet)); },
         m_status.hasWebhook},
        {"a", "send a test alert", [this, &fleet] { deck().follow(actions::testAlerts(fleet)); }}};
    return own + TablePage::bindings();
}

} // namespace hpcdeck::terminal
