#pragma once

#include <QDateTime>

#include <optional>

namespace hpcdeck {

// Times and spans, as an operator types them.

// "90m", "12h", "3d" or "2w", in seconds. Empty for anything else.
std::optional<qint64> secondsInSpan(const QString& text);
// "2027-03-01", "2027-03-01 18:00", the same with Z or an offset, or a span from now. Without a zone it is
// the operator's. Throws for one that has passed, or that a change of the clocks skips or repeats.
QDateTime futureMoment(const QString& text, const QString& field = {});
// The same ways to write one, with a span that counts back from now. It may lie ahead too.
QDateTime pastMoment(const QString& text, const QString& field = {});

// "2027-03-01 18:00 CET".
QString zonedTime(const QDateTime& time);

} // namespace hpcdeck
