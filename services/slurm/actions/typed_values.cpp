#include "services/slurm/actions/typed_values.h"

#include "services/core/error.h"
#include "services/core/moment.h"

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

// With days, what follows starts with hours. Without, it starts with minutes unless it has three parts.
std::optional<qint64> secondsInSlurmForm(const QString& typed)
{
    static const QRegularExpression form(R"(\A(?:(\d{1,5})-)?(\d{1,7})(?::(\d\d?))?(?::(\d\d?))?\z)");
    const QRegularExpressionMatch match = form.match(typed.trimmed());
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const auto part = [&](int index) { return match.captured(index).toLongLong(); };
    const bool startsWithHours = !match.captured(1).isEmpty() || !match.captured(4).isEmpty();
    return startsWithHours ? ((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4)
                           : part(2) * 60 + part(3);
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
    const qint64 seconds = secondsInSlurmForm(typed).value_or(secondsInSpan(typed).value_or(0));
    if (seconds <= 0 || seconds > longest || typed.trimmed().startsWith('+')) {
        throw misfit(
            typed, field,
            "Write the whole limit, up to a year, like 90m, 12h, 3d or 1-12:00:00. Or write unlimited.");
    }
    return slurmSpan(seconds);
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
