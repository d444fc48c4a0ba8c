#include "ui/desktop/pages/settings_page.h"

#include "ui/desktop/pages/accounts_panel.h"
#include "ui/desktop/widgets/settings_form.h"

#include <QTabWidget>

namespace hpcdeck::desktop {

QWidget* makeSettingsPage(fleet::Fleet& fleet)
{
    auto* tabs = new QTabWidget;
    const auto add = [tabs](const QString& title, QWidget* content) {
        QVBoxLayout* layout = column({card(column({content})), Stretch()});
        tabs->addTab(scrolling(box(layout)), title);
        layout->setContentsMargins(0, apart - tight, 0, 0);
    };
    add("General",
        new SettingsForm(fleet, {}, [](const QString& name) { return !name.startsWith("vault."); }));
    add("Vault", new SettingsForm(fleet, {}, [](const QString& name) { return name.startsWith("vault."); }));
    add("Cloud accounts", new AccountsPanel(fleet));
    QVBoxLayout* layout = column({new Text("Settings", "title"), tabs});
    QWidget* page = box(layout);
    layout->setContentsMargins(margin, apart, margin, apart);
    return page;
}

} // namespace hpcdeck::desktop
