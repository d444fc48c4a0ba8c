#include "ui/desktop/pages/vault_page.h"

#include "models/live/background.h"
#include "models/live/briefing.h"
#include "models/live/errands.h"
#include "services/core/text.h"
#include "services/workflows/vault_check.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/widgets/task_panel.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QShowEvent>
#include <QSplitter>

namespace hpcdeck {

VaultPage::VaultPage(Fleet& fleet)
    : m_fleet(fleet), m_paths(fleet.services()), m_which(new Text({}, "muted", false)), m_search(new QLineEdit), m_tree(new QTreeView),
      m_found(new TableView("found")), m_pane(new DetailPane("entry details")),
      m_copy(button("Copy reference", [this] { QGuiApplication::clipboard()->setText(m_path); })),
      m_open(button("Open its cluster", [this] { Q_EMIT clusterChosen(m_owner); }))
{
    m_search->setObjectName("vault search");
    m_search->setAccessibleName("Search");
    m_search->setPlaceholderText("Search every path");
    m_search->setClearButtonEnabled(true);
    m_tree->setObjectName("vault tree");
    m_tree->setAccessibleName("Vault's paths");
    m_tree->setModel(&m_paths);
    m_tree->setHeaderHidden(true);
    m_tree->setUniformRowHeights(true);
    m_found->setSelectionMode(QAbstractItemView::SingleSelection);
    m_found->hide();
    connect(m_search, &QLineEdit::textChanged, this, &VaultPage::search);
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) { choose(m_paths.path(index)); });
    connect(&m_found->rows(), &TableModel::selectionChanged, this, [this] { choose(m_found->rows().selectedKeys().value(0)); });
    connect(&m_paths, &VaultTree::loaded, this, [this] {
        if (const std::optional<Error>& failure = m_paths.failure()) {
            m_pane->setDetails(failure->summary(), {}, failure->why() + '\n' + failure->advice());
        } else if (m_paths.rowCount({}) == 1) {
            m_tree->expand(m_paths.index(0, 0, {}));
        }
    });

    auto* task = new TaskPanel(fleet);
    task->setSubject(errands::wholeVault);
    auto* split = new QSplitter;
    split->addWidget(box(column({m_search, m_tree, m_found})));
    split->addWidget(box(column({m_pane, row({m_copy, m_open, Stretch()})})));
    split->setSizes({500, 500});
    split->setHandleWidth(apart);
    rememberSplitter(split, "vault");
    QPushButton* logins = button("Check, with logins", [&fleet] { errands::checkVault(fleet, true); });
    logins->setToolTip("Also reads each password, unseen, and logs in with it.");
    QVBoxLayout* layout = column({row({new Text("Vault", "title", false), m_which, Stretch(), button("Reload", [this] { reload(); }),
                                       button("Check", [&fleet] { errands::checkVault(fleet, false); }), logins}),
                                  task, split},
                                 apart);
    layout->setStretch(2, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
}

void VaultPage::showEvent(QShowEvent* event)
{
    if (!event->spontaneous()) {
        reload();
    }
}

void VaultPage::reload()
{
    m_paths.reload();
    m_indexed = false;
    m_found->rows().setTable(nullptr);
    choose({});
    search(m_search->text());
    inBackground(
        this, [&with = m_fleet.services()] { return with.vault().settings().title(); },
        [this](const QString& title) { m_which->put(title); });
}

// The first search lists the whole tree, and later ones filter that list.
void VaultPage::search(const QString& text)
{
    m_tree->setVisible(text.isEmpty());
    m_found->setVisible(!text.isEmpty());
    m_found->rows().setFilter(text);
    if (text.isEmpty() || std::exchange(m_indexed, true)) {
        return;
    }
    m_found->setPlaceholders("Listing every path…", "This Vault has no entry that the token may list.");
    inBackground(
        this, [&with = m_fleet.services()] { return entriesTable(with.vault().listAll({}), false); },
        [this](const SharedTable& table) { m_found->rows().setTable(table); },
        [this](const Error& error) { m_found->setPlaceholders(error.text(), {}); });
}

void VaultPage::choose(const QString& path)
{
    m_path = path;
    m_copy->setEnabled(!path.isEmpty());
    m_open->hide();
    if (path.isEmpty() || path.endsWith('/')) {
        m_pane->setDetails(path, {}, "Choose an entry to see its key names and versions. Values are never requested, so none can show.");
        return;
    }
    const auto describe = [&with = m_fleet.services(), path] {
        return std::pair(with.vault().describe(path), ownerOf(path, with.vault().settings(), with.store.clusters()));
    };
    inBackground(
        this, describe, [this, path](const auto& found) { path == m_path ? showEntry(found.first, found.second) : void(); },
        [this, path](const Error& error) { path == m_path ? m_pane->setDetails(path, {}, error.text()) : void(); });
}

void VaultPage::showEntry(const VaultEntry& entry, const QString& owner)
{
    m_owner = owner;
    m_open->setVisible(!owner.isEmpty());
    m_pane->setDetails(entry.path, detailsOf(entry, owner));
}

} // namespace hpcdeck
