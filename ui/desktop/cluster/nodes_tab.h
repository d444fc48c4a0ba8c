#pragma once

#include "models/live/slurm_list.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/cluster/node_map.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/table_bar.h"
#include "ui/desktop/widgets/table_view.h"

#include <QSplitter>

namespace hpcdeck {

// The node map, the table and the detail pane, on one selection.
class NodesTab : public ClusterTab {
public:
    NodesTab(Fleet& fleet, const QString& name);
    void present(const Summary& summary, const std::shared_ptr<const View>& view) override;

private:
    QWidget* makeMapCard();
    QWidget* makeDetails();
    QWidget* makeReasonBar();
    void request(const QString& verb, const QStringList& nodes);
    void showArranged();
    void showDetails();
    void showLog();

    TableView* m_table;
    SlurmList m_list;
    TableBar* m_bar;
    NodeMap* m_map;
    DetailPane* m_pane;
    QWidget* m_details = nullptr;
    QPushButton* m_log = nullptr;
    QPushButton* m_replace = nullptr;
    QWidget* m_reasonBar = nullptr;
    Text* m_reasonFor;
    QLineEdit* m_reason;
    QSplitter* m_split;
    bool m_isSized = false;
    QString m_verb;
    QStringList m_nodes;
    QString m_detailed;
    QString m_logText;
    int m_detailTurn = 0;
};

} // namespace hpcdeck
