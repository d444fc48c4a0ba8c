#include "models/tables/table.h"

#include "services/core/text.h"

#include <QJsonDocument>

namespace hpcdeck::tables {

Cell Cell::number(std::optional<qint64> value)
{
    return value ? Cell{QString::number(*value), static_cast<double>(*value)} : none();
}

Cell Cell::share(std::optional<qint64> used, std::optional<qint64> total)
{
    if (total.value_or(0) == 0) {
        return none();
    }
    const double fraction = static_cast<double>(used.value_or(0)) / static_cast<double>(*total);
    return {(used ? QString::number(*used) : "?") + " / " + QString::number(*total), fraction, Tone::Plain,
            fraction};
}

Cell Cell::time(const QDateTime& when)
{
    if (!when.isValid()) {
        return none();
    }
    const auto order = static_cast<double>(when.toMSecsSinceEpoch());
    return {.text = localTime(when), .order = order, .forPeople = briefTime(when)};
}

void Table::writeJson(int row, QByteArray& text) const
{
    text += QJsonDocument(json(row)).toJson(QJsonDocument::Compact);
}

QList<int> columnsOfCommands(const Table& table)
{
    QList<int> columns;
    for (int column = 0, count = static_cast<int>(table.titles().size()); column < count; ++column) {
        if (table.appears(column) == Appears::Everywhere) {
            columns << column;
        }
    }
    return columns;
}

} // namespace hpcdeck::tables
