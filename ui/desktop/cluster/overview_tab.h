#pragma once

#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/chart.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/stat_tile.h"

namespace hpcdeck::desktop {

// Is anything wrong, and what do I do? Then how full the cluster is.
class OverviewTab : public ClusterTab {
public:
    OverviewTab(fleet::Fleet& fleet, const QString& name);
    void present(const fleet::Summary& summary, const monitor::SharedView& view) override;

private:
    void resizeEvent(QResizeEvent* /*event*/) override { arrangeTiles(); }
    void arrangeTiles();
    void showOutputs(const Cluster& cluster);
    void showUsage(const monitor::View& view);

    Mark* m_mark;
    Text* m_verdict;
    QPushButton* m_check;
    FindingList* m_findings;
    QList<StatTile*> m_tiles;
    QGridLayout* m_tileGrid;
    Chart* m_cpus;
    Chart* m_gpus;
    Chart* m_jobs;
    QWidget* m_usage;
    Text* m_outputs;
};

} // namespace hpcdeck::desktop
