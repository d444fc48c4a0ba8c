#include "services/slurm/records.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/values.h"

namespace hpcdeck::slurm {
namespace {

using std::string_view;

string_view withoutTrailingSpace(string_view text)
{
    return text.substr(0, text.find_last_not_of(" \r\n") + 1);
}

// The length of the key that `text` starts with; zero where it starts with none.
size_t keyLength(string_view text)
{
    const auto inKey = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
    };
    if (text.empty() || text.front() < 'A' || text.front() > 'Z') {
        return 0;
    }
    const auto* const end = std::find_if_not(text.begin(), text.end(), inKey);
    return end != text.end() && *end == '=' ? static_cast<size_t>(end - text.begin()) : 0;
}

bool isFreeText(string_view key)
{
    return key == "OS" || key == "Reason" || key == "Comment" || key == "Extra";
}

// Slurm starts each line of fields with exactly three blanks. Any other line continues a free text.
size_t endOfFreeText(string_view record, size_t from)
{
    size_t end = record.find('\n', from);
    while (end != string_view::npos &&
           !(record.substr(end + 1).starts_with("   ") && keyLength(record.substr(end + 4)) > 0)) {
        end = record.find('\n', end + 1);
    }
    return std::min(end, record.size());
}

size_t endOfValue(string_view record, size_t from)
{
    size_t end = from;
    while (end < record.size() && record[end] != '\n' &&
           (record[end] != ' ' || keyLength(record.substr(end + 1)) == 0)) {
        ++end;
    }
    return end;
}

Error garbled(const QString& why)
{
    return {"Slurm's answer cannot be read.", why,
            "Run `scontrol show node` on the cluster to see what it prints."};
}

} // namespace

QList<QByteArrayView> splitRecords(QByteArrayView bytes, string_view firstKey)
{
    const string_view text = viewOf(bytes);
    const std::string opening = '\n' + std::string(firstKey) + '=';
    size_t start = text.find_first_not_of(" \r\n");
    if (start == string_view::npos ||
        (text.substr(start).starts_with("No ") && withoutTrailingSpace(text).ends_with(" in the system"))) {
        return {};
    }
    if (!text.substr(start).starts_with(opening.substr(1))) {
        throw garbled("It starts with \"" +
                      printable(QString::fromUtf8(bytes.sliced(static_cast<qsizetype>(start))).left(60)) +
                      "\".");
    }
    if (!text.ends_with('\n')) {
        throw garbled("It is cut off in the middle of a line.");
    }

    QList<QByteArrayView> records;
    for (size_t next = start; start != string_view::npos;) {
        next = text.find(opening, next + 1);
        const string_view record = text.substr(start, next - start);
        // Where records span lines, a blank one ends each. Without it, this is a line of someone's comment.
        if (next == string_view::npos || record.ends_with('\n') || record.find('\n') == string_view::npos) {
            records << QByteArrayView(withoutTrailingSpace(record));
            start = next == string_view::npos ? next : next + 1;
        }
    }
    return records;
}

void forEachField(QByteArrayView bytes, const std::function<void(string_view key, string_view value)>& visit)
{
    const string_view record = viewOf(bytes);
    for (size_t at = 0; (at = record.find_first_not_of(" \r\n", at)) != string_view::npos;) {
        const string_view key = record.substr(at, keyLength(record.substr(at)));
        const size_t start = at + key.size() + 1;
        at = isFreeText(key) ? endOfFreeText(record, start)
                             : endOfValue(record, std::min(start, record.size()));
        if (!key.empty()) {
            visit(key, withoutTrailingSpace(record.substr(start, at - start)));
        }
    }
}

QList<std::pair<QString, QString>> fieldsOf(QByteArrayView record)
{
    QList<std::pair<QString, QString>> fields;
    forEachField(record, [&](string_view key, string_view value) {
        if (QString text = textOf(value); !text.isEmpty()) {
            fields.emplace_back(textOf(key), text.replace("\n          ", "\n"));
        }
    });
    return fields;
}

QString textOf(string_view value)
{
    const bool absent = value.empty() || value == "(null)" || value == "N/A" || value == "n/a" ||
                        value == "n/s" || value == "None";
    return absent ? QString() : QString::fromUtf8(value.data(), static_cast<qsizetype>(value.size()));
}

} // namespace hpcdeck::slurm
