#include "ui/desktop/pages/settings_page.h"

#include "models/actions/backup_tasks.h"
#include "ui/desktop/pages/accounts_panel.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/settings_form.h"

#include <QTabBar>

namespace hpcdeck::desktop {
namespace {

QWidget* makeBackupPanel(fleet::Fleet& fleet)
{
    const auto way = [](const QString& title, const QString& text, QPushButton* start) {
        return column({new Text(title, "heading"), new Text(text, "muted"), row({start, Stretch()})});
    };
    return box(
        column({way("Back up",
                    "If this machine is lost, a backup is what lets you change or destroy your clusters "
                    "again. It is one encrypted file.",
                    button(
                        "Back up…", [&fleet] { actions::backUp(fleet); }, "primary")),
                way("Restore", "A backup can be restored only where hpcdeck has no clusters or settings yet.",
                    button("Restore…", [&fleet] { actions::restore(fleet); }))},
               margin));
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
    add("Backup", makeBackupPanel(fleet));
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
