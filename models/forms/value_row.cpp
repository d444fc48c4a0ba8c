#include "models/forms/value_row.h"

#include "services/catalog/values.h"
#include "services/core/text.h"

namespace hpcdeck::forms {
namespace {

using TypeKind = catalog::Type::Kind;

// A longer collection is edited as text.
constexpr qsizetype mostRows = 200;

bool fitsItsType(const InputNode& node)
{
    const QJsonValue shown = node.shown();
    if (isAbsent(shown)) {
        return true;
    }
    if (node.type().isKeyed()) {
        return shown.isObject();
    }
    return node.type().isIndexed() ? shown.isArray() : !isStructure(shown);
}

FormRow::Kind editorOf(const InputTree& tree, const InputNode& node)
{
    const catalog::Type& type = node.type();
    const QJsonValue shown = node.shown();
    const bool isLeaf = type.members.empty() && !isStructure(shown);
    if (catalog::isReference(node.own) || (isLeaf && node.place.isSecret(tree.module().notSecret))) {
        return FormRow::Kind::Secret;
    }
    if (const auto chosen = tree.chosenEditor(node.id())) {
        return *chosen;
    }
    if (!fitsItsType(node) || type.kind == TypeKind::Any || catalog::keysOf(shown).size() > mostRows) {
        return FormRow::Kind::Code;
    }
    if (type.kind == TypeKind::Bool) {
        return FormRow::Kind::Choice;
    }
    if (!type.isPrimitive()) {
        return FormRow::Kind::Group;
    }
    return shown.toString().contains('\n') ? FormRow::Kind::Lines : FormRow::Kind::Text;
}

QString textOf(const InputTree& tree, const InputNode& node, const FormRow& row)
{
    if (const auto typed = tree.typedText(row.id); typed && row.kind != FormRow::Kind::Secret) {
        return *typed;
    }
    if (row.kind == FormRow::Kind::Group) {
        return {};
    }
    const QJsonValue safe = catalog::withoutSecrets(node.place, node.own, tree.module().notSecret);
    if (isAbsent(safe)) {
        return {};
    }
    return row.kind == FormRow::Kind::Code ? catalog::hcl::literal(safe) : plainJson(safe);
}

// The value in a word or two.
QString glimpseOf(const InputNode& node)
{
    const QJsonValue value = node.shown();
    if (node.own.isNull()) {
        return "null";
    }
    if (node.own.isUndefined() && node.required) {
        return "required";
    }
    if (isAbsent(value)) {
        return "not set";
    }
    if (isStructure(value)) {
        const qsizetype size = catalog::keysOf(value).size();
        const QString unit = node.type().kind == TypeKind::Object ? "field" : "item";
        return size == 0 ? "empty" : counted(size, unit);
    }
    if (value == "{NAME}") {
        return "the cluster's name";
    }
    return value == "" ? "empty" : plainJson(value).simplified();
}

QString secretPlaceholder(const InputNode& node, const QString& reference)
{
    if (reference.startsWith("vault:secret/hpcdeck/inputs/")) {
        return "in Vault; type to replace";
    }
    if (!reference.isEmpty()) {
        return reference;
    }
    return node.required ? "required: a secret, or vault:PATH#KEY" : "a secret, or vault:PATH#KEY";
}

QString placeholderOf(const InputNode& node, const FormRow& row)
{
    if (row.kind == FormRow::Kind::Secret && node.own != "" && !node.own.isNull()) {
        return secretPlaceholder(node, row.text);
    }
    const bool isUnset = node.own.isUndefined();
    if (row.kind == FormRow::Kind::Group && isUnset && isStructure(node.fallback)) {
        return glimpseOf(node) + ", by default";
    }
    if (row.kind == FormRow::Kind::Code && isUnset) {
        return isStructure(node.fallback) ? compactJson(node.fallback).left(200)
                                          : glimpseOf(node) + " (HCL or JSON)";
    }
    return glimpseOf(node);
}

QList<Verb> verbsOf(const InputTree& tree, const InputNode& node, const FormRow& row)
{
    const catalog::Type& type = node.type();
    const catalog::Secrecy secrecy = node.place.secrecy;
    const bool isSecret = row.kind == FormRow::Kind::Secret;
    const bool isGroup = row.kind == FormRow::Kind::Group;
    const bool hasFields = !type.isPrimitive() && type.kind != TypeKind::Any;
    const bool isInList = node.isElement && tree.nodeAt(row.path.first(row.depth)).shown().isArray();
    const bool canBeEmpty = type.kind == TypeKind::String || type.isKeyed() || type.isCollection();
    const bool isCodeByChoice = row.kind == FormRow::Kind::Code && tree.chosenEditor(row.id);

    QList<Verb> verbs;
    const auto offer = [&](Verb verb, bool applies) {
        if (applies) {
            verbs << verb;
        }
    };
    offer(Verb::Remove, node.isElement);
    offer(Verb::MoveUp, isInList && row.path.last() != "0");
    offer(Verb::Unset, !node.isElement && (!node.own.isUndefined() || tree.typedText(row.id)));
    offer(Verb::Null, node.nullable && !node.own.isNull());
    offer(Verb::Empty, canBeEmpty && node.own != node.emptyValue());
    offer(Verb::AsLines, type.kind == TypeKind::String && row.kind == FormRow::Kind::Text);
    offer(Verb::AsCode, isGroup && secrecy != catalog::Secrecy::Marked);
    offer(Verb::AsFields, isCodeByChoice && hasFields && !tree.isUnread(row.id));
    offer(Verb::MarkSecret,
          !isSecret && type.kind != TypeKind::Bool && (!isGroup || secrecy != catalog::Secrecy::None));
    offer(Verb::MarkPlain, isSecret && (secrecy != catalog::Secrecy::Marked || hasFields));
    offer(Verb::Stash, !catalog::firstSecretInClear(node.place, node.own, tree.module().notSecret).isEmpty());
    return verbs;
}

} // namespace

FormRow valueRow(const InputTree& tree, const InputNode& node)
{
    FormRow row{.kind = editorOf(tree, node),
                .id = node.id(),
                .path = node.place.path,
                .depth = static_cast<int>(node.place.path.size()) - 1,
                .label = node.place.path.last()};
    if (row.kind == FormRow::Kind::Choice) {
        row.choices = {"true", "false"};
    }
    if (row.kind == FormRow::Kind::Group && row.depth > 0 && !node.isElement) {
        row.help = node.type().title();
    }
    row.text = textOf(tree, node, row);
    row.placeholder = placeholderOf(node, row);
    row.open = tree.isOpen(row.id, isStructure(node.own) || (node.required && row.depth == 0));
    row.verbs = verbsOf(tree, node, row);
    return row;
}

} // namespace hpcdeck::forms
