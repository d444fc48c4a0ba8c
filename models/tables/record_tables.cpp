#include "models/tables/record_tables.h"

#include "models/details/finding_details.h"
#include "services/catalog/type.h"
#include "services/core/text.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace hpcdeck::tables {
namespace {

QString noteOf(const vault::VaultEntry& entry)
{
    if (entry.denied) {
        return "denied";
    }
    return entry.deleted ? "deleted" : "";
}

void addLeaves(const QString& path, const QJsonValue& value, QList<QStringList>& leaves)
{
    const bool isWords = value.isArray() && !value[0].isObject() && !value[0].isArray();
    if (catalog::keysOf(value).isEmpty() || isWords) {
        leaves << QStringList{path, plainJson(value)};
        return;
    }
    for (const QString& key : catalog::keysOf(value)) {
        addLeaves(path.isEmpty() ? key : path + '.' + key, catalog::valueAt(value, {key}), leaves);
    }
}

SharedTable tableOfWords(const QStringList& titles, const QList<QStringList>& rows)
{
    RowTable<QStringList>::Shape shape{[](const QStringList& row) { return row.join('\n'); }};
    for (const QString& title : titles) {
        shape.columns.append(
            {title, [column = shape.columns.size()](const QStringList& row) { return Cell{row[column]}; }});
    }
    shape.json = [titles](const QStringList& row) {
        QJsonObject object;
        for (const QString& title : titles) {
            object[title.toLower()] = row[titles.indexOf(title)];
        }
        return object;
    };
    return makeTable(rows, shape);
}

RowTable<Finding>::Shape findingShape()
{
    const auto json = [](const Finding& row) {
        return QJsonObject{{"severity", nameOf(row.severity)}, {"subject", row.subject},
                           {"message", row.message},           {"advice", orNull(row.advice)},
                           {"evidence", orNull(row.evidence)}, {"kind", orNull(row.kind)},
                           {"cluster", orNull(row.cluster)},   {"acknowledged", orNull(row.acknowledged)}};
    };
    return {[](const Finding& row) { return row.cluster + row.subject + row.message; },
            {{"Severity", [](const Finding& row) { return Cell::state(nameOf(row.severity), toneOf(row)); }},
             {"Subject", [](const Finding& row) { return Cell{row.subject}; }},
             {"Message", [](const Finding& row) { return Cell{row.message}; }},
             {"Advice", [](const Finding& row) { return Cell{row.advice}; }}},
            json,
            {{"state", [](const Finding& row) { return QStringList(nameOf(row.severity)); }},
             {"node", [](const Finding& row) { return row.nodes; }}}};
}

} // namespace

Tone toneOf(const Finding& finding)
{
    return finding.acknowledged.isEmpty() ? toneOf(finding.severity) : Tone::Muted;
}

Tone toneOf(Severity severity)
{
    return std::array{Tone::Good, Tone::Muted, Tone::Warning, Tone::Bad}.at(static_cast<size_t>(severity));
}

Tone toneOf(Change::Action action)
{
    return std::array{Tone::Good, Tone::Busy, Tone::Warning, Tone::Bad}.at(static_cast<size_t>(action));
}

QString sumOf(const QList<Change>& changes)
{
    QMap<Change::Action, int> counts;
    for (const Change& change : changes) {
        ++counts[change.action];
    }
    QStringList parts;
    for (auto it = counts.cbegin(); it != counts.cend(); ++it) {
        parts << QString("%1 to %2").arg(it.value()).arg(Change{.action = it.key()}.verb());
    }
    return parts.isEmpty() ? "nothing to change" : parts.join(", ");
}

SharedTable findingsTable(const QList<Finding>& findings)
{
    return makeTable(findings, findingShape());
}

SharedTable briefFindingsTable(const QList<Finding>& findings)
{
    auto shape = findingShape();
    shape.columns.removeLast();
    shape.columns.insert(1, {"Cluster", [](const Finding& row) { return Cell{row.cluster}; }});
    shape.facets["cluster"] = [](const Finding& row) { return QStringList(row.cluster); };
    shape.knownValues["state"] = {"info", "warning", "critical"};
    shape.links = [](const Finding& row) {
        QList<Link> links = details::remediesOf(row);
        if (!row.cluster.isEmpty()) {
            links << Link{.title = "Open " + row.cluster,
                          .cluster = row.cluster,
                          .view = "overview",
                          .column = "Cluster"};
        }
        return links;
    };
    return makeTable(findings, shape);
}

SharedTable journalTable(const QList<store::JournalEntry>& entries, bool withCluster)
{
    using Row = store::JournalEntry;
    const auto result = [](const Row& row) {
        static const QHash<QString, Tone> tones{
            {"done", Tone::Good}, {"running", Tone::Busy}, {"cancelled", Tone::Muted}};
        return Cell::state(row.result, tones.value(row.result, Tone::Bad));
    };
    const auto json = [](const Row& row) {
        return QJsonObject{{"id", row.id},
                           {"cluster", row.cluster},
                           {"operation", row.operation},
                           {"detail", orNull(row.detail)},
                           {"inputs", row.inputs},
                           {"user", row.user},
                           {"started", orNull(row.started)},
                           {"finished", orNull(row.finished)},
                           {"result", row.result},
                           {"message", orNull(row.message)}};
    };
    RowTable<Row>::Shape shape{
        [](const Row& row) { return QString::number(row.id); },
        {{"Started", [](const Row& row) { return Cell::time(row.started); }},
         {"Operation", [](const Row& row) { return Cell{row.operation}; }},
         {"Result", result},
         {"Took",
          [](const Row& row) {
              return Cell{row.finished.isValid() ? duration(row.started.secsTo(row.finished)) : QString(),
                          row.started.secsTo(row.finished)};
          }},
         {"By", [](const Row& row) { return Cell{row.user}; }},
         {"Detail",
          [](const Row& row) {
              const QString detail = row.detail + (row.detail.isEmpty() || row.message.isEmpty() ? "" : ": ");
              return Cell{.text = detail + row.message, .forPeople = detail + prose(row.message)};
          }}},
        json,
        {{"state", [](const Row& row) { return QStringList(row.result); }},
         {"user", [](const Row& row) {
              return QStringList{row.user, row.user.section('@', 0, 0)};
          }}}};
    shape.knownValues["state"] = {"running", "done", "failed", "cancelled", "interrupted"};
    if (withCluster) {
        shape.facets["cluster"] = [](const Row& row) { return QStringList(row.cluster); };
        shape.columns.insert(1, {"Cluster", [](const Row& row) { return Cell{row.cluster}; }});
    }
    return makeTable(entries, shape);
}

SharedTable changesTable(const QList<Change>& changes)
{
    return makeTable<Change>(
        changes,
        {[](const Change& row) { return row.address; },
         {{"Action", [](const Change& row) { return Cell::state(row.verb(), toneOf(row.action)); }},
          {"What", [](const Change& row) { return Cell{row.title}; }},
          {"Address", [](const Change& row) { return Cell{row.address}; }}},
         [](const Change& row) {
             return QJsonObject{{"action", row.verb()}, {"title", row.title}, {"address", row.address}};
         }});
}

SharedTable entriesTable(const QList<vault::VaultEntry>& entries, bool withMetadata,
                         const std::optional<credentials::Owners>& owners)
{
    using Row = vault::VaultEntry;
    const auto json = [withMetadata](const Row& row) {
        QJsonObject object{{"path", row.path}};
        if (row.denied) {
            object["denied"] = true;
        }
        if (withMetadata) {
            object["version"] = row.version > 0 ? QJsonValue(row.version) : QJsonValue();
            object["updated"] = orNull(row.updated);
            object["deleted"] = row.deleted;
        }
        return object;
    };
    RowTable<Row>::Shape shape{[](const Row& row) { return row.path; },
                               {{"Path", [](const Row& row) { return Cell{row.path}; }}},
                               json};
    if (withMetadata) {
        shape.columns.append({{"Version",
                               [](const Row& row) {
                                   return Cell::number(row.version > 0 ? std::optional<qint64>(row.version)
                                                                       : std::nullopt);
                               }},
                              {"Updated", [](const Row& row) { return Cell::time(row.updated); }}});
    }
    if (owners) {
        shape.columns.append(
            {"Cluster", [known = *owners](const Row& row) { return Cell{known.of(row.path)}; }});
    }
    shape.columns.append({"Note", [](const Row& row) { return Cell{noteOf(row)}; }});
    return makeTable(entries, shape);
}

SharedTable accountsTable(const QList<cloud::Account>& accounts)
{
    const auto json = [](const cloud::Account& row) {
        return QJsonObject{{"name", row.name},
                           {"provider", row.provider},
                           {"reference", row.reference},
                           {"updated", orNull(row.updated)},
                           {"settings", row.settings}};
    };
    return makeTable<cloud::Account>(
        accounts, {[](const cloud::Account& row) { return row.provider + '/' + row.name; },
                   {{"Account", [](const cloud::Account& row) { return Cell{row.name}; }},
                    {"Provider", [](const cloud::Account& row) { return Cell{row.provider}; }},
                    {"Project", [](const cloud::Account& row) { return Cell{row.project()}; }},
                    {"Updated", [](const cloud::Account& row) { return Cell::time(row.updated); }},
                    {"Reference", [](const cloud::Account& row) { return Cell{row.reference}; }}},
                   json});
}

SharedTable settingsTable(const QList<store::Setting>& settings)
{
    return makeTable<store::Setting>(
        settings, {[](const store::Setting& row) { return row.name; },
                   {{"Setting", [](const store::Setting& row) { return Cell{row.name}; }},
                    {"Value", [](const store::Setting& row) { return Cell{plainJson(row.value)}; }},
                    {"Meaning", [](const store::Setting& row) { return Cell{row.help}; }}},
                   [](const store::Setting& row) {
                       return QJsonObject{{"name", row.name}, {"value", row.value}, {"help", row.help}};
                   }});
}

SharedTable resourcesTable(const store::Deployment& deployment)
{
    static const QRegularExpression parts(R"(\A(?:module\.(.*)\.)?([\w-]+)\.([\w-]+(?:\[.*\])?)\z)");
    QList<QStringList> rows;
    for (const QString& address : deployment.resources) {
        const QRegularExpressionMatch match = parts.match(address);
        rows << QStringList{match.captured(1).remove("module."), match.captured(2), match.captured(3)};
    }
    return tableOfWords({"Module", "Type", "Name"}, rows);
}

SharedTable outputsTable(const store::Deployment& deployment)
{
    QList<QStringList> leaves;
    if (!deployment.outputs.isEmpty()) {
        addLeaves({}, deployment.outputs, leaves);
    }
    return tableOfWords({"Output", "Value"}, leaves);
}

} // namespace hpcdeck::tables
