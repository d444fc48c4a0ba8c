#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/links.h"

#include <QWidget>

namespace hpcdeck::desktop {

// One tab of a cluster's page. Only the tab that is on screen is kept up to date.
class ClusterTab : public QWidget, public Destination {
public:
    ClusterTab(fleet::Fleet& fleet, QString name) : m_fleet(fleet), m_name(std::move(name)) {}

    // The view is null before the first good refresh.
    virtual void present(const fleet::Summary& summary, const monitor::SharedView& view) = 0;

    // Only a tab that has a table has more to show than itself.
    void reveal(const tables::Link& /*link*/) override {}
    tables::Link location() const override { return {}; }

protected:
    fleet::Fleet& fleet() const { return m_fleet; }
    const QString& name() const { return m_name; }

private:
    fleet::Fleet& m_fleet;
    QString m_name;
};

} // namespace hpcdeck::desktop
