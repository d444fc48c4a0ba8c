#include "services/core/files.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/credentials/people.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/alerts.h"
#include "services/monitor/checkup.h"
#include "services/monitor/outbox.h"
#include "services/monitor/own_effects.h"
#include "services/monitor/webhook.h"
#include "services/slurm/health.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QJsonDocument>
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
    // "down n[1-2]" for each that is a problem.
    static QStringList problemsIn(const QList<Finding>& findings)
    {
        QStringList problems;
        for (const Finding& finding : findings) {
            if (finding.isProblem()) {
                problems << finding.kind + ' ' + finding.subject;
            }
        }
        return problems;
    }
    static QList<Finding> findingsWithDown(const QByteArrayList& nodes)
    {
        QByteArray text;
        for (const QByteArray& node : nodes) {
            text += nodeText(node, {"State=DOWN", "Reason=fan"});
        }
        return slurm::diagnose(*snapshotOf(text));
    }
    // As long as an alert gets, and full of what chat services take for markup.
    static QJsonObject longAlert()
    {
        QList<Finding> findings;
        for (int number = 0; number < 20; ++number) {
            const QString reason =
                QString("@everyone <@1> [a](http://b) **%1** & `x` ").arg(number).repeated(20);
            findings << Finding{.severity = Severity::Critical,
                                .message = reason,
                                .kind = "down",
                                .nodes = {QString("n%1").arg(number)}};
        }
        return monitor::AlertState("lab", {})
            .look(findings, true, QDateTime::currentDateTimeUtc())
            .first()
            .json();
    }
    // Each service refuses what its documentation says it does.
    static QByteArray answerAsChatService(const QByteArray& request)
    {
        const QByteArray body = request.mid(request.indexOf("\r\n\r\n") + 4);
        const QJsonValue json = QJsonDocument::fromJson(body).object();
        if (request.startsWith("POST /api/webhooks/")) {
            const qsizetype length = json["content"].toString().size();
            return length == 0 || length > 2000
                       ? StandIn::json("400 Bad Request", R"({"message":"Invalid Form Body","code":50035})")
                       : StandIn::json("200 OK", body);
        }
        if (request.startsWith("POST /services/")) {
            return json["text"].isString() ? StandIn::json("200 OK", "ok")
                                           : StandIn::json("400 Bad Request", "no_text");
        }
        const QJsonValue attachment = json["attachments"][0];
        const bool isCard = json["type"] == "message" && attachment["content"]["type"] == "AdaptiveCard" &&
                            attachment["contentType"] == "application/vnd.microsoft.card.adaptive";
        if (request.startsWith("POST /webhookb2/full")) {
            return StandIn::json("200 OK",
                                 "Microsoft Teams endpoint returned HTTP error 429 with ContextId 1");
        }
        return StandIn::json(isCard && body.size() < 28'000 ? "202 Accepted" : "400 Bad Request", "");
    }

private Q_SLOTS:
    void anAcknowledgementCoversOnlyItsSubjects()
    {
        m_box.services().store.add({.name = "acked", .provider = "attached"});
        const auto problems = [&](QList<Finding> findings) {
            monitor::applyAcknowledgements(findings, m_box.cluster("acked"));
            monitor::applyAcknowledgements(findings, m_box.cluster("acked"));
            return problemsIn(findings);
        };
        VERIFY_HAS(must({"acknowledge", "acked", "down"}, 2), "no finding of the kind down now");
        must({"acknowledge", "acked", "down", "n[1-2]"});
        QCOMPARE(problems(findingsWithDown({"n1", "n2"})), QStringList());
        QCOMPARE(problems(findingsWithDown({"n1", "n2", "n3", "n4"})), QStringList("down n[3-4]"));
        must({"acknowledge", "acked", "down", "n4", "--until", "1h"});
        QCOMPARE(problems(findingsWithDown({"n1", "n2", "n3", "n4"})), QStringList("down n3"));
        must({"acknowledge", "acked", "down", "n2", "--clear"});
        QCOMPARE(problems(findingsWithDown({"n1", "n2", "n4"})), QStringList("down n2"));
        VERIFY_HAS(must({"acknowledge", "acked", "down", "n2", "--clear"}, 2), "acknowledged for n2");

        Progress unheard;
        monitor::acknowledge(
            {.cluster = "acked", .kind = "full", .subjects = {"/home"}, .severity = Severity::Warning},
            m_box.services(), unheard);
        const auto full = [](Severity severity, const QString& subject) {
            return Finding{.severity = severity, .subject = subject, .kind = "full"};
        };
        QCOMPARE(problems({full(Severity::Warning, "/home"), full(Severity::Warning, "/var")}),
                 QStringList("full /var"));
        QCOMPARE(problems({full(Severity::Critical, "/home")}), QStringList("full /home"));
    }

    void aStoredAcknowledgementOfAWholeKindKeepsTheNodesThatItWasGivenFor()
    {
        Services& services = m_box.services();
        Cluster cluster{.name = "old", .provider = "attached"};
        const QString until = QDateTime::currentDateTimeUtc().addDays(1).toString(Qt::ISODate);
        cluster.preferences.acknowledged["down"] =
            QJsonObject{{"until", until}, {"note", "fans"}, {"by", "ada"}};
        services.store.add(cluster);
        services.journal.act(
            {.cluster = "old", .operation = "acknowledge", .detail = "down until then: fans"}, [] {});
        const auto downSince = [](const QByteArray& node, const QByteArray& year) {
            return nodeText(node, {"State=DOWN", "Reason=fan [root@" + year + "-01-01T00:00:00]"});
        };
        const auto findings = [&](const QByteArray& nodes) {
            return monitor::findingsIn(*snapshotOf(nodes), {}, monitor::JobWatch(), m_box.cluster("old"),
                                       services);
        };
        const QList<Finding> first = findings(downSince("n1", "2020") + downSince("n2", "2099"));
        QCOMPARE(problemsIn(first), QStringList("down n2"));
        VERIFY_HAS(first.last().acknowledged, "by ada");
        QCOMPARE(problemsIn(findings(downSince("n1", "2020") + downSince("n3", "2020"))),
                 QStringList("down n3"));
    }

    void onlyWhatAnOperationCausesIsHeldBack()
    {
        const auto problems = [](const store::PendingOperation& work, bool isBusy = true,
                                 bool isExpired = false) {
            Cluster cluster{.name = "lab", .pending = work};
            cluster.deployment.spec.head.name = "head";
            cluster.preferences.isDrainedForExpiry = isExpired;
            QList<Finding> findings = findingsWithDown({"n1", "n2"});
            findings << slurm::diagnose(*snapshotOf(
                            nodeText("n3", {"State=MIXED+DRAIN", "Reason=being removed by hpcdeck"})))
                     << Finding{.severity = Severity::Critical, .subject = "slurmctld", .kind = "controller"};
            monitor::holdBackOwnEffects(findings, cluster, isBusy);
            return problemsIn(findings).join(", ");
        };
        QCOMPARE(problems({}), "down n[1-2], controller slurmctld");
        QCOMPARE(problems({.work = Work::Change, .nodes = {"n2"}}), "down n1, controller slurmctld");
        QCOMPARE(problems({.work = Work::Change, .nodes = {"head"}}), "");
        QCOMPARE(problems({.work = Work::Rotate, .credentials = {"password"}}), problems({}));
        QCOMPARE(problems({.work = Work::Rotate, .credentials = {"munge"}}), "down n[1-2]");
        QCOMPARE(problems({}, false, true), problems({}));
        QCOMPARE(problems({.work = Work::Create, .failure = "No quota."}), problems({}));
        QCOMPARE(problems({.work = Work::Change, .nodes = {"n2"}}, false),
                 "down n[1-2], drained n3, controller slurmctld");
    }

    void unfinishedWorkIsNeverListedAsHealthy()
    {
        m_box.services().store.add({.name = "halfway", .provider = "attached"});
        m_box.services().lastSeen.setHealth("halfway", store::Health::of({}));
        QCOMPARE(json({"list", "halfway"})[0]["health"], "ok");
        m_box.services().store.update("halfway",
                                      [](Cluster& cluster) { cluster.pending.work = Work::Rotate; });
        must({"acknowledge", "halfway", "interrupted"});
        QCOMPARE(json({"list", "halfway"})[0]["health"], "critical");
        QVERIFY(!must({"list", "halfway"}).contains("healthy"));
    }

    void eachChatServiceGetsAFormThatItTakes()
    {
        const StandIn service(answerAsChatService);
        const auto post = [&](const QString& path, const QString& format = "auto") {
            monitor::postAlert(Secret(QString(service.address() + path)), format, longAlert());
            const QByteArray request = service.requests.last();
            return QJsonValue(QJsonDocument::fromJson(request.mid(request.indexOf("\r\n\r\n"))).object());
        };

        const QJsonValue discord = post("/api/webhooks/123/token?thread_id=7");
        QVERIFY(service.requests.last().startsWith("POST /api/webhooks/123/token?thread_id=7&wait=true "));
        QCOMPARE(discord["allowed_mentions"]["parse"], QJsonArray());
        const QString content = discord["content"].toString();
        VERIFY_HAS(content, "`Nodes: n[0-19]`");
        QVERIFY(content.count('`') % 2 == 0 && !content.contains("@everyone") && !content.contains("&amp;"));

        const QString slack = post("/services/T01/B02/token")["text"].toString();
        QVERIFY(slack.contains("n[0-19]") && !slack.contains('<'));

        for (const char* path :
             {"/webhookb2/a@b/IncomingWebhook/c/d", "/workflows/a1/triggers/manual/paths/invoke?sig=s"}) {
            const QJsonArray blocks = post(path)["attachments"][0]["content"]["body"].toArray();
            QCOMPARE(blocks[1]["inlines"][0]["text"], "Nodes: n[0-19]");
            QCOMPARE(each(blocks, "type").count("RichTextBlock"), blocks.size());
        }

        const Error refused = errorOf([&] { post("/api/webhooks/123/very-secret", "json"); });
        VERIFY_HAS(refused.text(), "alert_format");
        QVERIFY(!refused.text().contains("very-secret"));
        VERIFY_HAS(errorOf([&] { post("/webhookb2/full"); }).text(), "status 429");
    }

    void anAlertThatIsNotTakenIsAFinding()
    {
        m_box.services().store.add({.name = "quiet", .provider = "attached"});
        VERIFY_HAS(must({"alert", "test"}, 1), "No destination is set");
        must({"set", "alert_command", "cat >" + shellQuote(m_box.path("mail/box"))});
        VERIFY_HAS(must({"alert", "test"}, 1), "Alerts do not reach the command");
        QCOMPARE(each(json({"health", "quiet"}, 3), "kind"), QStringList("command-failing"));
        QCOMPARE(json({"list", "quiet"})[0]["health"], "warning");

        const Lock watching = monitor::Outbox::claim();
        QVERIFY(!monitor::Outbox::reachesSomeone(m_box.services().store));

        makePrivateFolder(m_box.path("mail"));
        QCOMPARE(each(json({"alert", "test"}), "kind"), QStringList("delivered"));
        QCOMPARE(readJsonObject(m_box.path("mail/box")).value("kind"), "test");
        QCOMPARE(json({"health", "quiet"}), QJsonArray());
        QVERIFY(monitor::Outbox::reachesSomeone(m_box.services().store));
    }

    void nodesAreGroupedAndASecondOneIsNews()
    {
        monitor::AlertState told("lab", {});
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
                monitor::AlertState told("lab", state);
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
        const QString text = monitor::AlertState("lab", {}).look({hostile}, true, m_start).first().text;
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
            VERIFY_HAS(errorOf([&] { utc(wrong); }).text(), "is not a valid time");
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
            VERIFY_HAS(errorOf([&] { credentials::publicKeyIn(wrong); }).text(), "not an SSH public key");
        }
    }
};

SUITE(AlertsTest, "alerts")

} // namespace hpcdeck

#include "alerts_test.moc"
