#include "models/report/formats.h"
#include "models/tables/export.h"
#include "services/jobs/period.h"
#include "services/report/facts.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class ReportTest : public QObject {
    Q_OBJECT

    static constexpr qint64 hour = 3600;
    static constexpr qint64 march = 1'614'556'800; // Of 2021, in UTC.

    Sandbox m_box;

    // One that was destroyed, with a job of 2 CPUs for each of those hours of March.
    void addFormer(const QString& name, store::ClusterFacts facts, const QString& user,
                   const QList<int>& hours)
    {
        Services& services = m_box.services();
        services.store.add({.name = name, .provider = "attached"});
        facts.name = name;
        store::keepFacts(services.store, facts);
        for (const int start : hours) {
            const qint64 time = march + start * hour;
            services.endedJobs.add(name, {{.id = QString::number(start),
                                           .user = user,
                                           .account = user,
                                           .state = "FAILED",
                                           .nodeList = "n-1",
                                           .cpus = 2,
                                           .submitted = time - 60,
                                           .eligible = time - 60,
                                           .start = time,
                                           .end = time + hour,
                                           .elapsed = hour}});
        }
        services.store.retire(name);
    }
    report::Report reportOfMarch(const QStringList& clusters)
    {
        Progress progress;
        return report::makeReport({clusters, "2021-03"}, m_box.services(), progress);
    }

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("TZ", "UTC0");
        store::ClusterFacts facts{.life = {march - 24 * hour},
                                  .sizes = {{.from = march - 24 * hour, .cpus = 4}},
                                  .currency = "EUR",
                                  .perHour = 1,
                                  .nodes = {{"n", 0.5, 4}}};
        addFormer("paris", facts, "=1+<b>", {-3, 5, 30});
        facts.currency = "USD";
        facts.sizes.first().from -= 1;
        addFormer("ohio", facts, "ada", {7});
    }

    void capacityAndCostFollowTheClustersEvents()
    {
        store::ClusterFacts facts{
            .life = {march},
            .stops = {{march + 8 * hour, march + 9 * hour}},
            .perHour = 5,
            .perHourOfNodes = 4,
            .pricedCpus = 8,
            .perHourStopped = 0.5,
            .spending = {{.from = march + 9 * hour, .until = march + 11 * hour, .amount = 200}}};
        report::addEvents(facts,
                          "2021-03-01T00:00:00|2021-03-01T04:00:00|billing=4,cpu=4,gres/gpu=1,mem=1G|0|\n"
                          "2021-03-01T04:00:00|Unknown|cpu=8|0|\n"
                          "2021-03-01T01:00:00|2021-03-01T02:00:00|cpu=2|1|down\n"
                          "2021-03-01T05:00:00|2021-03-01T06:00:00|cpu=2|4098|asleep\n"
                          "2021-03-01T07:00:00|2021-03-01T09:00:00|cpu=8|1|\n");
        const report::Capacity capacity = report::capacityOf(facts, {march - hour, march + 10 * hour});
        QCOMPARE(capacity.cpuSeconds / hour, 4 * 4 + 5 * 8);
        QCOMPARE(capacity.gpuSeconds / hour, 4);
        QCOMPARE(capacity.downCpuSeconds / hour, 2 + 8);
        QCOMPARE(capacity.cost, 4 * 3 + 4 * 5 + 0.5 + 100);
    }

    void eachFigureStandsBesideThatOfTheMonthBefore()
    {
        const QJsonValue json = report::toJsonObject(reportOfMarch({"paris"}));
        QCOMPARE(json["period"],
                 QJsonObject({{"since", "2021-03-01T00:00:00Z"}, {"until", "2021-04-01T00:00:00Z"}}));
        const auto figures = [](const QJsonValue& of) {
            return QJsonArray{of["cpu_hours"], of["failed_jobs"], of["median_wait_seconds"], of["cost"],
                              of["capacity_cpu_hours"]};
        };
        QCOMPARE(figures(json), QJsonArray({4, 2, 60, 744, 744 * 4}));
        QCOMPARE(figures(json["before"]), QJsonArray({2, 1, 60, 24, 24 * 4}));
        QCOMPARE(json["users"][0]["cost"], 0.5);
    }

    void currenciesAreNotAddedUp()
    {
        const QJsonObject json = report::toJsonObject(reportOfMarch({}));
        QCOMPARE(json["cpu_hours"], 6);
        QVERIFY(json["cost"].isNull());
        QCOMPARE(json["costs"], QJsonObject({{"EUR", 744}, {"USD", 744}}));
    }

    void aHomeThatWasTakenUpCountsOnce()
    {
        const store::ClusterFacts facts{.life = {march}, .sizes = {{.from = march, .cpus = 4}}};
        addFormer("first", facts, "ada", {5});
        addFormer("heir", facts, "ada", {5});
        QCOMPARE(reportOfMarch({"first", "heir"}).total.now.use.jobs, 1);
        QCOMPARE(reportOfMarch({"heir"}).total.now.use.jobs, 1);
    }

    void namesStayText()
    {
        const report::Report made = reportOfMarch({"paris"});
        VERIFY_HAS(report::toHtml(made), "<th>=1+&lt;b&gt;</th>");
        QVERIFY(!report::toHtml(made).contains("1+<b>"));
        VERIFY_HAS(report::toCsv(made), "\r\nMarch 2021,February 2021,User,'=1+<b>,2,1,4,2,");
        VERIFY_HAS(report::toCsv(made),
                   ",Overhead,\"Idle nodes, head, storage and network\",,,,,,,,,743.5,23.75,");
        QCOMPARE(tables::csvField(0.0002), "0.0002");
    }

    void aWrongPeriodOrFileIsNamed()
    {
        VERIFY_HAS(must({"report", "paris", "--month", "13/2021", "--json"}, 2), "is not a month");
        VERIFY_HAS(must({"report", "paris", "--month", "2999-01", "--json"}, 2), "has not begun");
        VERIFY_HAS(must({"report", "paris", "--out", m_box.path("report.pdf")}, 2), "neither .html nor .csv");
        VERIFY_HAS(must({"report", "pairs", "--json"}, 2), "no cluster named");
        VERIFY_HAS(must({"report", "--json"}, 2), "--all");
    }

    void aMonthCanBeNamed()
    {
        const QDate today = QDate::currentDate();
        const QDate first(today.year(), today.month(), 1);
        const auto startOf = [&](int months) {
            return first.addMonths(months).startOfDay().toSecsSinceEpoch();
        };
        QCOMPARE(jobs::periodOf("Last month", "now"), store::Span({startOf(-1), startOf(0)}));
        QCOMPARE(jobs::periodOf("this month", "now").from, startOf(0));
        QVERIFY(jobs::periodOf("this month", "now").until >= QDateTime::currentSecsSinceEpoch());
    }
};

SUITE(ReportTest, "report")

} // namespace hpcdeck

#include "report_test.moc"
