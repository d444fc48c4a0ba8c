#include "models/forms/input_tree.h"

#include "services/catalog/values.h"
#include "services/core/error.h"

#include <QRegularExpression>

namespace hpcdeck::forms {

using RowKind = FormRow::Kind;

namespace {

QString namesIn(const catalog::Type& type)
{
    QString names = type.name;
    for (const catalog::Type& member : type.members) {
        names += ' ' + namesIn(member);
    }
    return names;
}

// The list that a cell stands for, once `text` is typed in it.
QJsonArray listAfter(const FormRow& cell, const InputNode& node, const QString& text)
{
    if (cell.words) {
        static const QRegularExpression between(R"([,\s]+)");
        return QJsonArray::fromStringList(text.split(between, Qt::SkipEmptyParts));
    }
    QStringList items = node.shown().toVariant().toStringList();
    items.removeAll(cell.item);
    if (!text.isEmpty()) {
        items << cell.item;
    }
    return QJsonArray::fromStringList(items);
}

QJsonValue newElement(const catalog::Place& place)
{
    if (place.type->kind == catalog::Type::Kind::String) {
        return "";
    }
    return place.type->members.empty() ? QJsonValue() : InputNode{place}.container();
}

} // namespace

InputNode InputTree::nodeOf(const catalog::Input& input) const
{
    const catalog::Place place = catalog::Place::of(input);
    return {.place = place,
            .own = m_values[input.name],
            .fallback = catalog::withoutSecrets(place, input.defaultValue, m_module.notSecret),
            .required = input.required,
            .nullable = input.nullable};
}

InputNode InputTree::nodeAt(const catalog::Path& path) const
{
    InputNode node = nodeOf(m_module.requireInput(path.first()));
    for (const QString& key : path.mid(1)) {
        node = node.below(key);
    }
    return node;
}

bool InputTree::isShown(const catalog::Input& input) const
{
    if (input.hidden || (!m_only.isEmpty() && !m_only.contains(input.name))) {
        return false;
    }
    for (const catalog::Part& part : m_module.parts) {
        if (!part.isOn(m_values) && input.name.startsWith(part.id + '.')) {
            return false;
        }
    }
    if (!isSearching()) {
        return true;
    }
    const QString words =
        QStringList{input.name, input.label, input.description, namesIn(input.type)}.join(' ');
    return std::all_of(m_search.begin(), m_search.end(),
                       [&](const QString& word) { return words.contains(word, Qt::CaseInsensitive); });
}

bool InputTree::hasProblem(const QString& input) const
{
    return std::any_of(m_problems.begin(), m_problems.end(),
                       [&](const catalog::Problem& problem) { return problem.input == input; });
}

std::optional<FormRow::Kind> InputTree::chosenEditor(const QString& id) const
{
    return m_editors.contains(id) ? std::optional(m_editors[id]) : std::nullopt;
}

std::optional<QString> InputTree::typedText(const QString& id) const
{
    return m_typed.contains(id) ? std::optional(m_typed[id].text) : std::nullopt;
}

void InputTree::setValue(const catalog::Path& path, const QJsonValue& value)
{
    m_touched << path.first();
    m_values.insert(path.first(), nodeAt({path.first()}).withValueAt(path.mid(1), value));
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
    const InputNode node = nodeAt(row.path);
    const QString id = node.id();
    m_typed.remove(id);
    m_unread.remove(id);
    if (!row.item.isEmpty() || row.words) {
        setValue(row.path, listAfter(row, node, text));
    } else if (text.isEmpty() || (row.kind == RowKind::Code && text.trimmed().isEmpty())) {
        setValue(row.path, node.clearedValue());
    } else if (row.kind == RowKind::Code) {
        m_unread << id;
    } else {
        const QString meant = row.kind == RowKind::Lines ? text : text.trimmed();
        setValue(row.path, catalog::primitiveFromText(node.type(), meant));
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
    const InputNode node = nodeAt(row.path);
    const QStringList keys = catalog::keysOf(node.container());
    const QString name = node.type().isKeyed() ? key.trimmed() : QString::number(keys.size());
    if (name.isEmpty()) {
        throw Error::input("A new entry needs a name.", {}, {}, row.id);
    }
    if (keys.contains(name)) {
        throw Error::input("There is an entry \"" + name + "\" already.", {}, {}, row.id);
    }
    const catalog::Path path = row.path + catalog::Path{name};
    setValue(path, newElement(node.place.below(name)));
    return path.join('.');
}

void InputTree::forgetBelow(const catalog::Path& path)
{
    const QString id = path.join('.');
    const auto isBelow = [&](const QString& other) { return other == id || other.startsWith(id + '.'); };
    m_typed.removeIf([&](const auto& pair) { return isBelow(pair.key()); });
    m_editors.removeIf([&](const auto& pair) { return isBelow(pair.key()); });
    m_unread.removeIf(isBelow);
}

void InputTree::apply(const FormRow& row, Verb verb)
{
    const InputNode node = nodeAt(row.path);
    const catalog::Path parent = row.path.first(row.path.size() - 1);
    // The elements after it get other indexes.
    const bool shifts = (verb == Verb::Remove || verb == Verb::MoveUp) && nodeAt(parent).shown().isArray();
    forgetBelow(shifts ? parent : row.path);
    switch (verb) {
    case Verb::Unset:
    case Verb::Remove: setValue(row.path, QJsonValue::Undefined); break;
    case Verb::Null: setValue(row.path, QJsonValue::Null); break;
    case Verb::Empty: setValue(row.path, node.emptyValue()); break;
    case Verb::MoveUp: {
        const catalog::Path above = parent + catalog::Path{QString::number(row.path.last().toInt() - 1)};
        setValue(row.path, nodeAt(above).shown());
        setValue(above, node.shown());
        break;
    }
    case Verb::AsLines: m_editors[row.id] = RowKind::Lines; break;
    case Verb::AsCode: m_editors[row.id] = RowKind::Code; break;
    case Verb::MarkSecret:
        m_module.notSecret.removeAll(row.id);
        m_editors[row.id] = RowKind::Secret;
        break;
    case Verb::MarkPlain:
        if (node.place.isSecret(m_module.notSecret) && node.place.secrecy == catalog::Secrecy::Guessed) {
            m_module.notSecret << row.id;
        }
        if (catalog::isReference(node.own)) {
            setValue(row.path, node.clearedValue());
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
        if (!catalog::holdsSecret(m_module.requireInput(typed.path.first()), m_module.notSecret) &&
            std::none_of(words.begin(), words.end(), catalog::isSecretName)) {
            texts[typed.path.join('\n')] = typed.text;
        }
    }
    return texts;
}

void InputTree::restoreTexts(const QJsonObject& texts)
{
    for (const QString& key : texts.keys()) {
        if (const catalog::Path path = key.split('\n'); m_module.input(path.first()) != nullptr) {
            setText({.kind = RowKind::Code, .path = path}, texts[key].toString());
        }
    }
}

void InputTree::setProblems(const QList<catalog::Problem>& problems)
{
    m_problems = problems;
    if (isSearching() || problems.isEmpty()) {
        return;
    }
    // A section that a problem opens must not close under the operator's hands when it is fixed.
    for (const FormRow& row : rows()) {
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
    for (const catalog::Problem& problem : m_problems) {
        catalog::Path path = problem.path;
        while (path.size() > 1 && !ids.contains(path.join('.'))) {
            path.removeLast();
        }
        if (!problem.missing || m_touched.contains(problem.input)) {
            placed[path.join('.')] = problem.message;
        }
    }
    return placed;
}

} // namespace hpcdeck::forms
