#pragma once

#include "models/fleet/fleet.h"
#include "services/store/settings.h"
#include "ui/desktop/widgets/field.h"

namespace hpcdeck::desktop {

// The general settings or one cluster's. Each is saved as soon as it is edited.
class SettingsForm : public QWidget {
public:
    // It shows those whose name `wanted` accepts.
    SettingsForm(fleet::Fleet& fleet, QString cluster, std::function<bool(const QString&)> wanted = {});

private:
    void showEvent(QShowEvent* event) override;
    void save(Field* field, const QString& text);

    fleet::Fleet& m_fleet;
    QString m_cluster;
    std::function<bool(const QString&)> m_wanted;
};

} // namespace hpcdeck::desktop
