#pragma once

#include "services/slurm/actions.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/table_bar.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck {

// A tab that is one table of Slurm's, with its filter and actions.
class SlurmTableTab : public ClusterTab {
public:
    struct Kind {
        QString noun;
        SharedTable View::*table;
        QString filterExample;
        QString whenEmpty;
        QStringList verbs;
        // Null where a row has no more to show than its cells.
        QList<std::pair<QString, QString>> (*fieldsOf)(const Snapshot&, const QString& key) = nullptr;
        Action (*action)(const QString& verb, const QStringList& keys) = nullptr;
        bool actsOnOne = false;
    };
    static Kind partitions();
    static Kind jobs();
    static Kind reservations();

    SlurmTableTab(Fleet& fleet, const QString& name, Kind kind);
    void present(const Summary& summary, const std::shared_ptr<const View>& view) override;

private:
    void showDetails();

    Kind m_kind;
    TableView* m_table;
    TableBar* m_bar;
    DetailPane* m_pane;
    SharedSnapshot m_snapshot;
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
