#pragma once

#include "models/fleet/fleet.h"
#include "models/tables/vault_tree.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"

#include <QLineEdit>
#include <QTreeView>

namespace hpcdeck::desktop {

// Browses Vault by its paths, key names and versions. It has no way to show a value.
class VaultPage : public QWidget {
    Q_OBJECT

public:
    explicit VaultPage(fleet::Fleet& fleet);

Q_SIGNALS:
    void clusterChosen(const QString& name);

private:
    void showEvent(QShowEvent* event) override;
    void reload();
    void search(const QString& text);
    void choose(const QString& path);
    void showEntry(const vault::VaultEntry& entry, const QString& owner);

    fleet::Fleet& m_fleet;
    tables::VaultTree m_paths;
    Text* m_which;
    QLineEdit* m_search;
    QTreeView* m_tree;
    TableView* m_found;
    DetailPane* m_pane;
    QPushButton* m_copy;
    QPushButton* m_open;
    QString m_path;
    QString m_owner;
    bool m_indexed = false;
};

} // namespace hpcdeck::desktop
