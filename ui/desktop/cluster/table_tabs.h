#pragma once

#include "models/live/slurm_list.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/table_bar.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck {

// A tab that is one table of Slurm's, with its filter and actions.
class SlurmTableTab : public ClusterTab {
public:
    SlurmTableTab(Fleet& fleet, const QString& name, SlurmList::Of what);
    void present(const Summary& summary, const std::shared_ptr<const View>& view) override;

private:
    void showDetails();

    TableView* m_table;
    SlurmList m_list;
    TableBar* m_bar;
    DetailPane* m_pane;
};

// The cluster's journal.
class ActivityTab : public ClusterTab {
public:
    ActivityTab(Fleet& fleet, const QString& name);
    void present(const Summary& summary, const std::shared_ptr<const View>& view) override;

private:
    TableView* m_table;
};

// What the deployment consists of, as of its last plan.
class ResourcesTab : public ClusterTab {
public:
    ResourcesTab(Fleet& fleet, const QString& name);
    void present(const Summary& summary, const std::shared_ptr<const View>& view) override;

private:
    TableView* m_table;
};

} // namespace hpcdeck
