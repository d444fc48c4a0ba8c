#pragma once

#include <QDateTime>
#include <QJsonValue>
#include <QStringList>

namespace hpcdeck {

// Text from anyone, made safe to show on one line: control and direction characters become visible escapes.
QString printable(const QString& text);
// The same, keeping line breaks.
QString printableLines(const QString& text);

// Our own sentences for a screen: what they put in `backticks` comes in quotation marks.
QString prose(const QString& text);

// One word for sh, bash, zsh, tcsh or fish, whatever it holds.
QString shellQuote(const QString& word);
QString shellCommand(const QStringList& words);

// With its first letter in upper case.
QString capitalised(const QString& text);
// "1 node", "10,000 nodes".
QString counted(qint64 count, const QString& one, const QString& many = {});
QString grouped(qint64 number);
// "45 s", "12 min", "3 h", "20 d".
QString duration(qint64 seconds);
// "just now", "12 min ago", "in 3 d".
QString relativeTime(const QDateTime& time);
// In the operator's time zone, to the second.
QString localTime(const QDateTime& time);
// The same in twelve characters: "Mar 1 10:30", or the date alone for one that is half a year away.
QString briefTime(const QDateTime& time);
QString megabytes(qint64 size);

// Compares as people count: n2 before n10.
int compareNaturally(QStringView a, QStringView b);

// The candidate that `typed` is most likely a typo of; empty where none is close.
QString closest(const QString& typed, const QStringList& candidates);
// "Did you mean …? " or nothing.
QString didYouMean(const QString& typed, const QStringList& candidates);

// Absent values are null in JSON.
QJsonValue orNull(const QString& text);
QJsonValue orNull(const QDateTime& time);
template <typename Number>
QJsonValue orNull(const std::optional<Number>& number)
{
    return number ? QJsonValue(*number) : QJsonValue();
}
// Any JSON value on one line.
QString compactJson(const QJsonValue& value);
// A string as it is, and anything else as JSON.
QString plainJson(const QJsonValue& value);

} // namespace hpcdeck
