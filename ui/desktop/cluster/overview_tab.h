#pragma once

#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/stat_tile.h"

namespace hpcdeck::desktop {

// Is anything wrong, and what do I do? Then how full the cluster is.
class OverviewTab : public ClusterTab {
public:
    using Jump = std::function<void(const QString& view, const QString& filter)>;

    OverviewTab(fleet::Fleet& fleet, const QString& name, Jump jump);
    void present(const fleet::Summary& summary, const monitor::SharedView& view) override;

private:
    QPushButton* remedyFor(const Finding& finding);
    void showUsage(const monitor::View& view);

    Jump m_jump;
    Mark* m_mark;
    Text* m_verdict;
    QPushButton* m_check;
    FindingList* m_findings;
    StatTile* m_nodes;
    StatTile* m_cpus;
    StatTile* m_gpus;
    StatTile* m_queue;
    Text* m_facts;
};

} // namespace hpcdeck::desktop
