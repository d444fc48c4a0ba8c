#pragma once

#include "models/fleet/fleet.h"
#include "models/tables/vault_tree.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"

#include <QLineEdit>
#include <QTreeView>

namespace hpcdeck::desktop {

// Browses Vault by its paths, key names and versions. It has no way to show a value.
class VaultPage : public QWidget, public Destination {
public:
    explicit VaultPage(fleet::Fleet& fleet);

    // The link's argument is what to search for.
    void reveal(const tables::Link& link) override { m_search->setText(link.argument); }
    tables::Link location() const override { return {.argument = m_search->text()}; }

private:
    void repeatStaleCheck();
    void showEvent(QShowEvent* event) override;
    void check(bool withLogins);
    void checkAgainAfter(const tasks::Task* task);
    void fillMenu(QMenu& menu) const;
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
    bool m_checkedLogins = false;
    bool m_isCheckStale = false;
};

} // namespace hpcdeck::desktop
