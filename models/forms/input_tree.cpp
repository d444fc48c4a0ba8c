#include "models/forms/input_tree.h"

#include "services/catalog/values.h"
#include "services/core/error.h"
#include "services/core/text.h"

#include <QRegularExpression>
#include <array>

namespace hpcdeck {

using RowKind = FormRow::Kind;

// A place, with what it holds and what it would hold if left alone.
struct InputTree::Spot {
    Place place;
    QJsonValue own;
    QJsonValue fallback;
    bool required = false;
    bool nullable = true;
    bool isElement = false;

    const Type& type() const { return *place.type; }
    QString id() const { return place.path.join('.'); }
    QJsonValue shown() const { return own.isUndefined() ? fallback : own; }

    // What editing a member starts from.
    QJsonValue container() const
    {
        if (shown().isObject() || shown().isArray()) {
            return shown();
        }
        QJsonArray nulls;
        while (type().kind == Type::Kind::Tuple && nulls.size() < std::ssize(type().members)) {
            nulls << QJsonValue();
        }
        return type().isIndexed() ? QJsonValue(nulls) : QJsonObject();
    }

    Spot below(const QString& key) const
    {
        const Type& member = type().at(key);
        const QJsonValue inherited = valueAt(own.isUndefined() ? fallback : QJsonValue(), {key});
        const bool isMember = !member.name.isEmpty();
        return {place.below(key),
                valueAt(own, {key}),
                inherited.isUndefined() ? member.defaultValue : inherited,
                isMember && !member.optional && inherited.isUndefined(),
                true,
                !isMember};
    }

    QJsonValue with(const Path& rest, const QJsonValue& value) const
    {
        if (rest.isEmpty()) {
            return value;
        }
        Spot filled = *this;
        filled.own = container();
        const bool keepsItsPlace = type().kind == Type::Kind::Tuple && rest.size() == 1 && value.isUndefined();
        return withValueAt(filled.own, {rest.first()}, keepsItsPlace ? QJsonValue() : filled.below(rest.first()).with(rest.mid(1), value));
    }
};

namespace {

// A longer collection is edited as text.
constexpr qsizetype mostRows = 200;
constexpr auto requiredSection = "Required";
constexpr auto deprecatedSection = "Deprecated";

QJsonValue emptyValueOf(const Type& type)
{
    return type.isKeyed() ? QJsonValue(QJsonObject()) : type.isIndexed() ? QJsonValue(QJsonArray()) : QJsonValue("");
}

QString glimpseOf(const QJsonValue& value, const Type& type)
{
    if (value.isArray() || value.isObject()) {
        const QStringList keys = keysOf(value);
        return keys.isEmpty() ? "empty" : counted(keys.size(), type.kind == Type::Kind::Object ? "field" : "item");
    }
    return value == ""                             ? "empty"
           : value == "{NAME}"                     ? "the cluster's name"
           : value.isUndefined() || value.isNull() ? "not set"
                                                   : plainJson(value).simplified();
}

QString namesIn(const Type& type)
{
    QString names = type.name;
    for (const Type& member : type.members) {
        names += ' ' + namesIn(member);
    }
    return names;
}

// Small objects make a table without being told to.
QJsonArray columnsFor(const Type& element, const QJsonArray& hinted)
{
    if (element.kind != Type::Kind::Object) {
        return {};
    }
    QJsonArray own;
    for (const Type& member : element.members) {
        if (!member.isPrimitive() || element.members.size() > 4) {
            return hinted.isEmpty() || element.at(hinted[0].toString()).name.isEmpty() ? QJsonArray() : hinted;
        }
        own << member.name;
    }
    return own;
}

} // namespace

InputTree::Spot InputTree::spotOf(const Input& input) const
{
    const Place place = Place::of(input);
    return {place, m_values[input.name], withoutSecrets(place, input.defaultValue, m_module.notSecret), input.required, input.nullable};
}

InputTree::Spot InputTree::spotAt(const Path& path) const
{
    Spot spot = spotOf(m_module.requireInput(path.first()));
    for (const QString& key : path.mid(1)) {
        spot = spot.below(key);
    }
    return spot;
}

bool InputTree::isShown(const Input& input) const
{
    const bool isOff = std::any_of(m_module.parts.begin(), m_module.parts.end(),
                                   [&](const Part& part) { return !part.isOn(m_values) && input.name.startsWith(part.id + '.'); });
    const QString words =
        m_search.isEmpty() ? QString() : QStringList{input.name, input.label, input.description, namesIn(input.type)}.join(' ');
    return !input.hidden && !isOff && (m_only.isEmpty() || m_only.contains(input.name)) &&
           std::all_of(m_search.begin(), m_search.end(), [&](const QString& word) { return words.contains(word, Qt::CaseInsensitive); });
}

FormRow InputTree::rowOf(const Spot& spot) const
{
    const Type& type = spot.type();
    const QJsonValue shown = spot.shown();
    const bool isStructure = shown.isObject() || shown.isArray();
    const bool fits = shown.isUndefined() || shown.isNull() ||
                      (type.isKeyed()     ? shown.isObject()
                       : type.isIndexed() ? shown.isArray()
                                          : !isStructure);
    const bool isLeaf = type.members.empty() && !isStructure;

    FormRow row{
        .id = spot.id(), .path = spot.place.path, .depth = static_cast<int>(spot.place.path.size()) - 1, .label = spot.place.path.last()};
    row.kind = isReference(spot.own) || (isLeaf && spot.place.isSecret(m_module.notSecret)) ? RowKind::Secret
               : m_editors.contains(row.id)                                                 ? m_editors[row.id]
               : !fits || type.kind == Type::Kind::Any || keysOf(shown).size() > mostRows   ? RowKind::Code
               : type.kind == Type::Kind::Bool                                              ? RowKind::Choice
               : !type.isPrimitive()                                                        ? RowKind::Group
               : shown.toString().contains('\n')                                            ? RowKind::Lines
                                                                                            : RowKind::Text;
    row.choices = row.kind == RowKind::Choice ? QStringList{"true", "false"} : QStringList();
    row.placeholder = spot.own.isNull() ? "null" : spot.own.isUndefined() && spot.required ? "required" : glimpseOf(shown, type);
    row.help = row.kind == RowKind::Group && row.depth > 0 && !spot.isElement ? type.title() : QString();

    const QJsonValue safe = withoutSecrets(spot.place, spot.own, m_module.notSecret);
    if (m_typed.contains(row.id) && row.kind != RowKind::Secret) {
        row.text = m_typed[row.id].text;
    } else if (row.kind == RowKind::Group) {
        row.placeholder += spot.own.isUndefined() && isStructure ? ", by default" : "";
    } else if (!safe.isUndefined() && !safe.isNull()) {
        row.text = row.kind == RowKind::Code ? hcl::literal(safe) : plainJson(safe);
    }
    if (row.kind == RowKind::Secret && spot.own != "" && !spot.own.isNull()) {
        const bool isTyped = row.text.startsWith("vault:secret/hpcdeck/inputs/");
        row.placeholder = isTyped               ? "in Vault; type to replace"
                          : !row.text.isEmpty() ? row.text
                          : spot.required       ? "required: a secret, or vault:PATH#KEY"
                                                : "a secret, or vault:PATH#KEY";
    }
    if (row.kind == RowKind::Code && spot.own.isUndefined()) {
        row.placeholder = isStructure ? compactJson(shown).left(200) : row.placeholder + " (HCL or JSON)";
    }
    row.open = m_opened.value(row.id, spot.own.isObject() || spot.own.isArray() || (spot.required && row.depth == 0));
    row.verbs = verbsOf(spot, row);
    return row;
}

QList<Verb> InputTree::verbsOf(const Spot& spot, const FormRow& row) const
{
    const Type& type = spot.type();
    const bool isSecret = row.kind == RowKind::Secret;
    const bool isStructured = !type.isPrimitive() && type.kind != Type::Kind::Any;
    const bool isInList = spot.isElement && spotAt(row.path.first(row.depth)).shown().isArray();
    QList<Verb> verbs;
    for (const auto& [verb, applies] :
         {std::pair{Verb::Remove, spot.isElement},
          {Verb::MoveUp, isInList && row.path.last() != "0"},
          {Verb::Unset, !spot.isElement && (!spot.own.isUndefined() || m_typed.contains(row.id))},
          {Verb::Null, spot.nullable && !spot.own.isNull()},
          {Verb::Empty, (type.kind == Type::Kind::String || type.isKeyed() || type.isCollection()) && spot.own != emptyValueOf(type)},
          {Verb::AsLines, type.kind == Type::Kind::String && row.kind == RowKind::Text},
          {Verb::AsCode, row.kind == RowKind::Group && spot.place.secrecy != Secrecy::Marked},
          {Verb::AsFields, row.kind == RowKind::Code && isStructured && m_editors.contains(row.id) && !m_unread.contains(row.id)},
          {Verb::MarkSecret,
           !isSecret && type.kind != Type::Kind::Bool && (row.kind != RowKind::Group || spot.place.secrecy != Secrecy::None)},
          {Verb::MarkPlain, isSecret && (spot.place.secrecy != Secrecy::Marked || isStructured)},
          {Verb::Stash, !firstSecretInClear(spot.place, spot.own, m_module.notSecret).isEmpty()}}) {
        if (applies) {
            verbs << verb;
        }
    }
    return verbs;
}

QList<FormRow> InputTree::cellsOf(const Spot& element, const QJsonArray& columns) const
{
    QList<FormRow> cells;
    for (const QJsonValue column : columns) {
        const Spot spot = element.below(column.toString(column["member"].toString()));
        FormRow cell = rowOf(spot);
        const QStringList items = spot.shown().toVariant().toStringList();
        if (column.isObject()) {
            cell = {RowKind::Choice, cell.id + ':' + column["item"].toString(), cell.path, cell.depth, column["title"].toString()};
            cell.item = column["item"].toString();
            cell.choices = {"yes"};
            cell.placeholder = "no";
            cell.text = items.contains(cell.item) ? "yes" : "";
        } else if (cell.kind == RowKind::Group && spot.type().isIndexed() && spot.type().at({}).isPrimitive() &&
                   referencesIn(spot.own).isEmpty() && !spot.place.isSecret(m_module.notSecret)) {
            cell.kind = RowKind::Text;
            cell.words = true;
            cell.text = m_typed.contains(cell.id) ? m_typed[cell.id].text : items.join(", ");
        } else if (cell.kind != RowKind::Text && cell.kind != RowKind::Choice && cell.kind != RowKind::Secret) {
            return {};
        }
        cells << cell;
    }
    return cells;
}

void InputTree::addRows(const Spot& spot, FormRow row, const QJsonArray& columns, QList<FormRow>& rows) const
{
    rows << row;
    if (row.kind != RowKind::Group || !row.open) {
        return;
    }
    const Type& type = spot.type();
    QStringList keys;
    for (const Type& member : type.isCollection() ? std::vector<Type>() : type.members) {
        keys << member.name;
    }
    // An object's value may have more than its type tells.
    keys << keysOf(spot.shown());
    keys.removeDuplicates();
    keys.removeIf([&](const QString& key) {
        return std::any_of(row.cells.begin(), row.cells.end(), [&](const FormRow& cell) { return cell.path.last() == key; });
    });

    const QJsonArray table = type.isCollection() && !columns.contains(false) ? columnsFor(type.at({}), columns) : QJsonArray();
    for (const QString& key : keys) {
        const Spot inner = spot.below(key);
        FormRow below = rowOf(inner);
        below.label = spot.shown().isArray() || type.kind == Type::Kind::Tuple ? '#' + QString::number(key.toInt() + 1) : key;
        below.cells = below.kind == RowKind::Group ? cellsOf(inner, table) : QList<FormRow>();
        below.open =
            m_opened.value(below.id, below.cells.isEmpty() && (below.open || inner.required || (inner.isElement && keys.size() == 1)));
        if (!below.cells.isEmpty() && key == keys.first()) {
            FormRow& titles = rows.emplace_back(FormRow{RowKind::Titles, row.id + " titles", row.path, below.depth});
            for (const FormRow& cell : below.cells) {
                titles.choices << cell.label;
            }
        }
        addRows(inner, below, columns, rows);
    }
    if (type.isCollection()) {
        rows << FormRow{.kind = RowKind::Add,
                        .id = row.id + " add",
                        .path = row.path,
                        .depth = row.depth + 1,
                        .label = "Add",
                        .placeholder = type.isKeyed() ? "new name in " + row.label : QString()};
    }
}

QList<FormRow> InputTree::rows(bool tables) const
{
    // Required ones first, then the pages of the hints, the rest, and last those that should no longer be used.
    std::array<QStringList, 4> order;
    QHash<QString, QList<const Input*>> sections;
    for (const Input& input : m_module.inputs) {
        const int rank = !input.page.isEmpty() ? 1 : input.required ? 0 : input.deprecated ? 3 : 2;
        const QString rest = input.section.isEmpty() ? "Other inputs" : input.section + ": other inputs";
        const QString title = QStringList{requiredSection, input.page, rest, deprecatedSection}[rank];
        if (isShown(input)) {
            order[rank] << (sections.contains(title) ? QStringList() : QStringList(title));
            sections[title] << &input;
        }
    }

    QList<FormRow> rows;
    for (int rank = 0; rank < 4; ++rank) {
        for (const QString& title : order[rank]) {
            const QList<const Input*>& inputs = sections[title];
            const qsizetype set =
                std::count_if(inputs.begin(), inputs.end(), [this](const Input* input) { return m_values.contains(input->name); });
            const bool isWrong = std::any_of(m_problems.begin(), m_problems.end(),
                                             [&](const Problem& problem) { return inputs.contains(m_module.input(problem.input)); });
            FormRow section{.kind = RowKind::Section, .id = "section " + title, .label = title};
            section.open = !m_search.isEmpty() ||
                           m_opened.value(section.id, isWrong || rank < 2 || (rank == 2 && order[1].isEmpty() && order[2].size() == 1));
            section.help = rank < 2 && section.open
                               ? QString()
                               : counted(inputs.size(), "input") + (set > 0 ? QString(", %1 set").arg(set) : QString());
            rows << section;
            for (const Input* input : section.open ? inputs : QList<const Input*>()) {
                const Spot spot = spotOf(*input);
                FormRow row = rowOf(spot);
                row.label = rank != 2 && input->page.isEmpty() ? input->name : input->label;
                row.help = input->description;
                row.open = m_opened.value(row.id, row.open || (rank == 1 && !input->columns.isEmpty()));
                if (spot.own.isUndefined() &&
                    (!input->fedBy.isEmpty() || (input->name == "requester_unique_id" && m_module.provider == "local"))) {
                    row.placeholder = input->fedBy.isEmpty() ? "one of its own" : "from " + input->fedBy.join(", ");
                }
                if (row.kind == RowKind::Text && !input->choices.isEmpty()) {
                    row.kind = RowKind::Choice;
                    row.choices = input->choices;
                    row.verbs.removeAll(Verb::AsLines);
                }
                if (row.kind == RowKind::Choice && !row.text.isEmpty() && !row.choices.contains(row.text)) {
                    row.choices << row.text;
                }
                addRows(spot, row, tables ? input->columns : QJsonArray{false}, rows);
            }
        }
    }
    return rows;
}

void InputTree::setValue(const Path& path, const QJsonValue& value)
{
    m_touched << path.first();
    m_values.insert(path.first(), spotAt({path.first()}).with(path.mid(1), value));
}

void InputTree::take(const QJsonObject& values)
{
    for (const QString& name : values.keys()) {
        forgetBelow({name});
        m_values[name] = values[name];
    }
}

void InputTree::setText(const FormRow& row, const QString& text)
{
    const Spot spot = spotAt(row.path);
    const QString id = spot.id();
    m_typed.remove(id);
    m_unread.remove(id);
    if (!row.item.isEmpty() || row.words) {
        QStringList items =
            row.words ? text.split(QRegularExpression(R"([,\s]+)"), Qt::SkipEmptyParts) : spot.shown().toVariant().toStringList();
        items.removeAll(row.item);
        setValue(row.path, QJsonArray::fromStringList(row.words || text.isEmpty() ? items : items << row.item));
    } else if (text.isEmpty() || (row.kind == RowKind::Code && text.trimmed().isEmpty())) {
        setValue(row.path, spot.isElement ? emptyValueOf(spot.type()) : QJsonValue::Undefined);
    } else if (row.kind == RowKind::Code) {
        m_unread << id;
    } else {
        setValue(row.path, primitiveFromText(spot.type(), row.kind == RowKind::Lines ? text : text.trimmed()));
    }
    // An editor keeps its kind and its very text while it is typed in.
    if (row.kind == RowKind::Lines || row.kind == RowKind::Code) {
        m_editors[id] = row.kind;
    }
    if (row.kind != RowKind::Choice && row.kind != RowKind::Secret && !text.isEmpty()) {
        m_typed[id] = {row.path, text};
    }
}

QString InputTree::add(const FormRow& row, const QString& key)
{
    const Spot spot = spotAt(row.path);
    const QStringList keys = keysOf(spot.container());
    const QString name = spot.type().isKeyed() ? key.trimmed() : QString::number(keys.size());
    if (name.isEmpty() || keys.contains(name)) {
        throw Error::input(name.isEmpty() ? "A new entry needs a name." : "There is an entry \"" + name + "\" already.", {}, {}, row.id);
    }
    const Type& element = spot.type().at({});
    const Path path = row.path + Path{name};
    setValue(path, element.kind == Type::Kind::String ? QJsonValue("")
                   : element.members.empty()          ? QJsonValue()
                                                      : Spot{spot.place.below(name)}.container());
    return path.join('.');
}

void InputTree::forgetBelow(const Path& path)
{
    const QString id = path.join('.');
    const auto isBelow = [&](const QString& other) { return other == id || other.startsWith(id + '.'); };
    m_typed.removeIf([&](const auto& pair) { return isBelow(pair.key()); });
    m_editors.removeIf([&](const auto& pair) { return isBelow(pair.key()); });
    m_unread.removeIf(isBelow);
}

void InputTree::apply(const FormRow& row, Verb verb)
{
    const Spot spot = spotAt(row.path);
    const Path parent = row.path.first(row.path.size() - 1);
    // The elements after it get other indexes.
    const bool shifts = (verb == Verb::Remove || verb == Verb::MoveUp) && spotAt(parent).shown().isArray();
    forgetBelow(shifts ? parent : row.path);
    switch (verb) {
    case Verb::Unset:
    case Verb::Remove: setValue(row.path, QJsonValue::Undefined); break;
    case Verb::Null: setValue(row.path, QJsonValue::Null); break;
    case Verb::Empty: setValue(row.path, emptyValueOf(spot.type())); break;
    case Verb::MoveUp: {
        const Path above = parent + Path{QString::number(row.path.last().toInt() - 1)};
        setValue(row.path, spotAt(above).shown());
        setValue(above, spot.shown());
        break;
    }
    case Verb::AsLines: m_editors[row.id] = RowKind::Lines; break;
    case Verb::AsCode: m_editors[row.id] = RowKind::Code; break;
    case Verb::MarkSecret:
        m_module.notSecret.removeAll(row.id);
        m_editors[row.id] = RowKind::Secret;
        break;
    case Verb::MarkPlain:
        m_module.notSecret << (spot.place.isSecret(m_module.notSecret) && spot.place.secrecy == Secrecy::Guessed ? QStringList(row.id)
                                                                                                                 : QStringList());
        if (isReference(spot.own)) {
            setValue(row.path, spot.isElement ? emptyValueOf(spot.type()) : QJsonValue::Undefined);
        }
        break;
    case Verb::AsFields:
    case Verb::Stash: break;
    }
}

QList<InputTree::Typed> InputTree::unread() const
{
    QList<Typed> all;
    for (const QString& id : m_unread) {
        all << m_typed[id];
    }
    return all;
}

void InputTree::setRead(const Typed& typed, const QJsonValue& value)
{
    if (const QString id = typed.path.join('.'); m_unread.contains(id) && m_typed[id].text == typed.text) {
        m_unread.remove(id);
        setValue(typed.path, value);
    }
}

QJsonObject InputTree::keptTexts() const
{
    QJsonObject texts;
    for (const Typed& typed : unread()) {
        const QStringList words = typed.text.split(QRegularExpression(R"([^\w-]+)"));
        if (!holdsSecret(m_module.requireInput(typed.path.first()), m_module.notSecret) &&
            std::none_of(words.begin(), words.end(), isSecretName)) {
            texts[typed.path.join('\n')] = typed.text;
        }
    }
    return texts;
}

void InputTree::restoreTexts(const QJsonObject& texts)
{
    for (const QString& key : texts.keys()) {
        if (const Path path = key.split('\n'); m_module.input(path.first()) != nullptr) {
            setText({.kind = RowKind::Code, .path = path}, texts[key].toString());
        }
    }
}

void InputTree::setProblems(const QList<Problem>& problems)
{
    m_problems = problems;
    // A section that a problem opens must not close under the operator's hands when it is mended.
    for (const FormRow& row : m_search.isEmpty() && !problems.isEmpty() ? rows() : QList<FormRow>()) {
        if (row.kind == RowKind::Section && row.open) {
            m_opened[row.id] = true;
        }
    }
}

QHash<QString, QString> InputTree::problemsByRow(const QList<FormRow>& rows) const
{
    QSet<QString> ids;
    for (const FormRow& row : rows) {
        ids << row.id;
    }
    QHash<QString, QString> placed;
    for (const Problem& problem : m_problems) {
        Path path = problem.path;
        while (path.size() > 1 && !ids.contains(path.join('.'))) {
            path.removeLast();
        }
        if (!problem.missing || m_touched.contains(problem.input)) {
            placed[path.join('.')] = problem.message;
        }
    }
    return placed;
}

} // namespace hpcdeck
