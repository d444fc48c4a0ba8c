#include "services/slurm/actions/typed_values.h"

#include "services/core/error.h"
#include "services/core/moment.h"
#include "services/slurm/values.h"

#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

bool isUnlimited(const QString& typed)
{
    return QStringList{"unlimited", "infinite", "none"}.contains(typed.trimmed().toLower());
}

Error misfit(const QString& typed, const QString& field, const QString& advice)
{
    return Error::input('"' + typed.left(60) + "\" does not fit " + field + '.', {}, advice, field);
}

// The forms that only Slurm has: minutes, MINUTES:SECONDS and DAYS-HOURS.
std::optional<qint64> secondsInSlurmForm(const QString& typed)
{
    static const QRegularExpression form(R"(\A(\d{1,7})(?:([:-])(\d\d?))?\z)");
    const QRegularExpressionMatch match = form.match(typed.trimmed());
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const qint64 first = match.captured(1).toLongLong();
    const qint64 second = match.captured(3).toLongLong();
    return match.captured(2) == "-" ? (first * 24 + second) * 3600 : first * 60 + second;
}

} // namespace

QString slurmSpan(qint64 seconds)
{
    const qint64 minutes = (seconds + 59) / 60;
    const QString days = minutes >= 1440 ? QString::number(minutes / 1440) + '-' : QString();
    return days + QTime(0, 0).addSecs(static_cast<int>(minutes % 1440 * 60)).toString("HH:mm:ss");
}

QString timeLimitFrom(const QString& typed, const QString& field)
{
    constexpr qint64 longest = 31'536'000;
    if (isUnlimited(typed)) {
        return "UNLIMITED";
    }
    const qint64 seconds = secondsInSlurmForm(typed).value_or(secondsInSpan(typed, field).value_or(0));
    if (seconds <= 0 || seconds > longest) {
        throw misfit(
            typed, field,
            "Write the whole limit, up to a year, like 90m, 12h, 3d or 1-12:00:00. Or write unlimited.");
    }
    return slurmSpan(seconds);
}

QString limitInWords(const QString& typed, const QString& field)
{
    const std::optional<qint64> seconds = secondsIn(timeLimitFrom(typed, field));
    return seconds ? spanInWords(*seconds) : "unlimited";
}

std::optional<Error> ambiguityOfLimit(const QString& typed, const QString& field)
{
    static const QRegularExpression twoParts(R"(\A(\d{1,7}):(\d\d?)\z)");
    const QRegularExpressionMatch match = twoParts.match(typed.trimmed());
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const auto written = [&](const char* larger, const char* smaller) {
        const int rest = match.captured(2).toInt();
        return QString::number(match.captured(1).toInt()) + larger +
               (rest > 0 ? QString::number(rest) + smaller : QString());
    };
    return Error::input(match.captured() + " is ambiguous as " + field + '.',
                        "Slurm reads it as minutes and seconds, and not as hours and minutes.",
                        "Write " + written("h", "m") + " or " + written("m", "s") + '.', field);
}

QString countFrom(const QString& typed, const QString& field, bool mayBeUnlimited)
{
    if (mayBeUnlimited && isUnlimited(typed)) {
        return "UNLIMITED";
    }
    bool isNumber = false;
    const uint count = typed.trimmed().toUInt(&isNumber);
    if (!isNumber) {
        throw misfit(typed, field,
                     mayBeUnlimited ? "Give a whole number, or unlimited." : "Give a whole number.");
    }
    return QString::number(count);
}

QString namesFrom(const QString& typed, const QString& field)
{
    const QString names = typed.split(QRegularExpression(R"([\s,]+)"), Qt::SkipEmptyParts).join(',');
    if (!names.contains(QRegularExpression(R"(\A[\w.@][\w.@,+-]*\z)"))) {
        throw misfit(typed, field, "Give names, with commas between them.");
    }
    return names;
}

} // namespace hpcdeck::slurm
