#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/finding_list.h"

namespace hpcdeck::desktop {

// What a new operator sees: the ways in, and why one of them is closed, if so.
class StartPage : public QWidget {
public:
    StartPage(fleet::Fleet& fleet, const QString& notice);

private:
    void showEvent(QShowEvent* event) override;

    fleet::Fleet& m_fleet;
    QPushButton* m_local;
    FindingList* m_obstacles;
    QFrame* m_obstacleCard;
    QString m_notice;
};

} // namespace hpcdeck::desktop
