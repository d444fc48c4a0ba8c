#include "models/tables/catalog_tables.h"

#include "services/catalog/secrecy.h"
#include "services/core/text.h"

namespace hpcdeck {

SharedTable offersTable(const QList<Offer>& offers)
{
    const auto name = [](const Offer& row) { return row.provider.isEmpty() ? row.module : row.module + '/' + row.provider; };
    const auto json = [name](const Offer& row) {
        return QJsonObject{{"name", name(row)},
                           {"title", row.title},
                           {"description", row.description},
                           {"added", row.added},
                           {"source", orNull(row.source.text())},
                           {"ref", orNull(row.source.ref)},
                           {"commit", orNull(row.source.commit)}};
    };
    return makeTable<Offer>(offers,
                            {name,
                             {{"Module", [name](const Offer& row) { return Cell{name(row)}; }},
                              {"Title", [](const Offer& row) { return Cell{row.title}; }},
                              {"Commit", [](const Offer& row) { return Cell{row.source.commit.left(12)}; }},
                              {"Source", [](const Offer& row) { return Cell{row.module == "hpc" ? "built in" : row.source.text()}; }}},
                             json});
}

SharedTable inputsTable(const Module& module)
{
    const auto isSecret = [notSecret = module.notSecret](const Input& row) { return holdsSecret(row, notSecret); };
    const auto json = [isSecret](const Input& row) {
        QJsonObject object{{"name", row.name},
                           {"type", row.typeText},
                           {"required", row.required},
                           {"secret", isSecret(row)},
                           {"description", orNull(row.description)},
                           {"deprecated", row.deprecated},
                           {"choices", QJsonArray::fromStringList(row.choices)},
                           {"from", QJsonArray::fromStringList(row.fedBy)}};
        object.insert("default", isSecret(row) ? QJsonValue(QJsonValue::Undefined) : row.defaultValue);
        return object;
    };
    const auto brief = [](const QString& text, qsizetype most) { return Cell{text.size() > most ? text.left(most - 3) + "..." : text}; };
    const auto fallback = [isSecret, brief](const Input& row) {
        return brief(row.required           ? "(required)"
                     : !row.fedBy.isEmpty() ? "(from " + row.fedBy.join(", ") + ')'
                     : isSecret(row)        ? secretMask
                                            : compactJson(row.defaultValue),
                     32);
    };
    return makeTable<Input>(module.inputs,
                            {[](const Input& row) { return row.name; },
                             {{"Input", [](const Input& row) { return Cell{row.name}; }},
                              {"Type", [](const Input& row) { return Cell{row.typeText.size() > 20 ? row.type.title() : row.typeText}; }},
                              {"Default", fallback},
                              {"Description", [](const Input& row) { return Cell{row.description.simplified()}; }}},
                             json});
}

SharedTable problemsTable(const QList<Problem>& problems)
{
    return makeTable<Problem>(
        problems, {[](const Problem& row) { return row.input; },
                   {{"Input", [](const Problem& row) { return Cell{row.path.isEmpty() ? row.input : row.path.join('.')}; }},
                    {"Problem", [](const Problem& row) { return Cell{row.message.simplified()}; }}},
                   [](const Problem& row) {
                       return QJsonObject{{"input", row.input}, {"message", row.message}, {"path", QJsonArray::fromStringList(row.path)}};
                   }});
}

SharedTable lintTable(const QList<LintFinding>& findings)
{
    using Row = LintFinding;
    const auto place = [](const Row& row) { return row.file + ':' + QString::number(row.line); };
    const auto json = [](const Row& row) {
        return QJsonObject{{"rule", row.rule}, {"file", row.file}, {"line", row.line}, {"message", row.message}};
    };
    return makeTable<Row>(findings, {place,
                                     {{"Where", [place](const Row& row) { return Cell{place(row)}; }},
                                      {"Rule", [](const Row& row) { return Cell{row.rule}; }},
                                      {"Finding", [](const Row& row) { return Cell{row.message}; }}},
                                     json});
}

} // namespace hpcdeck
