#include "models/forms/value_row.h"

#include "services/catalog/values.h"
#include "services/core/text.h"

namespace hpcdeck::forms {
namespace {

using TypeKind = catalog::Type::Kind;

// A longer collection is edited as text.
constexpr qsizetype mostRows = 200;

bool fitsItsType(const Spot& spot)
{
    const QJsonValue shown = spot.shown();
    if (isAbsent(shown)) {
        return true;
    }
    if (spot.type().isKeyed()) {
        return shown.isObject();
    }
    return spot.type().isIndexed() ? shown.isArray() : !isStructure(shown);
}

FormRow::Kind editorOf(const InputTree& tree, const Spot& spot)
{
    const catalog::Type& type = spot.type();
    const QJsonValue shown = spot.shown();
    const bool isLeaf = type.members.empty() && !isStructure(shown);
    if (catalog::isReference(spot.own) || (isLeaf && spot.place.isSecret(tree.module().notSecret))) {
        return FormRow::Kind::Secret;
    }
    if (const auto chosen = tree.chosenEditor(spot.id())) {
        return *chosen;
    }
    if (!fitsItsType(spot) || type.kind == TypeKind::Any || catalog::keysOf(shown).size() > mostRows) {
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

QString textOf(const InputTree& tree, const Spot& spot, const FormRow& row)
{
    if (const auto typed = tree.typedText(row.id); typed && row.kind != FormRow::Kind::Secret) {
        return *typed;
    }
    if (row.kind == FormRow::Kind::Group) {
        return {};
    }
    const QJsonValue safe = catalog::withoutSecrets(spot.place, spot.own, tree.module().notSecret);
    if (isAbsent(safe)) {
        return {};
    }
    return row.kind == FormRow::Kind::Code ? catalog::hcl::literal(safe) : plainJson(safe);
}

// The value in a word or two.
QString glimpseOf(const Spot& spot)
{
    const QJsonValue value = spot.shown();
    if (spot.own.isNull()) {
        return "null";
    }
    if (spot.own.isUndefined() && spot.required) {
        return "required";
    }
    if (isAbsent(value)) {
        return "not set";
    }
    if (isStructure(value)) {
        const qsizetype size = catalog::keysOf(value).size();
        const QString unit = spot.type().kind == TypeKind::Object ? "field" : "item";
        return size == 0 ? "empty" : counted(size, unit);
    }
    if (value == "{NAME}") {
        return "the cluster's name";
    }
    return value == "" ? "empty" : plainJson(value).simplified();
}

QString secretPlaceholder(const Spot& spot, const QString& reference)
{
    if (reference.startsWith("vault:secret/hpcdeck/inputs/")) {
        return "in Vault; type to replace";
    }
    if (!reference.isEmpty()) {
        return reference;
    }
    return spot.required ? "required: a secret, or vault:PATH#KEY" : "a secret, or vault:PATH#KEY";
}

QString placeholderOf(const Spot& spot, const FormRow& row)
{
    if (row.kind == FormRow::Kind::Secret && spot.own != "" && !spot.own.isNull()) {
        return secretPlaceholder(spot, row.text);
    }
    const bool isUnset = spot.own.isUndefined();
    if (row.kind == FormRow::Kind::Group && isUnset && isStructure(spot.fallback)) {
        return glimpseOf(spot) + ", by default";
    }
    if (row.kind == FormRow::Kind::Code && isUnset) {
        return isStructure(spot.fallback) ? compactJson(spot.fallback).left(200)
                                          : glimpseOf(spot) + " (HCL or JSON)";
    }
    return glimpseOf(spot);
}

QList<Verb> verbsOf(const InputTree& tree, const Spot& spot, const FormRow& row)
{
    const catalog::Type& type = spot.type();
    const catalog::Secrecy secrecy = spot.place.secrecy;
    const bool isSecret = row.kind == FormRow::Kind::Secret;
    const bool isGroup = row.kind == FormRow::Kind::Group;
    const bool hasFields = !type.isPrimitive() && type.kind != TypeKind::Any;
    const bool isInList = spot.isElement && tree.spotAt(row.path.first(row.depth)).shown().isArray();
    const bool canBeEmpty = type.kind == TypeKind::String || type.isKeyed() || type.isCollection();
    const bool isCodeByChoice = row.kind == FormRow::Kind::Code && tree.chosenEditor(row.id);

    QList<Verb> verbs;
    const auto offer = [&](Verb verb, bool applies) {
        if (applies) {
            verbs << verb;
        }
    };
    offer(Verb::Remove, spot.isElement);
    offer(Verb::MoveUp, isInList && row.path.last() != "0");
    offer(Verb::Unset, !spot.isElement && (!spot.own.isUndefined() || tree.typedText(row.id)));
    offer(Verb::Null, spot.nullable && !spot.own.isNull());
    offer(Verb::Empty, canBeEmpty && spot.own != spot.emptyValue());
    offer(Verb::AsLines, type.kind == TypeKind::String && row.kind == FormRow::Kind::Text);
    offer(Verb::AsCode, isGroup && secrecy != catalog::Secrecy::Marked);
    offer(Verb::AsFields, isCodeByChoice && hasFields && !tree.isUnread(row.id));
    offer(Verb::MarkSecret,
          !isSecret && type.kind != TypeKind::Bool && (!isGroup || secrecy != catalog::Secrecy::None));
    offer(Verb::MarkPlain, isSecret && (secrecy != catalog::Secrecy::Marked || hasFields));
    offer(Verb::Stash, !catalog::firstSecretInClear(spot.place, spot.own, tree.module().notSecret).isEmpty());
    return verbs;
}

} // namespace

FormRow valueRow(const InputTree& tree, const Spot& spot)
{
    FormRow row{.kind = editorOf(tree, spot),
                .id = spot.id(),
                .path = spot.place.path,
                .depth = static_cast<int>(spot.place.path.size()) - 1,
                .label = spot.place.path.last()};
    if (row.kind == FormRow::Kind::Choice) {
        row.choices = {"true", "false"};
    }
    if (row.kind == FormRow::Kind::Group && row.depth > 0 && !spot.isElement) {
        row.help = spot.type().title();
    }
    row.text = textOf(tree, spot, row);
    row.placeholder = placeholderOf(spot, row);
    row.open = tree.isOpen(row.id, isStructure(spot.own) || (spot.required && row.depth == 0));
    row.verbs = verbsOf(tree, spot, row);
    return row;
}

} // namespace hpcdeck::forms
