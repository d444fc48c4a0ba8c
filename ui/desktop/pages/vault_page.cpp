#include "ui/desktop/pages/vault_page.h"

#include "models/actions/start_task.h"
#include "models/details/entry_details.h"
#include "models/tables/record_tables.h"
#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/widgets/links.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QShowEvent>
#include <QSplitter>

namespace hpcdeck::desktop {

VaultPage::VaultPage(fleet::Fleet& fleet)
    : m_fleet(fleet), m_paths(fleet.services()), m_which(new Text({}, "muted", false)),
      m_search(new QLineEdit), m_tree(new QTreeView), m_found(new TableView("found")),
      m_pane(new DetailPane("entry details")),
      m_copy(button("Copy reference", [this] { QGuiApplication::clipboard()->setText(m_path); })),
      m_open(
          button("Open its cluster", [this] { openLink(this, {.cluster = m_owner, .view = "credentials"}); }))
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
    m_found->addActions = [this](QMenu& menu) { fillMenu(menu); };
    m_tree->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_tree, &QWidget::customContextMenuRequested, this, [this](const QPoint& at) {
        if (!m_path.isEmpty()) {
            popUp(this, m_tree->viewport()->mapToGlobal(at), [this](QMenu& menu) { fillMenu(menu); });
        }
    });
    connect(&fleet.tasks(), &tasks::TaskQueue::finished, this, &VaultPage::checkAgainAfter);
    connect(m_search, &QLineEdit::textChanged, this, &VaultPage::search);
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) { choose(m_paths.path(index)); });
    connect(&m_found->rows(), &tables::TableModel::selectionChanged, this,
            [this] { choose(m_found->rows().selectedKeys().value(0)); });
    connect(&m_paths, &tables::VaultTree::loaded, this, [this] {
        if (const std::optional<Error>& failure = m_paths.failure()) {
            m_pane->setDetails(failure->summary(), {}, failure->why() + '\n' + failure->advice());
        } else if (m_paths.rowCount({}) == 1) {
            m_tree->expand(m_paths.index(0, 0, {}));
        }
    });

    auto* split = new QSplitter;
    split->addWidget(box(column({m_search, m_tree, m_found})));
    split->addWidget(box(column({m_pane, row({m_copy, m_open, Stretch()})})));
    split->setSizes({500, 500});
    split->setHandleWidth(apart);
    rememberSplitter(split, "vault");
    QPushButton* logins = button("Check, with logins", [this] { check(true); });
    logins->setToolTip("Also logs in with each password, without showing it.");
    QVBoxLayout* layout = column(
        {row({new Text("Vault", "title", false), m_which, Stretch(), button("Reload", [this] { reload(); }),
              button("Check", [this] { check(false); }), logins}),
         split},
        apart);
    layout->setStretch(1, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
}

void VaultPage::check(bool withLogins)
{
    m_checkedLogins = withLogins;
    actions::checkVault(m_fleet, withLogins);
}

// What the last check found about a cluster may no longer be true once something was done to it.
void VaultPage::checkAgainAfter(const tasks::Task* task)
{
    const QList<tasks::Task*> checks = m_fleet.tasks().on(actions::wholeVault);
    const QList<Finding> findings = checks.isEmpty() ? QList<Finding>() : checks.last()->result().findings;
    const auto isAffected = [task](const Finding& finding) {
        return finding.isProblem() && finding.cluster == task->subject();
    };
    if (task->state() == tasks::Task::State::Done &&
        std::any_of(findings.begin(), findings.end(), isAffected)) {
        m_fleet.tasks().dismiss(checks.last());
        m_isCheckStale = true;
        repeatStaleCheck();
    }
}

// Not from another page, where it would take the place of that page's task in the tray.
void VaultPage::repeatStaleCheck()
{
    if (isVisible() && std::exchange(m_isCheckStale, false)) {
        check(m_checkedLogins);
    }
}

void VaultPage::fillMenu(QMenu& menu) const
{
    if (const QString owner = m_paths.owners().of(m_path); !owner.isEmpty()) {
        addLinks(menu, {{.title = "Open " + owner, .cluster = owner, .view = "credentials"}});
    }
    addCopy(menu, "Copy reference", m_path);
}

void VaultPage::showEvent(QShowEvent* event)
{
    repeatStaleCheck();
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
    tasks::inBackground(
        this, [&services = m_fleet.services()] { return services.vault().settings().title(); },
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
    tasks::inBackground(
        this,
        [&services = m_fleet.services()] {
            return tables::entriesTable(services.vault().listAll({}), false, details::ownersIn(services));
        },
        [this](const tables::SharedTable& table) { m_found->rows().setTable(table); },
        [this](const Error& error) { m_found->setPlaceholders(error.text(), {}); });
}

void VaultPage::choose(const QString& path)
{
    m_path = path;
    m_copy->setEnabled(!path.isEmpty());
    m_open->hide();
    if (path.isEmpty() || path.endsWith('/')) {
        m_pane->setDetails(path, {},
                           "Choose an entry to see its key names and versions. Values are never requested, "
                           "so none can show.");
        return;
    }
    const auto describe = [&services = m_fleet.services(), path] {
        return std::pair(services.vault().describe(path), details::ownersIn(services).of(path));
    };
    const auto show = [this, path](const std::pair<vault::VaultEntry, QString>& found) {
        if (path == m_path) {
            showEntry(found.first, found.second);
        }
    };
    const auto fail = [this, path](const Error& error) {
        if (path == m_path) {
            m_pane->setDetails(path, {}, error.text());
        }
    };
    tasks::inBackground(this, describe, show, fail);
}

void VaultPage::showEntry(const vault::VaultEntry& entry, const QString& owner)
{
    m_owner = owner;
    m_open->setVisible(!owner.isEmpty());
    m_pane->setDetails(entry.path, details::detailsOf(entry, owner));
}

} // namespace hpcdeck::desktop
