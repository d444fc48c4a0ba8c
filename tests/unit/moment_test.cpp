#include "services/core/moment.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>

#include <ctime>

namespace hpcdeck {

class MomentTest : public QObject {
    Q_OBJECT

    // A Wednesday, 14:00 on the operator's clock.
    const QDateTime m_now = QDateTime::fromString("2027-01-13T13:00:00Z", Qt::ISODate);

    static void setZone(const char* zone)
    {
        qputenv("TZ", zone);
        tzset();
    }
    static QString shown(const QDateTime& time) { return time.toLocalTime().toString("yyyy-MM-dd HH:mm"); }

private Q_SLOTS:
    void init() { setZone("CET-1CEST,M3.5.0,M10.5.0/3"); }

    void aSpanIsRead()
    {
        const QList<std::pair<QString, qint64>> spans{{"90m", 5400},
                                                      {"1h30m", 5400},
                                                      {"1H30M", 5400},
                                                      {"1.5h", 5400},
                                                      {"1 hour and 30 minutes", 5400},
                                                      {"1:30:00", 5400},
                                                      {" 7 days ", 604'800},
                                                      {"a week", 604'800},
                                                      {"1-12:00", 129'600},
                                                      {"1d, 12h", 129'600},
                                                      {"1mo", 2'592'000},
                                                      {"1y", 31'536'000}};
        for (const auto& [text, seconds] : spans) {
            QVERIFY2(secondsInSpan(text) == seconds, qPrintable(text));
        }
        for (const char* text :
             {"", "7", "h", "1h30", "02:00", "-1h", "1.5mo", "3 parsecs", "1e9s", "1h x"}) {
            QVERIFY2(!secondsInSpan(text), text);
        }
        QCOMPARE(unitsInSpan("90", 86'400), 90);
        QCOMPARE(unitsInSpan("2w", 86'400), 14);
        QVERIFY(!unitsInSpan("36h", 86'400));
    }

    void aSpanInWordsIsReadAgain()
    {
        QCOMPARE(spanInWords(129'660), "1 day 12 hours 1 minute");
        QRandomGenerator random(3);
        for (int round = 0; round < 500; ++round) {
            const qint64 seconds = random.bounded(31'536'000);
            QCOMPARE(secondsInSpan(spanInWords(seconds)), seconds);
        }
    }

    void aCapitalMIsAmbiguous()
    {
        QCOMPARE(errorOf([] { futureMoment("1M", "expires"); }).advice(), "Write 1min or 1mo.");
        for (const char* text : {"3M", "3 M ago", "now-3M", "1y3M"}) {
            VERIFY_HAS(errorOf([&] { pastMoment(text); }).summary(), "3M is ambiguous");
        }
    }

    void aMomentAheadIsRead()
    {
        const QList<std::pair<QString, QString>> moments{
            {"tomorrow", "2027-01-14 00:00"},
            {"Tomorrow 08:00", "2027-01-14 08:00"},
            {"tomorrow at 8pm", "2027-01-14 20:00"},
            {"08:00", "2027-01-14 08:00"},
            {"18:00", "2027-01-13 18:00"},
            {"13:30 UTC", "2027-01-13 14:30"},
            {"midnight", "2027-01-14 00:00"},
            {"friday noon", "2027-01-15 12:00"},
            {"next wed", "2027-01-20 00:00"},
            {"7 days", "2027-01-20 14:00"},
            {"2d from now", "2027-01-15 14:00"},
            {"in 1h30m", "2027-01-13 15:30"},
            {"+1.5h", "2027-01-13 15:30"},
            {"now+1hour", "2027-01-13 15:00"},
            {"1 month", "2027-02-13 14:00"},
            {"2027-12", "2027-12-01 00:00"},
            {"2027/12/01", "2027-12-01 00:00"},
            {"2027-3-1 8:00", "2027-03-01 08:00"},
            {"1 March 2027 8:00", "2027-03-01 08:00"},
            {"Mar 1, 2027", "2027-03-01 00:00"},
            {"2027-03-01T08:00:00.250Z", "2027-03-01 09:00"},
            {"2027-03-01 08:00:00,123456789-0530", "2027-03-01 14:30"},
            {"2027-07-01 18:00 CEST", "2027-07-01 18:00"}};
        for (const auto& [text, moment] : moments) {
            QCOMPARE(text + ": " + shown(futureMoment(text, {}, m_now)), text + ": " + moment);
        }
    }

    void aPeriodHasAStartAndAnEnd()
    {
        const QList<QStringList> periods{{"today", "2027-01-13 00:00", "2027-01-14 00:00"},
                                         {"yesterday", "2027-01-12 00:00", "2027-01-13 00:00"},
                                         {"monday", "2027-01-11 00:00", "2027-01-12 00:00"},
                                         {"last week", "2027-01-04 00:00", "2027-01-11 00:00"},
                                         {"last month", "2026-12-01 00:00", "2027-01-01 00:00"},
                                         {"2026-12", "2026-12-01 00:00", "2027-01-01 00:00"},
                                         {"2026-10-25", "2026-10-25 00:00", "2026-10-26 00:00"},
                                         {"2026-12-01 00:00", "2026-12-01 00:00", "2026-12-01 00:00"},
                                         {"08:00", "2027-01-13 08:00", "2027-01-13 08:00"},
                                         {"18:00", "2027-01-12 18:00", "2027-01-13 18:00"},
                                         {"now", "2027-01-13 14:00", "2027-01-13 14:00"},
                                         {"now-7days", "2027-01-06 14:00", "2027-01-06 14:00"},
                                         {"last 7 days", "2027-01-06 14:00", "2027-01-06 14:00"},
                                         {"2 months ago", "2026-11-13 14:00", "2026-11-13 14:00"}};
        for (const QStringList& period : periods) {
            const QString& text = period.first();
            QCOMPARE(QStringList(
                         {text, shown(pastMoment(text, {}, m_now)), shown(endOfPastMoment(text, {}, m_now))}),
                     period);
        }
    }

    void whatIsNoSingleMomentAheadIsRefused()
    {
        const QList<std::pair<QString, QString>> refusals{
            {"2036-10-26 02:30", "Write 2036-10-26T02:30:00+02:00 or 2036-10-26T02:30:00+01:00."},
            {"2036-03-30 02:30", "does not exist here"},
            {"2020-01-01", "2020-01-01 00:00 CET is in the past"},
            {"3d ago", "in the past"},
            {"01/02/2036", "starts with its year"},
            {"2036-01-01 08:00 PST", "PST is not your time zone"},
            {"9999999w", "too far"},
            {"2036-02-30", "is not a valid time"},
            {"2036-13", "is not a valid time"},
            {"2036-12 08:00", "is not a valid time"},
            {"25:00:00", "is not a valid time"},
            {"13pm", "is not a valid time"},
            {"in 3d ago", "is not a valid time"},
            {"30", "is not a valid time"},
            {"", "is not a valid time"}};
        for (const auto& refusal : refusals) {
            const Error error = errorOf([&] { futureMoment(refusal.first, "start", m_now); });
            VERIFY_HAS(error.text(), refusal.second);
            QCOMPARE(error.field(), "start");
        }
    }

    void aDayWithoutAMidnightStillStarts()
    {
        setZone("CST5CDT,M3.2.0/0,M11.1.0/1");
        QCOMPARE(shown(futureMoment("2027-03-14", {}, m_now)), "2027-03-14 01:00");
    }

    void aTimeThatIsShownCanBeTyped()
    {
        QRandomGenerator random(5);
        for (int round = 0; round < 500; ++round) {
            const QDateTime moment = m_now.addSecs(60LL * random.bounded(1, 1'000'000));
            QCOMPARE(futureMoment(zonedTime(moment), {}, m_now), moment);
        }
    }
};

SUITE(MomentTest, "moment")

} // namespace hpcdeck

#include "moment_test.moc"
