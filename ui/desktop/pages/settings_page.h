#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/links.h"

#include <QTabWidget>

namespace hpcdeck::desktop {

// The general settings, those for Vault, and the cloud accounts.
class SettingsPage : public QWidget, public Destination {
public:
    explicit SettingsPage(fleet::Fleet& fleet);

    void reveal(const tables::Link& link) override;
    tables::Link location() const override { return {}; }

private:
    QTabWidget* m_tabs;
};

} // namespace hpcdeck::desktop
