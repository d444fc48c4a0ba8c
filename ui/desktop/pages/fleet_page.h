#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck::desktop {

// Every cluster on one page, and then what is wrong in any of them.
class FleetPage : public QWidget {
    Q_OBJECT

public:
    explicit FleetPage(fleet::Fleet& fleet);

Q_SIGNALS:
    void clusterChosen(const QString& name);

private:
    void present();
    void showEvent(QShowEvent* /*event*/) override { present(); }

    fleet::Fleet& m_fleet;
    Text* m_total;
    QPushButton* m_renewDue;
    TableView* m_table;
    Text* m_verdict;
    FindingList* m_findings;
};

} // namespace hpcdeck::desktop
