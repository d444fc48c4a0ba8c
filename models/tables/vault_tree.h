#pragma once

#include "models/details/entry_details.h"
#include "services/store/services.h"

#include <QAbstractItemModel>

namespace hpcdeck::tables {

// Vault's mounts and paths as a tree that loads as it opens. It asks for listings, and never for a value.
class VaultTree : public QAbstractItemModel {
    Q_OBJECT

public:
    explicit VaultTree(Services& services, QObject* parent = nullptr);

    void reload();
    // As of the last listing.
    const credentials::Owners& owners() const { return m_owners; }
    QString path(const QModelIndex& index) const { return itemAt(index)->entry.path; }
    // Why not even the mounts could be listed.
    const std::optional<Error>& failure() const { return m_failure; }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;
    bool hasChildren(const QModelIndex& parent) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;

Q_SIGNALS:
    void loaded();

private:
    struct Item {
        vault::VaultEntry entry;
        Item* parent = nullptr;
        int row = 0;
        bool asked = false;
        bool answered = false;
        QString problem;
        std::vector<std::unique_ptr<Item>> children;
    };

    Item* itemAt(const QModelIndex& index) const
    {
        return index.isValid() ? static_cast<Item*>(index.internalPointer()) : m_root.get();
    }

    Services& m_services;
    std::shared_ptr<Item> m_root;
    credentials::Owners m_owners;
    std::optional<Error> m_failure;
};

} // namespace hpcdeck::tables
