#include "services/jobs/period.h"

#include "services/core/error.h"
#include "services/core/moment.h"
#include "services/core/text.h"

#include <QDateTime>

namespace hpcdeck::jobs {

store::Span periodOf(const QString& since, const QString& until)
{
    constexpr qint64 toleratedSkew = 300;
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const bool isUntilNow = until.trimmed().isEmpty() || until.trimmed().toLower() == "now";
    const QString named = since.simplified().toLower().replace('-', ' ');
    if (named == u"this month" || named == u"last month") {
        const QString month =
            QDate::currentDate().addMonths(named == u"last month" ? -1 : 0).toString("yyyy-MM");
        return periodOf(month, isUntilNow ? month : until);
    }
    const QDateTime first = pastMoment(since, "since", now);
    QDateTime given = isUntilNow ? now : pastMoment(until, "until", now);
    if (given <= first && !isUntilNow) {
        given = endOfPastMoment(until, "until", now);
    }
    const QDateTime last = std::min(given, now);
    if (first >= last) {
        throw Error::input("The period starts at " + zonedTime(first) + ", and ends at " + zonedTime(last) +
                               '.',
                           {}, "Give a start that lies before its end, and in the past.", "since");
    }
    if (first.daysTo(last) > longestPeriodDays || first.toSecsSinceEpoch() <= 0) {
        throw Error::input("The period is too long, or too long ago.",
                           "The limit is " + counted(longestPeriodDays, "day") + '.',
                           "Ask for a shorter period.", "since");
    }
    return {first.toSecsSinceEpoch(), last.toSecsSinceEpoch() + (given >= now ? toleratedSkew : 0)};
}

QString periodInWords(const store::Span& period)
{
    const auto inWords = [](qint64 time) { return zonedTime(QDateTime::fromSecsSinceEpoch(time)); };
    return "From " + inWords(period.from) + " to " +
           inWords(std::min(period.until, QDateTime::currentSecsSinceEpoch())) + '.';
}

} // namespace hpcdeck::jobs
