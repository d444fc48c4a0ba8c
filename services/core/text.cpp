#include "services/core/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QLocale>
#include <QRegularExpression>

#include <numeric>

namespace hpcdeck {
namespace {

bool isUnprintable(QChar character)
{
    const char16_t code = character.unicode();
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

qsizetype editDistance(const QString& a, const QString& b)
{
    QList<QList<qsizetype>> cost(a.size() + 1, QList<qsizetype>(b.size() + 1));
    std::iota(cost[0].begin(), cost[0].end(), 0);
    for (qsizetype i = 1; i <= a.size(); ++i) {
        cost[i][0] = i;
        for (qsizetype j = 1; j <= b.size(); ++j) {
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                   cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost.last().last();
}

bool isAsciiDigit(QChar character)
{
    return character >= u'0' && character <= u'9';
}

// Moves `at` past a run of digits, and returns them without leading zeros.
QStringView takeNumber(QStringView text, qsizetype& at)
{
    while (at < text.size() && text[at] == u'0') {
        ++at;
    }
    const qsizetype start = at;
    while (at < text.size() && isAsciiDigit(text[at])) {
        ++at;
    }
    return text.sliced(start, at - start);
}

} // namespace

QString printable(const QString& text)
{
    if (std::none_of(text.begin(), text.end(), isUnprintable)) {
        return text;
    }
    QString shown;
    for (const QChar character : text) {
        if (!isUnprintable(character)) {
            shown += character;
        } else if (character == '\n' || character == '\t') {
            shown += character == '\n' ? "\\n" : "\\t";
        } else {
            const bool wide = character.unicode() > 0xff;
            shown += (wide ? "\\u" : "\\x") +
                     QString::number(character.unicode(), 16).rightJustified(wide ? 4 : 2, '0');
        }
    }
    return shown;
}

QString printableLines(const QString& text)
{
    QStringList lines = QString(text).replace("\r\n", "\n").replace('\t', "    ").split('\n');
    std::transform(lines.begin(), lines.end(), lines.begin(), printable);
    return lines.join('\n');
}

QString prose(const QString& text)
{
    static const QRegularExpression ticked("`([^`\\n]+)`");
    return text.contains('`') ? QString(text).replace(ticked, "“\\1”") : text;
}

QString shellQuote(const QString& word)
{
    static const QRegularExpression harmless(R"(\A[A-Za-z0-9_@+:,./-][A-Za-z0-9_@%+=:,./-]*\z)");
    if (harmless.match(word).hasMatch()) {
        return word;
    }
    // Inside single quotes fish still reads a backslash, and tcsh an exclamation mark, so both go outside.
    static const QRegularExpression special(R"((['\\!]))");
    return '\'' + QString(word).replace(special, R"('\\1')") + '\'';
}

QString shellCommand(const QStringList& words)
{
    QStringList quoted;
    std::transform(words.begin(), words.end(), std::back_inserter(quoted), shellQuote);
    return quoted.join(' ');
}

QString counted(qint64 count, const QString& one, const QString& many)
{
    const QString plural = many.isEmpty() ? one + 's' : many;
    return grouped(count) + ' ' + (count == 1 ? one : plural);
}

QString grouped(qint64 number)
{
    static const QLocale english(QLocale::English);
    return english.toString(number);
}

QString duration(qint64 seconds)
{
    constexpr qint64 minute = 60;
    constexpr qint64 hour = 60 * minute;
    constexpr qint64 day = 24 * hour;
    if (seconds < 2 * minute) {
        return QString("%1 s").arg(seconds);
    }
    if (seconds < 2 * hour) {
        return QString("%1 min").arg(seconds / minute);
    }
    return seconds < 2 * day ? QString("%1 h").arg(seconds / hour) : QString("%1 d").arg(seconds / day);
}

QString relativeTime(const QDateTime& time)
{
    if (!time.isValid()) {
        return {};
    }
    const qint64 past = time.secsTo(QDateTime::currentDateTimeUtc());
    if (std::abs(past) < 5) {
        return "just now";
    }
    return past > 0 ? duration(past) + " ago" : "in " + duration(-past);
}

QString localTime(const QDateTime& time)
{
    return time.toLocalTime().toString("yyyy-MM-dd HH:mm:ss");
}

QString briefTime(const QDateTime& time)
{
    const bool isNear = std::abs(time.daysTo(QDateTime::currentDateTimeUtc())) < 180;
    return time.toLocalTime().toString(isNear ? "MMM d HH:mm" : "yyyy-MM-dd");
}

QString megabytes(qint64 size)
{
    if (size == 0) {
        return "0";
    }
    const qint64 bytes = std::min(size, qint64(1) << 40) << 20;
    return QLocale::c().formattedDataSize(bytes, size < 1024 ? 0 : 1);
}

int compareNaturally(QStringView a, QStringView b)
{
    qsizetype i = 0;
    qsizetype j = 0;
    while (i < a.size() && j < b.size()) {
        if (isAsciiDigit(a[i]) && isAsciiDigit(b[j])) {
            const QStringView left = takeNumber(a, i);
            const QStringView right = takeNumber(b, j);
            if (left != right) {
                return left.size() == right.size() ? left.compare(right)
                                                   : static_cast<int>(left.size() - right.size());
            }
        } else if (a[i] == b[j] || a[i].toLower() == b[j].toLower()) {
            ++i;
            ++j;
        } else {
            return a[i].toLower() < b[j].toLower() ? -1 : 1;
        }
    }
    if (i == a.size() && j == b.size()) {
        return a.compare(b);
    }
    return i == a.size() ? -1 : 1;
}

QString closest(const QString& typed, const QStringList& candidates)
{
    QString best;
    qsizetype least = std::clamp<qsizetype>(typed.size() / 3, 1, 3) + 1;
    for (const QString& candidate : candidates) {
        if (std::abs(candidate.size() - typed.size()) >= least) {
            continue;
        }
        if (const qsizetype distance = editDistance(typed.toLower(), candidate.toLower()); distance < least) {
            least = distance;
            best = candidate;
        }
    }
    return best;
}

QString didYouMean(const QString& typed, const QStringList& candidates)
{
    const QString meant = closest(typed, candidates);
    return meant.isEmpty() ? QString() : "Did you mean " + meant + "? ";
}

QJsonValue orNull(const QString& text)
{
    return text.isEmpty() ? QJsonValue() : QJsonValue(text);
}

QJsonValue orNull(const QDateTime& time)
{
    return orNull(time.toUTC().toString(Qt::ISODate));
}

QString compactJson(const QJsonValue& value)
{
    return QString::fromUtf8(
        QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact).sliced(1).chopped(1));
}

QString plainJson(const QJsonValue& value)
{
    return value.isString() ? value.toString() : compactJson(value);
}

QString capitalised(const QString& text)
{
    return text.left(1).toUpper() + text.mid(1);
}

} // namespace hpcdeck
