#pragma once

#include "models/live/fleet.h"

#include <QWidget>

namespace hpcdeck {

// One tab of a cluster's page. Only the tab that is on screen is kept up to date.
class ClusterTab : public QWidget {
public:
    ClusterTab(Fleet& fleet, QString name) : m_fleet(fleet), m_name(std::move(name)) {}

    // The view is null before the first good refresh.
    virtual void present(const Summary& summary, const std::shared_ptr<const View>& view) = 0;

protected:
    Fleet& fleet() const { return m_fleet; }
    const QString& name() const { return m_name; }

private:
    Fleet& m_fleet;
    QString m_name;
};

} // namespace hpcdeck
