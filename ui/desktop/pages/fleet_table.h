#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/table_bar.h"

namespace hpcdeck::desktop {

// One table about all clusters, with its bar. It is kept up to date only while it is on screen.
class FleetTable : public QWidget, public Destination {
public:
    // A table of the registry, with the rows of every cluster.
    static FleetTable* of(fleet::Fleet& fleet, const tables::TableSpec& spec);
    static FleetTable* findings(fleet::Fleet& fleet);
    static FleetTable* journal(fleet::Fleet& fleet);

    void reveal(const tables::Link& link) override;
    tables::Link location() const override;

private:
    FleetTable(fleet::Fleet& fleet, const tables::TableSpec& spec);
    void showEvent(QShowEvent* /*event*/) override { m_present(); }

    TableView* m_table;
    TableBar* m_bar;
    std::function<void()> m_present;
};

} // namespace hpcdeck::desktop
