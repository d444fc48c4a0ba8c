#pragma once

#include "ui/desktop/cluster/node_map.h"
#include "ui/desktop/cluster/table_tab.h"

#include <QSplitter>

namespace hpcdeck::desktop {

// The node map, the table and the detail pane, on one selection.
class NodesTab : public TableTab {
public:
    NodesTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec);

    void present(const fleet::Summary& summary, const monitor::SharedView& view) override;

private:
    QWidget* makeMapCard();
    QWidget* makeDetails();
    void showArranged();
    void showDetails();

    NodeMap* m_map;
    DetailPane* m_pane;
    QWidget* m_details = nullptr;
    QPushButton* m_log = nullptr;
    QPushButton* m_replace = nullptr;
    QSplitter* m_split;
    bool m_isSized = false;
    QString m_detailed;
    int m_detailTurn = 0;
};

} // namespace hpcdeck::desktop
