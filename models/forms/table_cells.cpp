#include "models/forms/table_cells.h"

#include "models/forms/value_row.h"

namespace hpcdeck::forms {
namespace {

constexpr size_t mostUnhintedColumns = 4;

// A column is a member's name, or an object with that under "member".
QString memberOf(const QJsonValue& column)
{
    return column.toString(column["member"].toString());
}

FormRow::Width widthOf(const QJsonValue& column, const catalog::Type& type)
{
    if (column.isObject()) {
        static const QHash<QString, FormRow::Width> widths{{"narrow", FormRow::Width::Narrow},
                                                           {"wide", FormRow::Width::Wide}};
        return widths.value(column["width"].toString(), FormRow::Width::Usual);
    }
    return type.kind == catalog::Type::Kind::Number ? FormRow::Width::Narrow : FormRow::Width::Usual;
}

// Says whether a list holds one item.
FormRow itemCell(const FormRow& list, const QStringList& items, const QJsonValue& column)
{
    const QString item = column["item"].toString();
    return {.kind = FormRow::Kind::Choice,
            .id = list.id + ':' + item,
            .path = list.path,
            .depth = list.depth,
            .label = column["title"].toString(),
            .text = items.contains(item) ? "yes" : "",
            .placeholder = "no",
            .choices = {"yes"},
            .item = item};
}

bool isListOfWords(const InputTree& tree, const InputNode& node)
{
    return node.type().isIndexed() && node.type().at({}).isPrimitive() &&
           catalog::referencesIn(node.own).isEmpty() && !node.place.isSecret(tree.module().notSecret);
}

} // namespace

QJsonArray columnsFor(const catalog::Type& element, const QJsonArray& hinted)
{
    if (element.kind != catalog::Type::Kind::Object) {
        return {};
    }
    QJsonArray primitives;
    for (const catalog::Type& member : element.members) {
        if (member.isPrimitive()) {
            primitives << member.name;
        }
    }
    if (primitives.size() == std::ssize(element.members) && element.members.size() <= mostUnhintedColumns) {
        return primitives;
    }
    const bool hintFits = !hinted.isEmpty() && !element.at(memberOf(hinted.first())).name.isEmpty();
    return hintFits ? hinted : QJsonArray();
}

QList<FormRow> cellsOf(const InputTree& tree, const InputNode& element, const QJsonArray& columns)
{
    static const QList fitInACell{FormRow::Kind::Text, FormRow::Kind::Choice, FormRow::Kind::Secret};
    QList<FormRow> cells;
    for (const QJsonValue column : columns) {
        const InputNode node = element.below(memberOf(column));
        const QStringList items = node.shown().toVariant().toStringList();
        FormRow cell = valueRow(tree, node);
        if (column["item"].isString()) {
            cell = itemCell(cell, items, column);
        } else if (cell.kind == FormRow::Kind::Group && isListOfWords(tree, node)) {
            cell.kind = FormRow::Kind::Text;
            cell.words = true;
            cell.text = tree.typedText(cell.id).value_or(items.join(", "));
        } else if (!fitInACell.contains(cell.kind)) {
            return {};
        }
        cell.width = widthOf(column, node.type());
        cells << cell;
    }
    return cells;
}

FormRow titlesRow(const FormRow& collection, const FormRow& element)
{
    FormRow titles{FormRow::Kind::Titles, collection.id + " titles", collection.path, element.depth};
    for (const FormRow& cell : element.cells) {
        titles.choices << cell.label;
        titles.widths << cell.width;
    }
    return titles;
}

} // namespace hpcdeck::forms
