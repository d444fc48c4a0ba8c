#include "models/tables/export.h"

#include "services/core/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QtConcurrentRun>

#include <deque>
#include <numeric>

namespace hpcdeck::tables {
namespace {

// JSON may hold DEL and the C1 controls as they are, and some terminals obey them.
QByteArray withControlsEscaped(QByteArray json)
{
    // Looking for one byte is many times quicker than replacing it.
    if (json.contains('\x7f')) {
        json.replace('\x7f', "\\u007f");
    }
    for (qsizetype at = 0; (at = json.indexOf('\xc2', at)) >= 0; ++at) {
        if (const auto second = static_cast<uchar>(json[at + 1]); second < 0xa0) {
            json.replace(at, 2, "\\u00" + QByteArray::number(second, 16));
        }
    }
    return json;
}

} // namespace

QString csvField(const QJsonValue& value)
{
    if (value.isNull()) {
        return {};
    }
    if (value.isDouble()) {
        return QString::number(value.toDouble(), 'f', QLocale::FloatingPointShortest);
    }
    QString text =
        printableLines(value.isArray() ? value.toVariant().toStringList().join(',') : plainJson(value));
    if (const QString bare = text.trimmed(); !bare.isEmpty() && QStringView(u"=+-@").contains(bare.front())) {
        text.prepend('\'');
    }
    const bool needsQuotes =
        std::any_of(text.cbegin(), text.cend(), [](QChar c) { return QStringView(u",;\"\n").contains(c); });
    return needsQuotes ? '"' + text.replace('"', "\"\"") + '"' : text;
}

void writeJsonText(const Table& table, const QList<int>& rows,
                   const std::function<void(const QByteArray&)>& write)
{
    constexpr qsizetype rowsInPart = 200;
    const auto partFrom = [&table, &rows](qsizetype first) {
        QByteArray text;
        for (const int row : rows.mid(first, rowsInPart)) {
            text += row == rows.first() ? "\n  " : ",\n  ";
            table.writeJson(row, text);
        }
        return withControlsEscaped(std::move(text));
    };
    write("[");
    // The next few parts are made while one is written, so the whole text is never in memory.
    std::deque<QFuture<QByteArray>> coming;
    const auto awaitTheRest = qScopeGuard([&] {
        std::for_each(coming.begin(), coming.end(), std::mem_fn(&QFuture<QByteArray>::waitForFinished));
    });
    for (qsizetype first = 0; first < rows.size() || !coming.empty(); coming.pop_front()) {
        for (; first < rows.size() && coming.size() < 8; first += rowsInPart) {
            coming.push_back(QtConcurrent::run(partFrom, first));
        }
        write(coming.front().result());
    }
    write(rows.isEmpty() ? "]\n" : "\n]\n");
}

QByteArray toJsonText(const Table& table, const QList<int>& rows)
{
    QByteArray text;
    writeJsonText(table, rows, [&](const QByteArray& part) { text += part; });
    return text;
}

QByteArray toJsonText(const QJsonObject& object)
{
    return withControlsEscaped(QJsonDocument(object).toJson());
}

QByteArray toCsv(const Table& table, const QList<int>& rows)
{
    QStringList names = table.rowCount() > 0 ? table.json(0).keys() : QStringList();
    std::stable_partition(names.begin(), names.end(),
                          [](const QString& name) { return name == "id" || name == "name"; });
    QString text = names.isEmpty() ? QString() : names.join(',') + "\r\n";
    for (const int row : rows) {
        const QJsonObject json = table.json(row);
        QStringList fields;
        for (const QString& name : names) {
            fields << csvField(json[name]);
        }
        text += fields.join(',') + "\r\n";
    }
    return text.toUtf8();
}

QByteArray toPlainText(const Table& table, const QList<int>& rows, bool aligned)
{
    const QList<int> shown = columnsOfCommands(table);
    const int columns = static_cast<int>(shown.size());
    QList<QStringList> lines(1);
    for (const int column : shown) {
        lines.first() << table.titles().at(column).toUpper();
    }
    for (const int row : rows) {
        QStringList& line = lines.emplace_back();
        for (const int column : shown) {
            const Cell cell = table.cell(row, column);
            line << printable(aligned ? cell.shown() : cell.text);
        }
    }
    constexpr qsizetype widestPadding = 48;
    QList<qsizetype> widths(columns);
    for (const QStringList& line : lines) {
        for (int column = 0; column < columns && aligned; ++column) {
            widths[column] = std::max(widths[column], std::min(line[column].size(), widestPadding));
        }
    }
    QByteArray text;
    for (QStringList& line : lines) {
        for (int column = 0; column < columns; ++column) {
            line[column] = line[column].leftJustified(widths[column]);
        }
        text += (aligned ? line.join("  ").trimmed() : line.join('\t')).toUtf8() + '\n';
    }
    return text;
}

QList<int> allRows(const Table& table)
{
    QList<int> rows(table.rowCount());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

} // namespace hpcdeck::tables
