#include "services/core/files.h"
#include "services/core/moment.h"
#include "services/credentials/people.h"
#include "services/monitor/alerts.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>
#include <QStringEncoder>

#include <ctime>

namespace hpcdeck {

class AlertsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    const QDateTime m_start = QDateTime::fromString("2027-01-01T00:00:00Z", Qt::ISODate);

    static Finding down(const QStringList& nodes, Severity severity = Severity::Warning)
    {
        return {.severity = severity, .message = "down", .kind = "down", .nodes = nodes};
    }
    static QStringList states(const QList<monitor::Alert>& alerts)
    {
        QStringList all;
        for (const monitor::Alert& alert : alerts) {
            all << alert.json()["state"].toString() + ' ' +
                       alert.text.section("Nodes: ", 1).section('`', 0, 0);
        }
        return all;
    }

private Q_SLOTS:
    void nodesAreGroupedAndASecondOneIsNews()
    {
        monitor::Told told("lab", {});
        QCOMPARE(states(told.look({down({"n1", "n2"}), down({"n3"})}, true, m_start)),
                 QStringList("began n[1-3]"));
        QCOMPARE(states(told.look({down({"n1", "n2", "n3"})}, true, m_start)), QStringList());
        QCOMPARE(states(told.look({down({"n2", "n3", "n4"})}, true, m_start)),
                 QStringList({"ended n1", "began n4"}));
        QCOMPARE(states(told.look({}, false, m_start)), QStringList());
        QCOMPARE(states(told.look({down({"n2"}, Severity::Critical), down({"n3", "n4"})}, true, m_start)),
                 QStringList("began n2"));
        QCOMPARE(states(told.look({down({"n2", "n3", "n4"})}, true, m_start)), QStringList());
    }

    void howeverItFlapsItIsToldAtMostTwiceAndEndsInTheEnd()
    {
        QRandomGenerator seeded(6);
        for (int round = 0; round < 50; ++round) {
            QJsonObject state;
            QStringList alerts;
            for (int minute = 0; minute < 240; ++minute) {
                const bool isThere = minute < 200 && (minute % 10 == 0 || seeded.bounded(2) == 0);
                monitor::Told told("lab", state);
                alerts << states(told.look(isThere ? QList{down({"n1"})} : QList<Finding>(), true,
                                           m_start.addSecs(minute * 60LL)));
                state = told.state();
            }
            QCOMPARE(alerts, QStringList({"began n1", "ended n1", "began n1", "ended n1"}));
            QCOMPARE(state, QJsonObject());
        }
    }

    void aClustersTextMentionsNobody()
    {
        const Finding hostile{Severity::Warning,   "@here",  "<!everyone>\n# @channel", {},
                              "``` <@U1> \x1b[2J", "drained"};
        const QString text = monitor::Told("lab", {}).look({hostile}, true, m_start).first().text;
        QVERIFY2(!text.contains(QRegularExpression("[<>\x1b]|@\\w")), qPrintable(text));
        for (const QString& line : text.split('\n').mid(1)) {
            QVERIFY2(line.count('`') == 2 && line.startsWith('`') && line.endsWith('`'), qPrintable(line));
        }
    }

    void aDisksTimeLeftFollowsItsLatestFall()
    {
        m_box.services().store.add({.name = "lab"});
        const auto left = [&](int minutes, qint64 free) {
            return m_box.services().history.secondsUntilFull("lab", "home", free,
                                                             m_start.addSecs(minutes * 60LL));
        };
        QCOMPARE(left(0, 1000), std::nullopt);
        QCOMPARE(left(5, 900), std::nullopt);
        QCOMPARE(left(60, 750), 3 * 3600);
        QCOMPARE(left(120, 5000), std::nullopt);
        QCOMPARE(left(180, 2500), 3600);
    }

    void aTimeIsRefusedWhereItIsPastSkippedOrRepeated()
    {
        const auto back = qScopeGuard([] {
            qunsetenv("TZ");
            tzset();
        });
        qputenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
        tzset();
        const auto utc = [](const char* text) { return futureMoment(text).toString(Qt::ISODate); };
        QCOMPARE(utc("2036-07-01 9:30"), "2036-07-01T07:30:00Z");
        QCOMPARE(utc(" 2036-01-01 "), "2035-12-31T23:00:00Z");
        QCOMPARE(utc("2036-10-26T02:30+01:00"), "2036-10-26T01:30:00Z");
        QCOMPARE(secondsInSpan("3d"), 259'200);
        VERIFY_HAS(errorOf([&] { utc("2036-10-26 02:30"); }).text(),
                   "2036-10-26T02:30:00+02:00 or 2036-10-26T02:30:00+01:00");
        VERIFY_HAS(errorOf([&] { utc("2036-03-30 02:30"); }).text(), "does not exist here");
        VERIFY_HAS(errorOf([&] { utc("2020-01-01"); }).text(), "in the past");
        for (const char* wrong : {"soon", "2036-02-30", "1.3.2036", "2036-01-01 25:00"}) {
            VERIFY_HAS(errorOf([&] { utc(wrong); }).text(), "is no time");
        }
    }

    void aPublicKeyIsReadAsPeopleSaveIt()
    {
        const QString file = m_box.newKey("ada@laptop");
        const QString key = readText(file + ".pub").trimmed();
        const QByteArray utf16 =
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom).encode(key + "\r\n");
        for (const QByteArray& saved :
             {"\xef\xbb\xbf" + key.toUtf8() + "\r\n\r\n", "# hers\n  " + key.toUtf8(), utf16}) {
            QCOMPARE(credentials::publicKeyFrom(m_box.write("saved", saved)), key);
        }
        QCOMPARE(credentials::publicKeyFrom(key + " ${x}\"'"), key + " x");
        QCOMPARE(credentials::publicKeyIn(must(Command{"ssh-keygen", {"-e", "-f", file + ".pub"}})),
                 key.section(' ', 0, 1));
        VERIFY_HAS(errorOf([&] { credentials::publicKeyFrom(file); }).text(), "private key");
        VERIFY_HAS(errorOf([&] { credentials::publicKeyIn(key + '\n' + key); }).text(), "several lines");
        for (const QString& wrong : {key.left(50), "command=\"id\" " + key, QString()}) {
            VERIFY_HAS(errorOf([&] { credentials::publicKeyIn(wrong); }).text(), "no SSH public key");
        }
    }
};

SUITE(AlertsTest, "alerts")

} // namespace hpcdeck

#include "alerts_test.moc"
