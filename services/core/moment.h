#pragma once

#include <QDateTime>

#include <optional>

namespace hpcdeck {

// Times and spans, as an operator types them. Every field that takes one reads it here. `field` names the
// input in an error.

// "90m", "1h30m", "1.5h", "7 days", "2:00:00" or "1-12:00", in seconds. A month counts as 30 days, and a year
// as 365. Empty for anything else. Throws for "3M", which may be minutes or months.
std::optional<qint64> secondsInSpan(const QString& text, const QString& field = {});
// The same for a field whose bare numbers count `unit` seconds. Empty unless it is a whole number of those.
std::optional<qint64> unitsInSpan(const QString& text, qint64 unit, const QString& field = {});
// "1 day 12 hours".
QString spanInWords(qint64 seconds);

// A date ("2027-03-01", "2027-03", "tomorrow", "friday"), a time of day, both, or a span from now. Without a
// zone it is the operator's. A time of day or a weekday is the next one. Throws for a moment that has passed,
// or that a change of the clocks skips or repeats.
QDateTime futureMoment(const QString& text, const QString& field = {},
                       const QDateTime& now = QDateTime::currentDateTimeUtc());
// The same forms, looking back: a span counts back from now, and a time of day or a weekday is the last one.
// It may lie ahead too.
QDateTime pastMoment(const QString& text, const QString& field = {},
                     const QDateTime& now = QDateTime::currentDateTimeUtc());
// The same for the end of a period. A day, a week or a month ends where the next begins, and a time of day is
// today's.
QDateTime endOfPastMoment(const QString& text, const QString& field = {},
                          const QDateTime& now = QDateTime::currentDateTimeUtc());

// "2027-03-01 18:00 CET".
QString zonedTime(const QDateTime& time);

} // namespace hpcdeck
