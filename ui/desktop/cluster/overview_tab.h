#pragma once

#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/cluster/top_users.h"
#include "ui/desktop/widgets/chart.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/stat_tile.h"
#include <QDeadlineTimer>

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
    QLayout* makeRanges();
    void showFigures(const slurm::Snapshot& snapshot);
    void loadWeek();
    void showCharts();

    Mark* m_mark;
    Text* m_verdict;
    QPushButton* m_check;
    FindingList* m_findings;
    QList<StatTile*> m_tiles;
    QGridLayout* m_tileGrid;
    Chart* m_cpus;
    Chart* m_gpus;
    Chart* m_jobs;
    TopUsers* m_users;
    QGridLayout* m_chartGrid = new QGridLayout;
    QWidget* m_usage;
    Text* m_outputs;
    monitor::SharedView m_view;
    int m_hours = 24;
    QList<slurm::Usage> m_week;
    QDeadlineTimer m_weekAge{0};
};

} // namespace hpcdeck::desktop
