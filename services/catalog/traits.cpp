#include "services/catalog/traits.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include <QDir>

#include <QRegularExpression>

namespace hpcdeck::catalog {
namespace {

void collectLeaves(const QString& path, const QJsonValue& value, QJsonObject& leaves)
{
    for (const QString& key : keysOf(value)) {
        collectLeaves(path + '.' + key, valueAt(value, {key}), leaves);
    }
    if (value.isString() || value.isDouble() || value.isBool()) {
        leaves[path] = value;
    }
}

QJsonValue filledText(const QString& text, const QJsonObject& leaves)
{
    static const QRegularExpression placeholder(R"(\{([\w.-]+)(?:\|([^}]*))?\})");
    QString filled;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& match : placeholder.globalMatch(text)) {
        const QString value = leaves.contains(match.captured(1)) ? plainJson(leaves[match.captured(1)]) : "";
        if (value.isEmpty() && !match.hasCaptured(2)) {
            return QJsonValue::Null;
        }
        filled += text.sliced(copied, match.capturedStart() - copied);
        filled += value.isEmpty() ? match.captured(2) : value;
        copied = match.capturedEnd();
    }
    return filled + text.sliced(copied);
}

} // namespace

QJsonObject readyEntry(const QString& name)
{
    static const QJsonObject entries = [] {
        QJsonObject all;
        for (const QFileInfo& file : QDir(":/catalog").entryInfoList({"*.json"}, QDir::Files)) {
            all[file.baseName()] = readJsonObject(file.filePath());
        }
        return all;
    }();
    return entries[name].toObject();
}

QJsonObject traitsIn(const QJsonObject& entry)
{
    QJsonObject traits;
    for (const char* key :
         {"programs", "checks", "rules", "lists", "unlisted", "pins", "data", "nodes", "imports", "marked",
          "autoscaled", "pool", "set_up", "logins", "kubernetes", "renewals"}) {
        traits.insert(key, entry[key]);
    }
    return traits;
}

QJsonObject traitsOfOlderCopy(const QString& name)
{
    QJsonObject traits = traitsIn(readyEntry(name));
    for (const char* key : {"marked", "pool", "logins"}) {
        traits.remove(key);
    }
    return traits;
}

QStringList needsOf(const QJsonObject& entry)
{
    QStringList needs;
    const QStringList accounts = entry["accounts"].toVariant().toStringList();
    if (!accounts.isEmpty()) {
        needs << (accounts.size() == 1 ? "an account for " : "accounts of one name for ") +
                     accounts.join(" and ");
    }
    for (const QJsonValue program : entry["programs"].toArray()) {
        needs << "the program " + program["name"].toString();
    }
    for (const QJsonValue check : entry["checks"].toArray()) {
        needs << filledIn(check["need"], {}).toString();
    }
    return needs;
}

QJsonObject leavesOf(const QJsonObject& values)
{
    QJsonObject leaves;
    for (const QString& name : values.keys()) {
        collectLeaves(name, values[name], leaves);
    }
    return leaves;
}

QJsonValue filledIn(const QJsonValue& templates, const QJsonObject& leaves)
{
    if (templates.isString()) {
        return filledText(templates.toString(), leaves);
    }
    QJsonValue filled = templates;
    for (const QString& key : keysOf(templates)) {
        filled = withValueAt(filled, {key}, filledIn(valueAt(templates, {key}), leaves));
    }
    return filled;
}

bool isSet(const QString& path, const QJsonObject& leaves)
{
    return std::ranges::any_of(leaves.keys(), [&](const QString& key) {
        return (key == path || key.startsWith(path + '.')) && leaves[key] != false && leaves[key] != "";
    });
}

ListedInput ListedInput::at(const QString& path, const QJsonObject& entry)
{
    const QJsonObject lists = entry["lists"].toObject();
    for (const QString& pattern : lists.keys()) {
        if (QRegularExpression::fromWildcard(pattern, Qt::CaseSensitive).match(path).hasMatch()) {
            const QString kind = lists[pattern].toString();
            return {kind.section('?', 0, 0), kind.endsWith('?')};
        }
    }
    return {};
}

QJsonObject effectiveLeaves(const Module& module, const QJsonObject& values)
{
    QJsonObject effective;
    for (const Part& part : module.parts) {
        for (const QString& name : part.isOn(values) ? part.askedAs.values() : QStringList()) {
            effective.insert(name,
                             values.contains(name) ? values[name] : module.requireInput(name).defaultValue);
        }
    }
    return leavesOf(effective);
}

QJsonObject placeIn(const QJsonObject& leaves, const QJsonObject& entry)
{
    QJsonObject place;
    const QJsonObject lists = entry["lists"].toObject();
    for (const QString& path : lists.keys()) {
        const QString kind = ListedInput::at(path, entry).kind;
        if (QStringList{"project", "region", "zone"}.contains(kind) && isSet(path, leaves)) {
            place[kind] = leaves[path];
        }
    }
    return place;
}

} // namespace hpcdeck::catalog
