#pragma once

#include "models/tables/table.h"
#include "services/store/services.h"

#include <QObject>

namespace hpcdeck::tables {

// The columns that the operator has chosen and the filters that they have saved, by each table's name. It is
// in the store, so both consoles share it.
class TableMemory : public QObject {
    Q_OBJECT

public:
    explicit TableMemory(Services& services);

    // The first column names the row, and is always shown.
    bool isShown(const QString& name, const Table& table, int column) const;
    // Whether the operator has said that it is to be shown, or not.
    bool isChosen(const QString& name, const QString& title) const
    {
        return m_tables[name]["columns"][title].isBool();
    }
    void setShown(const QString& name, const QString& title, bool shown);

    QStringList savedFilters(const QString& name) const;
    void setSaved(const QString& name, const QString& filter, bool saved);

Q_SIGNALS:
    void changed();
    void failed(const QString& message);

private:
    // Edits one table's record, here at once and in the store soon after.
    void edit(const QString& name, const std::function<void(QJsonObject&)>& change);

    Services& m_services;
    QJsonObject m_tables;
    int m_edits = 0;
};

} // namespace hpcdeck::tables
