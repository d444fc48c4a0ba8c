#include "models/tables/vault_tree.h"

#include "models/tasks/background.h"
#include "services/core/text.h"

namespace hpcdeck::tables {

// Nothing is asked until the first reload, so that an embedded Vault starts only when someone looks.
VaultTree::VaultTree(Services& services, QObject* parent)
    : QAbstractItemModel(parent), m_services(services), m_root(std::make_shared<Item>(Item{.asked = true}))
{
}

void VaultTree::reload()
{
    beginResetModel();
    m_root = std::make_shared<Item>();
    m_failure.reset();
    endResetModel();
    fetchMore({});
}

QModelIndex VaultTree::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent)
               ? createIndex(row, column, itemAt(parent)->children[static_cast<size_t>(row)].get())
               : QModelIndex();
}

QModelIndex VaultTree::parent(const QModelIndex& child) const
{
    Item* above = itemAt(child)->parent;
    return above == nullptr || above == m_root.get() ? QModelIndex() : createIndex(above->row, 0, above);
}

int VaultTree::rowCount(const QModelIndex& parent) const
{
    return static_cast<int>(itemAt(parent)->children.size());
}

QVariant VaultTree::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || role != Qt::DisplayRole) {
        return {};
    }
    const Item& item = *itemAt(index);
    QString note = item.problem;
    if (note.isEmpty() && item.parent == m_root.get() && item.entry.kvVersion == 1) {
        note = "KV version 1";
    } else if (note.isEmpty() && item.answered && item.children.empty()) {
        note = "empty";
    }
    const QString part = item.entry.path.sliced(item.parent->entry.path.size());
    return printable(details::labelOf(part, m_owners.of(item.entry.path))) +
           (note.isEmpty() ? QString() : "  (" + note + ')');
}

bool VaultTree::hasChildren(const QModelIndex& parent) const
{
    const Item& item = *itemAt(parent);
    return !item.children.empty() || (item.entry.isFolder() && !item.answered);
}

bool VaultTree::canFetchMore(const QModelIndex& parent) const
{
    return !itemAt(parent)->asked && (!parent.isValid() || itemAt(parent)->entry.isFolder());
}

void VaultTree::fetchMore(const QModelIndex& parent)
{
    if (!canFetchMore(parent)) {
        return;
    }
    Item* item = itemAt(parent);
    item->asked = true;
    // An answer for a tree that has since been reloaded is dropped.
    const auto fill = [this, root = m_root, item, parent](const QList<vault::VaultEntry>& entries) {
        if (root != m_root) {
            return;
        }
        item->answered = true;
        if (!entries.isEmpty()) {
            beginInsertRows(parent, 0, static_cast<int>(entries.size()) - 1);
            for (const vault::VaultEntry& entry : entries) {
                item->children.push_back(
                    std::make_unique<Item>(Item{entry, item, static_cast<int>(item->children.size())}));
            }
            endInsertRows();
        } else if (parent.isValid()) {
            Q_EMIT dataChanged(parent, parent);
        }
        Q_EMIT loaded();
    };
    const auto fail = [this, root = m_root, item, fill](const Error& error) {
        item->problem = error.topic() == Error::Topic::Permission ? "denied" : error.summary();
        if (item == m_root.get()) {
            m_failure = error;
        }
        fill({});
    };
    const auto list = [&services = m_services, path = item->entry.path] {
        return std::pair(services.vault().list(path), details::ownersIn(services));
    };
    const auto listed = [this, fill](const std::pair<QList<vault::VaultEntry>, credentials::Owners>& found) {
        m_owners = found.second;
        fill(found.first);
    };
    tasks::inBackground(this, list, listed, fail);
}

} // namespace hpcdeck::tables
