#include "services/core/moment.h"

#include "services/core/error.h"

#include <QRegularExpression>

namespace hpcdeck {
namespace {

constexpr auto howToWriteMoment =
    "Write it like 2027-03-01 18:00, 2027-03-01T18:00+01:00 or, from now, 12h or 3d.";

// Each moment at which the operator's clock shows that date and time.
QList<QDateTime> momentsShowing(const QDate& date, const QTime& time)
{
    const QDateTime asIfUtc(date, time, Qt::UTC);
    QList<QDateTime> moments;
    for (const int days : {-1, 1}) {
        const int offset = asIfUtc.addDays(days).toLocalTime().offsetFromUtc();
        const QDateTime moment = asIfUtc.addSecs(-offset);
        if (moment.toLocalTime().offsetFromUtc() == offset && !moments.contains(moment)) {
            moments << moment;
        }
    }
    return moments;
}

QDateTime momentIn(const QString& text, const QString& field)
{
    static const QRegularExpression pattern(
        R"(\A(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d(?::\d\d)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?\z)");
    const QRegularExpressionMatch match = pattern.match(text.toUpper());
    const QString clock = match.captured(2).indexOf(':') == 1 ? '0' + match.captured(2) : match.captured(2);
    const QDate date = QDate::fromString(match.captured(1), Qt::ISODate);
    const QTime time = clock.isEmpty() ? QTime(0, 0) : QTime::fromString(clock, Qt::ISODate);
    const QString zone = match.captured(3).replace("UTC", "Z");
    const QDateTime zoned = QDateTime::fromString(match.captured(1) + 'T' + clock + zone, Qt::ISODate);
    if (!date.isValid() || !time.isValid() || (!zone.isEmpty() && !zoned.isValid())) {
        throw Error::input('"' + text.left(60) + "\" is no time.", {}, howToWriteMoment, field);
    }
    const QList<QDateTime> moments = zone.isEmpty() ? momentsShowing(date, time) : QList{zoned.toUTC()};
    if (moments.isEmpty()) {
        throw Error::input(text + " does not exist here.", "The clocks go forward over it.",
                           "Choose another time.", field);
    }
    if (moments.size() > 1) {
        const auto withOffset = [](const QDateTime& moment) {
            return moment.toOffsetFromUtc(moment.toLocalTime().offsetFromUtc()).toString(Qt::ISODate);
        };
        throw Error::input(text + " is ambiguous here.", "The clocks go back, and show it twice.",
                           "Write " + withOffset(moments[0]) + " or " + withOffset(moments[1]) + '.', field);
    }
    return moments.first();
}

} // namespace

std::optional<qint64> secondsInSpan(const QString& text)
{
    static const QRegularExpression span(R"(\A\+?(\d{1,6}) ?(s|m|min|h|d|w)\z)");
    static const QHash<QString, qint64> units{{"s", 1},    {"m", 60},     {"min", 60},
                                              {"h", 3600}, {"d", 86'400}, {"w", 604'800}};
    const QRegularExpressionMatch match = span.match(text.trimmed().toLower());
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    return match.captured(1).toLongLong() * units[match.captured(2)];
}

QDateTime futureMoment(const QString& text, const QString& field)
{
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const std::optional<qint64> span = secondsInSpan(text);
    QDateTime moment = span ? now.addSecs(*span) : momentIn(text.simplified(), field);
    if (moment <= now) {
        throw Error::input(zonedTime(moment) + " is in the past.", {}, howToWriteMoment, field);
    }
    return moment;
}

QDateTime pastMoment(const QString& text, const QString& field)
{
    const std::optional<qint64> span = secondsInSpan(text);
    return span ? QDateTime::currentDateTimeUtc().addSecs(-*span) : momentIn(text.simplified(), field);
}

QString zonedTime(const QDateTime& time)
{
    return time.toLocalTime().toString("yyyy-MM-dd HH:mm t");
}

} // namespace hpcdeck
