#include "models/tables/table_memory.h"

#include "models/tasks/background.h"

#include <QJsonArray>

namespace hpcdeck::tables {
namespace {

constexpr auto memorySetting = "tables";

} // namespace

TableMemory::TableMemory(Services& services) : m_services(services)
{
    const auto read = [&services] { return services.store.setting(memorySetting).toObject(); };
    const auto done = [this](const QJsonObject& stored) {
        if (m_edits == 0) {
            m_tables = stored;
            Q_EMIT changed();
        }
    };
    tasks::inBackground(this, read, done, {}, tasks::serialPool());
}

bool TableMemory::isShown(const QString& name, const Table& table, int column) const
{
    const QJsonValue chosen = m_tables[name]["columns"][table.titles().at(column)];
    return column == 0 || chosen.toBool(table.appears(column) != Appears::OnRequest);
}

void TableMemory::setShown(const QString& name, const QString& title, bool shown)
{
    edit(name, [title, shown](QJsonObject& record) {
        QJsonObject columns = record.value("columns").toObject();
        columns[title] = shown;
        record["columns"] = columns;
    });
}

QStringList TableMemory::savedFilters(const QString& name) const
{
    return m_tables[name]["filters"].toVariant().toStringList();
}

void TableMemory::setSaved(const QString& name, const QString& filter, bool saved)
{
    edit(name, [filter, saved](QJsonObject& record) {
        QStringList filters = record.value("filters").toVariant().toStringList();
        filters.removeAll(filter);
        if (saved) {
            filters << filter;
        }
        record["filters"] = QJsonArray::fromStringList(filters);
    });
}

void TableMemory::edit(const QString& name, const std::function<void(QJsonObject&)>& change)
{
    const auto edited = [name, change](QJsonObject tables) {
        QJsonObject record = tables.value(name).toObject();
        change(record);
        tables[name] = record;
        return tables;
    };
    m_tables = edited(m_tables);
    Q_EMIT changed();

    // Another console may have stored its own choices meanwhile.
    const auto write = [&services = m_services, edited] {
        QJsonObject stored;
        services.database.transaction([&] {
            stored = edited(services.store.setting(memorySetting).toObject());
            services.store.setSetting(memorySetting, stored);
        });
        return stored;
    };
    const auto done = [this, turn = ++m_edits](const QJsonObject& stored) {
        if (turn == m_edits && std::exchange(m_tables, stored) != stored) {
            Q_EMIT changed();
        }
    };
    const auto fail = [this](const Error& error) { Q_EMIT failed(error.cause()); };
    tasks::inBackground(this, write, done, fail, tasks::serialPool());
}

} // namespace hpcdeck::tables
