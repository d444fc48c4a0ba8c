#include "models/tables/json_line.h"

#include "services/core/text.h"

#include <charconv>

namespace hpcdeck::tables {

void JsonLine::addRaw(QByteArrayView key, QByteArrayView value)
{
    append(m_line.size() == 1 ? "\"" : ",\"");
    append(key);
    append("\":");
    append(value);
}

void JsonLine::add(QByteArrayView key, const QString& value)
{
    const auto isPlain = [](QChar c) { return c >= u' ' && c <= u'~' && c != u'"' && c != u'\\'; };
    if (std::all_of(value.begin(), value.end(), isPlain)) {
        addRaw(key, "\"");
        std::transform(value.begin(), value.end(), std::back_inserter(m_line), std::mem_fn(&QChar::toLatin1));
        append("\"");
    } else {
        addRaw(key, compactJson(value).toUtf8());
    }
}

void JsonLine::addOrNull(QByteArrayView key, const QString& value)
{
    if (value.isEmpty()) {
        addRaw(key, "null");
    } else {
        add(key, value);
    }
}

void JsonLine::add(QByteArrayView key, std::optional<qint64> value)
{
    std::array<char, 24> digits{};
    std::to_chars(digits.begin(), digits.end(), value.value_or(0));
    addRaw(key, value ? digits.data() : "null");
}

void JsonLine::add(QByteArrayView key, const QDateTime& time)
{
    std::array<char, 32> text{};
    const std::time_t seconds = time.isValid() ? time.toSecsSinceEpoch() : 0;
    std::tm parts{};
    const bool isWritten = time.isValid() && std::strftime(text.data(), text.size(), "\"%FT%TZ\"",
                                                           gmtime_r(&seconds, &parts)) > 0;
    addRaw(key, isWritten ? text.data() : "null");
}

} // namespace hpcdeck::tables
