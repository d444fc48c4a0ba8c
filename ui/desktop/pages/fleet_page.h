#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/table_view.h"

#include <QTabWidget>

namespace hpcdeck::desktop {

// Every cluster, and then what is wrong in any of them. Its other tabs have the rows of all in one table
// each.
class FleetPage : public QWidget, public Destination {
public:
    explicit FleetPage(fleet::Fleet& fleet);

    void reveal(const tables::Link& link) override;
    tables::Link location() const override;

private:
    QWidget* makeClustersTab();
    void present();
    void showEvent(QShowEvent* /*event*/) override { present(); }

    fleet::Fleet& m_fleet;
    Text* m_total;
    QPushButton* m_renewDue;
    QTabWidget* m_tabs;
    TableView* m_table;
    Text* m_verdict;
    FindingList* m_findings;
};

} // namespace hpcdeck::desktop
