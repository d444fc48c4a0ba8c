#include "models/tables/catalog_tables.h"

#include "services/catalog/secrecy.h"
#include "services/core/text.h"

namespace hpcdeck::tables {

SharedTable catalogTable(const QList<catalog::CatalogItem>& offers)
{
    const auto name = [](const catalog::CatalogItem& row) {
        return row.provider.isEmpty() ? row.module : row.module + '/' + row.provider;
    };
    const auto json = [name](const catalog::CatalogItem& row) {
        return QJsonObject{{"name", name(row)},
                           {"title", row.title},
                           {"description", row.description},
                           {"needs", QJsonArray::fromStringList(row.needs)},
                           {"added", row.added},
                           {"source", orNull(row.source.text())},
                           {"ref", orNull(row.source.ref)},
                           {"commit", orNull(row.source.commit)}};
    };
    return makeTable<catalog::CatalogItem>(
        offers,
        {name,
         {{"Module", [name](const catalog::CatalogItem& row) { return Cell{name(row)}; }},
          {"Title", [](const catalog::CatalogItem& row) { return Cell{row.title}; }},
          {"Commit", [](const catalog::CatalogItem& row) { return Cell{row.source.commit.left(12)}; }},
          {"Source",
           [](const catalog::CatalogItem& row) {
               return Cell{row.module == "hpc" ? "built in" : row.source.text()};
           }}},
         json});
}

SharedTable inputsTable(const catalog::Module& module)
{
    const auto isSecret = [notSecret = module.notSecret](const catalog::Input& row) {
        return catalog::holdsSecret(row, notSecret);
    };
    const auto json = [isSecret](const catalog::Input& row) {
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
    const auto brief = [](const QString& text, qsizetype most) {
        return Cell{text.size() > most ? text.left(most - 3) + "..." : text};
    };
    const auto fallback = [isSecret, brief](const catalog::Input& row) {
        if (row.required) {
            return Cell{"(required)"};
        }
        if (!row.fedBy.isEmpty()) {
            return brief("(from " + row.fedBy.join(", ") + ')', 32);
        }
        return brief(isSecret(row) ? catalog::secretMask : compactJson(row.defaultValue), 32);
    };
    return makeTable<catalog::Input>(
        module.inputs,
        {[](const catalog::Input& row) { return row.name; },
         {{"Input", [](const catalog::Input& row) { return Cell{row.name}; }},
          {"Type",
           [](const catalog::Input& row) {
               return Cell{row.typeText.size() > 20 ? row.type.title() : row.typeText};
           }},
          {"Default", fallback},
          {"Description", [](const catalog::Input& row) { return Cell{row.description.simplified()}; }}},
         json});
}

SharedTable problemsTable(const QList<catalog::Problem>& problems)
{
    return makeTable<catalog::Problem>(
        problems, {[](const catalog::Problem& row) { return row.input; },
                   {{"Input",
                     [](const catalog::Problem& row) {
                         return Cell{row.path.isEmpty() ? row.input : row.path.join('.')};
                     }},
                    {"Problem", [](const catalog::Problem& row) { return Cell{row.message.simplified()}; }}},
                   [](const catalog::Problem& row) {
                       return QJsonObject{{"input", row.input},
                                          {"message", row.message},
                                          {"path", QJsonArray::fromStringList(row.path)}};
                   }});
}

SharedTable lintTable(const QList<catalog::LintFinding>& findings)
{
    using Row = catalog::LintFinding;
    const auto place = [](const Row& row) { return row.file + ':' + QString::number(row.line); };
    const auto json = [](const Row& row) {
        return QJsonObject{
            {"rule", row.rule}, {"file", row.file}, {"line", row.line}, {"message", row.message}};
    };
    return makeTable<Row>(findings, {place,
                                     {{"Where", [place](const Row& row) { return Cell{place(row)}; }},
                                      {"Rule", [](const Row& row) { return Cell{row.rule}; }},
                                      {"Finding", [](const Row& row) { return Cell{row.message}; }}},
                                     json});
}

} // namespace hpcdeck::tables
