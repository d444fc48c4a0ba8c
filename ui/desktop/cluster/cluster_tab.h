#pragma once

#include "models/fleet/fleet.h"

#include <QWidget>

namespace hpcdeck::desktop {

// One tab of a cluster's page. Only the tab that is on screen is kept up to date.
class ClusterTab : public QWidget {
public:
    ClusterTab(fleet::Fleet& fleet, QString name) : m_fleet(fleet), m_name(std::move(name)) {}

    // The view is null before the first good refresh.
    virtual void present(const fleet::Summary& summary, const monitor::SharedView& view) = 0;

    // A tab that has a table shows the rows that match.
    virtual void setFilter(const QString& /*filter*/) {}

protected:
    fleet::Fleet& fleet() const { return m_fleet; }
    const QString& name() const { return m_name; }

private:
    fleet::Fleet& m_fleet;
    QString m_name;
};

} // namespace hpcdeck::desktop
