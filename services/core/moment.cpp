#include "services/core/moment.h"

#include "services/core/error.h"
#include "services/core/text.h"

#include <QLocale>
#include <QRegularExpression>

#include <cmath>

namespace hpcdeck {
namespace {

constexpr qint64 secondsPerDay = 86'400;
constexpr qsizetype longestTimeText = 100;

// Months are kept apart, as their length depends on where they start.
struct TypedSpan {
    int months = 0;
    qint64 seconds = 0;
};

std::optional<TypedSpan> spanUnitCalled(const QString& word)
{
    static const QList<std::pair<QStringList, TypedSpan>> units{
        {{"s", "sec", "secs", "second", "seconds"}, {0, 1}},
        {{"m", "min", "mins", "minute", "minutes"}, {0, 60}},
        {{"h", "hr", "hrs", "hour", "hours"}, {0, 3600}},
        {{"d", "day", "days"}, {0, secondsPerDay}},
        {{"w", "wk", "wks", "week", "weeks"}, {0, 7 * secondsPerDay}},
        {{"mo", "mon", "month", "months"}, {1, 0}},
        {{"y", "yr", "yrs", "year", "years"}, {12, 0}}};
    for (const auto& [names, unit] : units) {
        if (names.contains(word, Qt::CaseInsensitive)) {
            return unit;
        }
    }
    return std::nullopt;
}

// Those of Slurm's forms that can be read in only one way: D-HH:MM, D-HH:MM:SS and HH:MM:SS.
std::optional<TypedSpan> spanWithColons(const QString& text)
{
    static const QRegularExpression form(R"(\A(?:(\d{1,4})-)?(\d{1,6}):(\d\d?)(?::(\d\d?))?\z)");
    const QRegularExpressionMatch match = form.match(text);
    if (!match.hasMatch() || (match.captured(1).isEmpty() && match.captured(4).isEmpty())) {
        return std::nullopt;
    }
    const auto part = [&](int index) { return match.captured(index).toLongLong(); };
    return TypedSpan{0, ((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4)};
}

std::optional<TypedSpan> spanWithUnits(const QString& text, const QString& field)
{
    static const QRegularExpression term(
        R"(\G(\d{1,7}(?:\.\d{1,6})?|\.\d{1,6}|an?(?= )) ?([A-Za-z]+)(?:,? (?:and )?)?)");
    TypedSpan span;
    qsizetype end = 0;
    bool followsHours = false;
    for (const QRegularExpressionMatch& match : term.globalMatch(text)) {
        const QString number = match.captured(1);
        const double count = number.startsWith('a') ? 1 : number.toDouble();
        const std::optional<TypedSpan> unit = spanUnitCalled(match.captured(2));
        const double months = unit ? count * unit->months : 0;
        if (!unit || months != std::floor(months) || months > 1e6) {
            return std::nullopt;
        }
        if (match.captured(2) == "M" && !followsHours) {
            throw Error::input(number + "M is ambiguous.", "It may be minutes or months.",
                               "Write " + number + "min or " + number + "mo.", field);
        }
        followsHours = unit->seconds == 3600;
        span.months += static_cast<int>(months);
        span.seconds += std::llround(count * static_cast<double>(unit->seconds));
        end = match.capturedEnd();
    }
    return end > 0 && end == text.size() ? std::optional(span) : std::nullopt;
}

std::optional<TypedSpan> typedSpanIn(const QString& text, const QString& field)
{
    if (text.size() > longestTimeText) {
        return std::nullopt;
    }
    const std::optional<TypedSpan> span = spanWithColons(text);
    return span ? span : spanWithUnits(text, field);
}

// The days from `first` up to, and without, `next`.
struct NamedDays {
    QDate first;
    QDate next;
};

NamedDays dayOf(const QDate& date)
{
    return {date, date.addDays(1)};
}

NamedDays monthOf(int year, int month)
{
    const QDate first(year, month, 1);
    return {first, first.addMonths(1)};
}

// Counted from 1, or 0 for another word. Three letters of an English name are enough.
int numberOfName(const QString& word, int count, QString (QLocale::*nameOf)(int, QLocale::FormatType) const)
{
    for (int number = 1; number <= count && word.size() >= 3; ++number) {
        if ((QLocale::c().*nameOf)(number, QLocale::LongFormat).startsWith(word, Qt::CaseInsensitive)) {
            return number;
        }
    }
    return 0;
}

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

// In seconds. Empty for a zone that has a name of its own.
std::optional<int> offsetOfZone(const QString& zone)
{
    static const QRegularExpression form(R"(\A(?:z|utc|gmt)?(?:([+-])(0?\d|1[0-4])(?::?([0-5]\d))?)?\z)");
    const QRegularExpressionMatch match = form.match(zone);
    if (zone.isEmpty() || !match.hasMatch()) {
        return std::nullopt;
    }
    const int minutes = match.captured(2).toInt() * 60 + match.captured(3).toInt();
    return minutes * (match.captured(1) == "-" ? -60 : 60);
}

class MomentReader {
public:
    enum class Use { Future, PastStart, PastEnd };

    MomentReader(const QString& text, QString field, Use use, const QDateTime& now)
        : m_text(text.simplified()), m_field(std::move(field)), m_use(use), m_now(now.toUTC()),
          m_direction(use == Use::Future ? 1 : -1)
    {
    }

    QDateTime read() const
    {
        static const QRegularExpression clockAlone(R"(\A[\d:]+\z)");
        if (m_text.size() > longestTimeText) {
            throw noTime();
        }
        std::optional<QDateTime> moment = byClock();
        moment = moment ? moment : byDays();
        // "25:00:00" is a slip in a time of day, and no span.
        moment = moment || m_text.contains(clockAlone) ? moment : bySpan();
        if (!moment) {
            throw noTime();
        }
        if (!moment->isValid() || moment->date().year() < 1900 || moment->date().year() > 9999) {
            throw Error::input('"' + m_text + "\" is too far from now.", {}, advice(), m_field);
        }
        return *moment;
    }

    QString advice() const
    {
        return m_use == Use::Future
                   ? "Write it like 2027-03-01 18:00, tomorrow 08:00, or a span from now such as 12h or 3d."
                   : "Write it like 2027-03-01 18:00, 2027-03, yesterday, or a span back from now such as "
                     "7d.";
    }

private:
    Error noTime() const
    {
        static const QRegularExpression yearLast(R"(\A\d\d?[-/.]\d\d?[-/.]\d{2,4}\b)");
        return Error::input('"' + m_text.left(60) + "\" is not a valid time.",
                            m_text.contains(yearLast) ? "A date in numbers starts with its year." : "",
                            advice(), m_field);
    }

    // "now", "3d", "in 3d", "3d ago", "3d from now", "now-3d".
    std::optional<QDateTime> bySpan() const
    {
        static const QRegularExpression form(
            R"(\A(?:(?<ahead>(?:now ?)?\+ ?|in )|(?<back>(?:now ?)?- ?|last |past ))?)"
            R"((?<span>.+?)(?<ago> ago)?(?<hence> from now)?\z)",
            QRegularExpression::CaseInsensitiveOption);
        if (m_text.toLower() == "now") {
            return m_now;
        }
        const QRegularExpressionMatch match = form.match(m_text);
        const std::optional<TypedSpan> span = typedSpanIn(match.captured("span"), m_field);
        const bool saysAhead = match.hasCaptured(u"ahead") || match.hasCaptured(u"hence");
        const bool saysBack = match.hasCaptured(u"back") || match.hasCaptured(u"ago");
        if (!span || (saysAhead && saysBack)) {
            return std::nullopt;
        }
        const int direction = saysAhead ? 1 : (saysBack ? -1 : m_direction);
        return m_now.addMonths(direction * span->months).addSecs(direction * span->seconds);
    }

    std::optional<QDateTime> byDays() const
    {
        const std::optional<NamedDays> days = daysIn(m_text.toLower(), m_now.toLocalTime().date());
        if (!days) {
            return std::nullopt;
        }
        // Where the clocks go forward at midnight, a day starts at 01:00.
        return (m_use == Use::PastEnd ? days->next : days->first).startOfDay().toUTC();
    }

    // A time of day, with or without a day before it and a zone after it.
    std::optional<QDateTime> byClock() const
    {
        static const QRegularExpression form(
            R"(\A(?:(?<day>.+?)(?:,? (?:at )?|(?<=\d)t))??)"
            R"((?:(?<word>noon|midnight)|(?<hour>\d\d?)(?=:| ?[ap]m))"
            R"((?::(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d{1,9})?)?)?)"
            R"((?: ?(?<half>[ap])m)?) ?(?<zone>[a-z]{0,5}(?:[+-][\d:]{1,5})?)\z)");
        const QRegularExpressionMatch match = form.match(m_text.toLower());
        const QTime time = match.hasMatch() ? timeOfDayIn(match) : QTime();
        if (!time.isValid()) {
            return std::nullopt;
        }
        const QString zone = match.captured("zone");
        const std::optional<int> offset = offsetOfZone(zone);
        const QDateTime clock = offset ? m_now.toOffsetFromUtc(*offset) : m_now.toLocalTime();
        QDate date = clock.date();
        if (const QString day = match.captured("day"); !day.isEmpty()) {
            const std::optional<NamedDays> days = daysIn(day, clock.date());
            if (!days || days->first.daysTo(days->next) != 1) {
                return std::nullopt;
            }
            date = days->first;
        } else if (m_use == Use::Future ? time <= clock.time()
                                        : m_use == Use::PastStart && time > clock.time()) {
            date = date.addDays(m_direction);
        }
        return offset ? QDateTime(date, time, Qt::UTC).addSecs(-*offset) : localMoment(date, time, zone);
    }

    static QTime timeOfDayIn(const QRegularExpressionMatch& match)
    {
        int hour = match.captured("word") == "noon" ? 12 : match.captured("hour").toInt();
        if (const QString half = match.captured("half"); !half.isEmpty()) {
            hour = hour >= 1 && hour <= 12 ? hour % 12 + (half == "p" ? 12 : 0) : -1;
        }
        return {hour, match.captured("minute").toInt(), match.captured("second").toInt()};
    }

    // `zone` is empty, or the name that the operator's zone has at that time.
    QDateTime localMoment(const QDate& date, const QTime& time, const QString& zone) const
    {
        QList<QDateTime> moments = momentsShowing(date, time);
        if (moments.isEmpty()) {
            throw Error::input(m_text + " does not exist here.",
                               "The clocks skip it when daylight saving begins.", "Choose another time.",
                               m_field);
        }
        moments.removeIf([&](const QDateTime& moment) {
            return !zone.isEmpty() && moment.toLocalTime().timeZoneAbbreviation().toLower() != zone;
        });
        if (moments.isEmpty()) {
            throw Error::input('"' + m_text + "\" is not a valid time.",
                               zone.toUpper() + " is not your time zone on that day.",
                               "Leave the zone out, or give UTC or an offset such as +01:00.", m_field);
        }
        if (moments.size() > 1) {
            const auto withOffset = [](const QDateTime& moment) {
                return moment.toOffsetFromUtc(moment.toLocalTime().offsetFromUtc()).toString(Qt::ISODate);
            };
            throw Error::input(
                m_text + " is ambiguous here.", "That time occurs twice, because daylight saving ends then.",
                "Write " + withOffset(moments[0]) + " or " + withOffset(moments[1]) + '.', m_field);
        }
        return moments.first();
    }

    std::optional<NamedDays> daysIn(const QString& text, const QDate& today) const
    {
        for (const NamedDays& days : {daysInNumbers(text), daysWithMonthName(text), daysNear(text, today)}) {
            if (days.first.isValid()) {
                return days;
            }
        }
        return std::nullopt;
    }

    // "2027-03-01", "2027/3/1", "2027-03".
    static NamedDays daysInNumbers(const QString& text)
    {
        static const QRegularExpression form(R"(\A(\d{4})([-/.])(\d\d?)(?:\2(\d\d?))?\z)");
        const QRegularExpressionMatch match = form.match(text);
        const int year = match.captured(1).toInt();
        const int month = match.captured(3).toInt();
        return match.captured(4).isEmpty() ? monthOf(year, month)
                                           : dayOf(QDate(year, month, match.captured(4).toInt()));
    }

    // "1 march 2027", "mar 1, 2027", "march 2027".
    static NamedDays daysWithMonthName(const QString& text)
    {
        static const QRegularExpression form(
            R"(\A(?|(\d\d?) ([a-z]+)()|()([a-z]+)(?: (\d\d?))?),? (\d{4})\z)");
        const QRegularExpressionMatch match = form.match(text);
        const QString day = match.captured(1) + match.captured(3);
        const int month = numberOfName(match.captured(2), 12, &QLocale::monthName);
        const int year = match.captured(4).toInt();
        return day.isEmpty() ? monthOf(year, month) : dayOf(QDate(year, month, day.toInt()));
    }

    // "today", "friday", "last friday", "this week", "next month".
    NamedDays daysNear(const QString& text, const QDate& today) const
    {
        static const QStringList nearDays{"yesterday", "today", "tomorrow"};
        static const QRegularExpression form(R"(\A(?:(last|this|next) )?([a-z]+)\z)");
        if (nearDays.contains(text)) {
            return dayOf(today.addDays(nearDays.indexOf(text) - 1));
        }
        const QRegularExpressionMatch match = form.match(text);
        const QString which = match.captured(1);
        const QString noun = match.captured(2);
        const int step = which == "last" ? -1 : (which == "next" ? 1 : 0);
        if (!which.isEmpty() && noun == "month") {
            const QDate inMonth = today.addMonths(step);
            return monthOf(inMonth.year(), inMonth.month());
        }
        if (!which.isEmpty() && noun == "week") {
            const QDate monday = today.addDays(step * 7 + 1 - today.dayOfWeek());
            return {monday, monday.addDays(7)};
        }
        const int weekday = numberOfName(noun, 7, &QLocale::dayName);
        if (weekday == 0) {
            return {};
        }
        // Today counts, unless the text says "last" or "next".
        QDate date = today.addDays(step);
        while (date.dayOfWeek() != weekday) {
            date = date.addDays(step != 0 ? step : m_direction);
        }
        return dayOf(date);
    }

    QString m_text;
    QString m_field;
    Use m_use;
    QDateTime m_now;
    int m_direction;
};

} // namespace

std::optional<qint64> secondsInSpan(const QString& text, const QString& field)
{
    const std::optional<TypedSpan> span = typedSpanIn(text.simplified(), field);
    if (!span) {
        return std::nullopt;
    }
    const qint64 days = qint64(span->months) / 12 * 365 + span->months % 12 * 30;
    return days * secondsPerDay + span->seconds;
}

std::optional<qint64> unitsInSpan(const QString& text, qint64 unit, const QString& field)
{
    bool isNumber = false;
    if (const qint64 number = text.toLongLong(&isNumber); isNumber) {
        return number;
    }
    const std::optional<qint64> seconds = secondsInSpan(text, field);
    return seconds && *seconds % unit == 0 ? std::optional(*seconds / unit) : std::nullopt;
}

QString spanInWords(qint64 seconds)
{
    static const QList<std::pair<qint64, QString>> units{
        {secondsPerDay, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}};
    QStringList parts;
    for (const auto& [size, name] : units) {
        if (seconds >= size) {
            parts << counted(seconds / size, name);
            seconds %= size;
        }
    }
    return parts.isEmpty() ? "0 seconds" : parts.join(' ');
}

QDateTime futureMoment(const QString& text, const QString& field, const QDateTime& now)
{
    const MomentReader reader(text, field, MomentReader::Use::Future, now);
    QDateTime moment = reader.read();
    if (moment <= now) {
        throw Error::input(zonedTime(moment) + " is in the past.", {}, reader.advice(), field);
    }
    return moment;
}

QDateTime pastMoment(const QString& text, const QString& field, const QDateTime& now)
{
    return MomentReader(text, field, MomentReader::Use::PastStart, now).read();
}

QDateTime endOfPastMoment(const QString& text, const QString& field, const QDateTime& now)
{
    return MomentReader(text, field, MomentReader::Use::PastEnd, now).read();
}

QString zonedTime(const QDateTime& time)
{
    return time.toLocalTime().toString("yyyy-MM-dd HH:mm t");
}

} // namespace hpcdeck
