#pragma once

#include "models/tables/live_table.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/bar_charts.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/option_bar.h"
#include "ui/desktop/widgets/table_bar.h"
#include "ui/desktop/widgets/table_view.h"
#include "ui/desktop/widgets/timeline_view.h"

namespace hpcdeck::desktop {

// A table with its filter and actions. What lies below those is for the derived class to lay out.
class TableTab : public ClusterTab {
public:
    void present(const fleet::Summary& summary, const monitor::SharedView& view) override;
    void reveal(const tables::Link& link) override;
    tables::Link location() const override;

protected:
    TableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec);

    void setBody(QWidget* body);
    TableView& table() const { return *m_table; }
    const tables::LiveTable& live() const { return m_live; }

private:
    // Without a `reason` it asks for one, where the action needs it.
    void request(const slurm::ActionSpec& action, const QStringList& keys, const QString& reason = {});
    void offer(const QString& label, const QString& help, tables::RowTask::Rows rows, bool isRare,
               const std::function<void(const QStringList&)>& start);
    void showPlaceholders();

    TableView* m_table;
    tables::LiveTable m_live;
    TableBar* m_bar;
    OptionBar* m_options;
    bool m_hasMainButton = false;
};

// Any table of the registry, with the selected row's details beside it.
class PlainTableTab : public TableTab {
public:
    PlainTableTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec);

private:
    void showDetails();

    DetailPane* m_pane;
    TimelineView* m_timeline;
    BarCharts* m_charts;
};

} // namespace hpcdeck::desktop
