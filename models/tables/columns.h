#pragma once

#include "models/tables/table.h"
#include "services/core/text.h"
#include "services/slurm/snapshot.h"

namespace hpcdeck::tables {

// A column that is also a field of the JSON and the CSV and, where it is text, a facet of the filter.
template <typename Row>
struct Field {
    QString name;
    QString title;
    std::function<Cell(const Row&)> cell;
    std::function<QJsonValue(const Row&)> json;
    bool isFacet = false;
};

template <typename Row>
Field<Row> textField(const QString& name, const QString& title, QString Row::*member)
{
    const auto cell = [member](const Row& row) { return Cell{row.*member}; };
    return {name, title, cell, [member](const Row& row) { return orNull(row.*member); }, true};
}

template <typename Row>
Field<Row> countField(const QString& name, const QString& title, qint64 Row::*member)
{
    const auto cell = [member](const Row& row) { return Cell::number(row.*member); };
    return {name, title, cell, [member](const Row& row) { return QJsonValue(row.*member); }};
}

template <typename Row>
Field<Row> decimalField(const QString& name, const QString& title, double Row::*member, int decimals)
{
    const auto cell = [=](const Row& row) {
        return Cell{QString::number(row.*member, 'f', decimals), row.*member};
    };
    return {name, title, cell, [member](const Row& row) { return QJsonValue(row.*member); }};
}

// The first field tells one row from another.
template <typename Row>
typename RowTable<Row>::Shape shapeOf(const QList<Field<Row>>& fields)
{
    typename RowTable<Row>::Shape shape;
    shape.key = [cell = fields.first().cell](const Row& row) { return cell(row).text; };
    shape.json = [fields](const Row& row) {
        QJsonObject object;
        for (const Field<Row>& field : fields) {
            object[field.name] = field.json(row);
        }
        return object;
    };
    for (const Field<Row>& field : fields) {
        shape.columns.append({field.title, field.cell});
        if (field.isFacet) {
            shape.facets[field.name] = [cell = field.cell](const Row& row) {
                return QStringList(cell(row).text);
            };
        }
    }
    return shape;
}

} // namespace hpcdeck::tables
