// InputTree::rows: the inputs in their sections, each followed by the members and elements that are open.

#include "models/forms/input_tree.h"
#include "models/forms/table_cells.h"
#include "models/forms/value_row.h"
#include "services/catalog/values.h"
#include "services/core/text.h"
#include "services/local/machine.h"

namespace hpcdeck::forms {
namespace {

struct Section {
    // In their order on screen.
    enum Rank { Required, Hinted, Other, Deprecated };

    Rank rank = Required;
    QString title;
    QList<const catalog::Input*> inputs;
};

Section sectionFor(const catalog::Input& input)
{
    if (!input.page.isEmpty()) {
        return {Section::Hinted, input.page};
    }
    if (input.required) {
        return {Section::Required, "Required"};
    }
    if (input.deprecated) {
        return {Section::Deprecated, "Deprecated"};
    }
    return {Section::Other, input.section.isEmpty() ? "Other inputs" : input.section + ": other inputs"};
}

QList<Section> sectionsOf(const InputTree& tree)
{
    QList<Section> sections;
    QHash<QString, qsizetype> indexes;
    for (const catalog::Input& input : tree.module().inputs) {
        if (!tree.isShown(input)) {
            continue;
        }
        const Section section = sectionFor(input);
        if (!indexes.contains(section.title)) {
            indexes[section.title] = sections.size();
            sections << section;
        }
        sections[indexes[section.title]].inputs << &input;
    }
    std::stable_sort(sections.begin(), sections.end(),
                     [](const Section& a, const Section& b) { return a.rank < b.rank; });
    return sections;
}

// `isTheOnlyOptional` is for a module without hints, whose optional inputs are all in one section.
FormRow sectionRow(const InputTree& tree, const Section& section, bool isTheOnlyOptional)
{
    int set = 0;
    bool isWrong = false;
    for (const catalog::Input* input : section.inputs) {
        set += tree.values().contains(input->name) ? 1 : 0;
        isWrong = isWrong || tree.hasProblem(input->name);
    }
    const bool isFolded = tree.module().foldedPages.contains(section.title);
    const bool isMain = section.rank <= Section::Hinted && !isFolded;
    FormRow row{.kind = FormRow::Kind::Section, .id = "section " + section.title, .label = section.title};
    row.open = tree.isSearching() || tree.isOpen(row.id, isWrong || isMain || isTheOnlyOptional);
    if (isMain && row.open) {
        return row;
    }
    row.help = counted(section.inputs.size(), "input");
    if (set > 0) {
        row.help += QString(", %1 set").arg(set);
    }
    return row;
}

FormRow inputRow(const InputTree& tree, const InputNode& node, const catalog::Input& input,
                 Section::Rank rank)
{
    FormRow row = valueRow(tree, node);
    row.label = rank == Section::Hinted || rank == Section::Other ? input.label : input.name;
    row.help = input.description;
    row.open = tree.isOpen(row.id, row.open || (rank == Section::Hinted && !input.columns.isEmpty()));
    if (node.own.isUndefined() && !input.fedBy.isEmpty()) {
        row.placeholder = "from " + input.fedBy.join(", ");
    } else if (node.own.isUndefined() && input.name == "requester_unique_id" &&
               local::isLocal(tree.module().provider)) {
        row.placeholder = "generated if left empty";
    }
    if (row.kind == FormRow::Kind::Text && !input.choices.isEmpty()) {
        row.kind = FormRow::Kind::Choice;
        row.choices = input.choices;
        row.verbs.removeAll(Verb::AsLines);
    }
    if (row.kind == FormRow::Kind::Choice && !row.text.isEmpty() && !row.choices.contains(row.text)) {
        row.choices << row.text;
    }
    return row;
}

// Those that get a row of their own.
QStringList keysBelow(const InputNode& node, const FormRow& row)
{
    QStringList keys;
    if (!node.type().isCollection()) {
        for (const catalog::Type& member : node.type().members) {
            keys << member.name;
        }
    }
    // An object's value may have more than its type tells.
    keys << catalog::keysOf(node.shown());
    keys.removeDuplicates();
    for (const FormRow& cell : row.cells) {
        keys.removeAll(cell.path.last());
    }
    return keys;
}

FormRow addRow(const InputNode& node, const FormRow& collection)
{
    return {.kind = FormRow::Kind::Add,
            .id = collection.id + " add",
            .path = collection.path,
            .depth = collection.depth + 1,
            .label = "Add",
            .placeholder = node.type().isKeyed() ? "new name in " + collection.label : QString()};
}

// The row and all below it. Without `hintedColumns` there are no tables.
void appendRows(const InputTree& tree, const InputNode& node, const FormRow& row,
                const std::optional<QJsonArray>& hintedColumns, QList<FormRow>& rows)
{
    rows << row;
    if (row.kind != FormRow::Kind::Group || !row.open) {
        return;
    }
    const catalog::Type& type = node.type();
    const bool isNumbered = node.shown().isArray() || type.kind == catalog::Type::Kind::Tuple;
    const QStringList keys = keysBelow(node, row);
    QJsonArray columns;
    if (type.isCollection() && hintedColumns) {
        columns = columnsFor(type.at({}), *hintedColumns);
    }
    for (const QString& key : keys) {
        const InputNode inner = node.below(key);
        FormRow below = valueRow(tree, inner);
        if (isNumbered) {
            below.label = '#' + QString::number(key.toInt() + 1);
        }
        if (below.kind == FormRow::Kind::Group) {
            below.cells = cellsOf(tree, inner, columns);
        }
        const bool needsALook = below.open || inner.required || (inner.isElement && keys.size() == 1);
        below.open = tree.isOpen(below.id, below.cells.isEmpty() && needsALook);
        if (!below.cells.isEmpty() && key == keys.first()) {
            rows << titlesRow(row, below);
        }
        appendRows(tree, inner, below, hintedColumns, rows);
    }
    if (type.isCollection()) {
        rows << addRow(node, row);
    }
}

} // namespace

QList<FormRow> InputTree::rows(bool tables) const
{
    const QList<Section> sections = sectionsOf(*this);
    const auto optionalOnes = std::count_if(sections.begin(), sections.end(), [](const Section& section) {
        return section.rank == Section::Hinted || section.rank == Section::Other;
    });
    QList<FormRow> rows;
    for (const Section& section : sections) {
        rows << sectionRow(*this, section, section.rank == Section::Other && optionalOnes == 1);
        if (!rows.last().open) {
            continue;
        }
        for (const catalog::Input* input : section.inputs) {
            const InputNode node = nodeOf(*input);
            const auto columns = tables ? std::optional(input->columns) : std::nullopt;
            appendRows(*this, node, inputRow(*this, node, *input, section.rank), columns, rows);
        }
    }
    return rows;
}

} // namespace hpcdeck::forms
