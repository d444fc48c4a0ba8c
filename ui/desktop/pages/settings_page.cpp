#include "ui/desktop/pages/settings_page.h"

#include "models/actions/alert_tasks.h"
#include "ui/desktop/pages/accounts_panel.h"
#include "ui/desktop/widgets/settings_form.h"
#include "ui/desktop/widgets/task_panel.h"

#include <QTabBar>

namespace hpcdeck::desktop {
namespace {

QWidget* makeAlertsPanel(fleet::Fleet& fleet)
{
    auto* form = new SettingsForm(fleet, {}, [](const QString& name) { return name.startsWith("alert_"); });
    QPushButton* set = button("Set the webhook…", [&fleet] { actions::setWebhook(fleet); });
    QPushButton* test = button("Send a test alert", [&fleet] { actions::testAlerts(fleet); });
    return box(column({form, row({set, test, Stretch()}), new TaskPanel(fleet.tasks(), actions::allAlerts)}));
}

} // namespace

SettingsPage::SettingsPage(fleet::Fleet& fleet) : m_tabs(new QTabWidget)
{
    m_tabs->setAccessibleName("Groups of settings");
    m_tabs->tabBar()->setAccessibleName("Groups of settings");
    const auto add = [this](const QString& title, QWidget* content) {
        QVBoxLayout* layout = column({card(column({content})), Stretch()});
        m_tabs->addTab(scrolling(box(layout)), title);
        layout->setContentsMargins(0, apart - tight, 0, 0);
    };
    add("General", new SettingsForm(fleet, {}, [](const QString& name) {
            return !name.startsWith("vault.") && !name.startsWith("alert_");
        }));
    add("Vault", new SettingsForm(fleet, {}, [](const QString& name) { return name.startsWith("vault."); }));
    add("Cloud accounts", new AccountsPanel(fleet));
    add("Alerts", makeAlertsPanel(fleet));
    QVBoxLayout* layout = column({new Text("Settings", "title"), m_tabs});
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
}

void SettingsPage::reveal(const tables::Link& link)
{
    if (!link.view.isEmpty()) {
        constexpr int accountsTab = 2;
        m_tabs->setCurrentIndex(link.view == "accounts" ? accountsTab : 0);
    }
}

} // namespace hpcdeck::desktop
