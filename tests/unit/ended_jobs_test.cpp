#include "models/tables/filter.h"
#include "models/tables/registry.h"
#include "services/jobs/history.h"
#include "services/jobs/period.h"
#include "services/jobs/seen_jobs.h"
#include "services/jobs/usage_report.h"
#include "services/slurm/runs/sacct.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>
#include <QScopeGuard>

namespace hpcdeck {

class EndedJobsTest : public QObject {
    Q_OBJECT

    static constexpr qint64 hour = 3600;
    static constexpr qint64 now = 500'000 * hour + 1800;

    // Answers as sacct does, from a list of ends: a job that ended from -S to -E, both included. Each ran for
    // `length`, and has one busy step in its first minute, which only a time that reaches there shows.
    struct Database : slurm::ScriptRunner {
        slurm::Parts ask(const QByteArray& script, Progress& /*progress*/) override
        {
            const auto part = [](const QByteArray& name, const QByteArray& out,
                                 const QByteArray& errors = {}) {
                return "\n~m~ " + name + '\n' + out + "\n~m~ " + (errors.isEmpty() ? "0\n" : "1\n") + errors +
                       "\n~m~\n";
            };
            const QRegularExpressionMatch match =
                QRegularExpression(R"(-S (\S+) -E (\S+) .*--delimiter=(\|\w+))").match(script);
            if (!match.hasMatch()) {
                return {part("clock", QByteArray::number(time)) + part("queue", QByteArray::number(queue)) +
                            part("access", {}) + part("version", {}) + part("runs", {}),
                        "~m~"};
            }
            const auto timeOf = [&](int index) {
                return QDateTime::fromString(match.captured(index) + 'Z', Qt::ISODate).toSecsSinceEpoch();
            };
            const store::Span span{timeOf(1), timeOf(2)};
            if (span.until - span.from > widest) {
                return {part("runs", {}, "sacct: error: Too wide of a date range in query"), "~m~"};
            }
            if (!hasAccounting) {
                return {part("runs", {}, "Slurm accounting storage is disabled"), "~m~"};
            }
            if (!script.contains(" -j ")) {
                asked << span;
            }
            QString lines;
            for (const qint64 end : std::as_const(ends)) {
                if (end < span.from || end > span.until) {
                    continue;
                }
                const qint64 start = end - length;
                lines +=
                    QString(
                        "%1|%1|ada|a|%2|q|COMPLETED|0:0|%4|%4|%4|%1|%5|5|1|1|cpu=1|00:00:00||n1|%3|1|1G|\n")
                        .arg(QString::number(end), partition, name)
                        .arg(start)
                        .arg(length);
                if (length > 0 && start + 60 >= span.from) {
                    lines +=
                        QString("%1.0|%1.0|||||COMPLETED|0:0|%2|%2|%2|%3|60||1|1|cpu=1|01:00.000||n1|s|1||\n")
                            .arg(end)
                            .arg(start)
                            .arg(start + 60);
                }
            }
            return {part("version", "slurm 22.05.8") +
                        part("runs", lines.replace('|', match.captured(3)).toUtf8()),
                    "~m~"};
        }

        QList<qint64> ends;
        qint64 length = 0;
        QString partition = "p";
        QString name = "x";
        bool hasAccounting = true;
        QList<store::Span> asked;
        qint64 time = now;
        qint64 queue = 0;
        qint64 widest = std::numeric_limits<qint64>::max();
    };

    Sandbox m_box;
    Cluster m_cluster{.name = "lab"};

    QList<qint64> endsIn(const store::Span& period, Database& database)
    {
        Progress unheard;
        const jobs::History history =
            jobs::readHistory(period, {m_cluster, m_box.services(), &database, unheard});
        if (history.failure) {
            history.failure->raise();
        }
        QList<qint64> ends;
        for (const slurm::Run& run : history.runs) {
            ends.prepend(run.end);
        }
        return ends;
    }

    static jobs::UsageSums sumsOf(const QList<slurm::Run>& runs, const jobs::UsageQuestion& question,
                                  const jobs::UsageTally::Suspensions& suspensions = {})
    {
        jobs::UsageTally tally(question, question.period.until);
        for (const slurm::Run& run : runs) {
            tally.add(run);
        }
        return tally.finish(suspensions);
    }

    // From the store alone: the id and the explanation of each row that matches.
    QStringList historyRows(const QString& filter)
    {
        Progress unheard;
        const tables::TableSpec& spec = *tables::viewCalled("history")->table;
        const tables::SharedTable table =
            spec.fetch(spec.completed({}), {m_cluster, m_box.services(), nullptr, unheard}).table;
        QStringList rows;
        for (const int row : tables::Filter(filter).rowsOf(*table)) {
            rows << table->json(row)["id"].toString() + ": " + table->json(row)["explanation"].toString();
        }
        return rows;
    }

    // It began some minutes ago, and ran for one.
    static slurm::Run recentRun(const QString& id, const QString& state, int minutesAgo, int exitCode = 0)
    {
        static const qint64 then = QDateTime::currentSecsSinceEpoch();
        const qint64 start = then - 60 * minutesAgo;
        return {.id = id,
                .name = "sim",
                .user = "ada",
                .account = "optics",
                .state = state,
                .nodeList = "n1",
                .nodes = 1,
                .cpus = 1,
                .submitted = start,
                .start = start,
                .end = start + 60,
                .elapsed = 60,
                .exit = {exitCode}};
    }

private Q_SLOTS:
    void init() { m_box.services().store.add(m_cluster); }
    void cleanup() { m_box.services().store.remove("lab"); }

    void anyPeriodsInAnyOrderGiveEachJobOnceAndAskForNoTimeTwice()
    {
        QRandomGenerator random(17);
        Database database;
        for (qint64 end = now - 400 * hour; end < now - 60;
             end += random.bounded(2) == 0 ? hour - end % hour : random.bounded(1, 9000)) {
            database.ends << end;
        }
        for (int round = 0; round < 25; ++round) {
            const qint64 from = now - random.bounded(100, 400 * int(hour));
            const store::Span period{from, std::min(from + random.bounded(1, 90 * int(hour)), now - 60)};
            QList<qint64> expected = database.ends;
            expected.removeIf([&](qint64 end) { return end < period.from || end > period.until; });
            QCOMPARE(endsIn(period, database), expected);
        }
        std::sort(database.asked.begin(), database.asked.end(),
                  [](const auto& a, const auto& b) { return a.from < b.from; });
        for (qsizetype index = 1; index < database.asked.size(); ++index) {
            QVERIFY(database.asked[index].from >= database.asked[index - 1].until);
        }
    }

    void aRecordThatComesLateIsFoundWhileTheControllerStillHasSome()
    {
        Database database;
        database.queue = 3;
        QCOMPARE(endsIn({now - 5 * hour, now}, database), QList<qint64>());
        database.ends << now - 2 * hour;
        database.queue = 0;
        QCOMPARE(endsIn({now - 5 * hour, now}, database), database.ends);

        database.asked.clear();
        endsIn({now - 5 * hour, now}, database);
        QCOMPARE(database.asked, QList({store::Span{now - 60, now}}));
    }

    void aPlaceholderIsAwaitedForAnHourAndSpoilsNothingKnown()
    {
        const store::EndedJobs& stored = m_box.services().endedJobs;
        const qint64 known = now - 2 * hour;
        stored.add("lab",
                   {{.id = QString::number(known), .name = "known", .submitted = known, .end = known}});

        Database database;
        database.ends = {now - 3 * hour, known, now - 300};
        const auto names = [&] {
            endsIn({now - 4 * hour, now}, database);
            QStringList all;
            for (const slurm::Run& run : stored.runs("lab", {0, now}, 99)) {
                all << run.name;
            }
            return all;
        };
        database.partition = "";
        database.name = "allocation";
        QCOMPARE(names(), QStringList({"known", "allocation"}));

        database.partition = "p";
        database.name = "filled";
        QCOMPARE(names(), QStringList({"filled", "known", "allocation"}));
    }

    void aStoredPeriodTellsNothingOfWhetherAccountingIsOn()
    {
        const store::Span earlier{now - 5 * hour, now - 3 * hour};
        Database database;
        endsIn(earlier, database);
        QVERIFY(m_box.services().endedJobs.source("lab").hasAccounting);

        database.hasAccounting = false;
        endsIn({now - hour, now}, database);
        endsIn(earlier, database);
        QVERIFY(!m_box.services().endedJobs.source("lab").hasAccounting);
    }

    void slicesKeepToWhatTheDatabaseAllows()
    {
        Database database;
        database.ends = {now - 70 * hour, now - hour};
        database.widest = 5 * hour;
        QCOMPARE(endsIn({now - 72 * hour, now}, database), database.ends);
        database.widest = 60;
        VERIFY_HAS(errorOf([&] { endsIn({now - 99 * hour, now}, database); }).why(), "Too wide");
    }

    void theOldestHoursGoFirstAndAreAskedAgain()
    {
        Database database;
        database.ends = {now - 9 * hour, now - hour};
        endsIn({now - 10 * hour, now}, database);
        const store::EndedJobs& stored = m_box.services().endedJobs;
        stored.trim("lab", 700);
        QCOMPARE(stored.count("lab", {0, now}), 1);
        QCOMPARE(endsIn({now - 10 * hour, now}, database), database.ends);
    }

    void whatSlurmTellsTakesThePlaceOfWhatWasSeen()
    {
        const store::EndedJobs& stored = m_box.services().endedJobs;
        const slurm::Run told{.id = "7", .state = "FAILED", .submitted = 5, .end = now};
        for (const qint64 seenAt : {now + 1, now + hour}) {
            stored.add("lab",
                       {{.id = "7", .state = "ENDED", .submitted = 5, .end = seenAt, .wasOnlySeen = true}});
        }
        stored.add("lab", {told, {.id = "7", .state = "COMPLETED", .submitted = 9, .end = now + 5}});
        const QList<slurm::Run> runs = stored.runs("lab", {0, 2 * now}, 99);
        QCOMPARE(runs.size(), 2);
        QCOMPARE(runs[0].state + runs[1].state, "COMPLETEDFAILED");
    }

    void aRunIsSeenToEndOnceItsJobHasLeftOrWaitsAgain()
    {
        jobs::SeenJobs seen;
        const auto endedWith = [&](const QString& first, const QString& second) {
            slurm::Snapshot snapshot{.clusterTime = QDateTime::fromSecsSinceEpoch(now)};
            for (const auto& [id, state] : {std::pair{"1", first}, {"2", second}}) {
                const QDateTime start = snapshot.clusterTime.addSecs(-9);
                snapshot.jobs << slurm::Job{.id = id, .state = state, .submitted = start, .start = start};
            }
            snapshot.jobs.removeIf([](const slurm::Job& job) { return job.state.isEmpty(); });
            QString ended;
            for (const slurm::Run& run : seen.endedIn(snapshot)) {
                ended += run.id + run.state;
            }
            return ended;
        };
        QCOMPARE(endedWith("RUNNING", "RUNNING"), "");
        QCOMPARE(endedWith("COMPLETING", "SUSPENDED"), "");
        QCOMPARE(endedWith("PENDING", {}), "1REQUEUED2ENDED");
        QCOMPARE(endedWith({}, {}), "");
    }

    void aRunHasLostItsNodeThoughThatIsNotYetSeenToBeDown()
    {
        const QDateTime start = QDateTime::fromSecsSinceEpoch(now);
        slurm::Snapshot snapshot{.clusterTime = start.addSecs(9)};
        snapshot.nodes << slurm::Node{.name = "n1", .state = "MIXED", .flags = {"NOT_RESPONDING"}};
        snapshot.jobs << slurm::Job{.id = "1", .state = "RUNNING", .submitted = start, .start = start};
        snapshot.jobs[0].nodeList = "n1";
        jobs::SeenJobs seen;
        QVERIFY(seen.endedIn(snapshot).isEmpty());
        snapshot.jobs[0].state = "PENDING";
        QCOMPARE(seen.endedIn(snapshot).value(0).state, "NODE_FAIL");
    }

    void useCountsThePartOfARunThatLiesInside()
    {
        const store::Span period{10 * hour, 20 * hour};
        const QList<slurm::Run> runs{
            {.user = "ada",
             .state = "TIMEOUT",
             .cpus = 4,
             .gpus = 1,
             .start = 8 * hour,
             .end = 12 * hour,
             .elapsed = 4 * hour,
             .used = {4.0 * hour}},
            {.user = "ada",
             .state = "RUNNING",
             .cpus = 2,
             .submitted = 17 * hour,
             .start = 19 * hour,
             .elapsed = hour},
            {.user = "bob",
             .state = "COMPLETED",
             .cpus = 1,
             .submitted = 11 * hour,
             .start = 11 * hour,
             .end = 15 * hour,
             .elapsed = 3 * hour},
            {.user = "cy", .state = "CANCELLED", .cpus = 9, .submitted = 11 * hour, .end = 15 * hour}};
        const jobs::UsageSums sums = sumsOf(runs, {period, &slurm::Run::user, jobs::Stretch::Hour});
        const QList<jobs::Use>& use = sums.rows;
        QCOMPARE(use.size(), 2);
        QCOMPARE(use[0].cpuSeconds, 10.0 * hour);
        QCOMPARE(use[0].gpuSeconds, 2.0 * hour);
        QCOMPARE(use[0].idleCpuSeconds, 6.0 * hour);
        QCOMPARE(use[0].failedCpuSeconds, 8.0 * hour);
        QCOMPARE(use[0].waits.keys(), QList{2 * hour});
        QCOMPARE(use[1].cpuSeconds, 3.0 * hour);

        double overTime = 0;
        for (const jobs::Use& stretch : sums.overTime) {
            overTime += stretch.cpuSeconds;
        }
        QCOMPARE(overTime, 13.0 * hour);
    }

    void aStepThatEndedBeforeTheSliceCounts()
    {
        Database database;
        database.length = 2 * hour;
        endsIn({now - 3 * hour, now}, database);
        database.time = now + hour;
        database.ends = {now + 600};
        endsIn({now - 3 * hour, now + hour}, database);
        QCOMPARE(m_box.services().endedJobs.runs("lab", {0, 2 * now}, 9).value(0).used.cpuSeconds, 60.0);
    }

    // The bytes are those of format 4, and never change.
    void hoursOfFormatFourOpenAndAreReadAgain()
    {
        const qint64 end = store::startOfHour(now) - 5 * hour + 10;
        QByteArray bytes;
        QDataStream stream(&bytes, QIODevice::WriteOnly);
        stream << QStringList{QString::number(end), "x", "ada", "FAILED", ""};
        for (const qint32 text : {0, 1, 2, 4, 4, 4, 3, 4, 4, 4}) {
            stream << text;
        }
        const qint64 start = end - hour;
        for (const qint64 number : QList<qint64>{end, 100, start, start, start, end, hour, 0, -1, -1}) {
            stream << number;
        }
        stream << 1 << 2 << 0 << 9 << 0 << 0.0 << false;

        const QString file = m_box.path("four.db");
        const store::Database four(file);
        for (const QString& statement :
             QStringList{"PRAGMA user_version = 4", "INSERT INTO clusters VALUES ('lab', '{}')"}) {
            four.query(statement);
        }
        four.query("INSERT INTO ended_jobs VALUES ('lab', ?, ?, 1, ?)",
                   {end - 10, end - 10 + hour, qCompress(bytes)});
        const store::Span itsHour{end - 10, end - 10 + hour};
        QCOMPARE(store::EndedJobs(four).unknown("lab", itsHour), QList<store::Span>());

        QVERIFY(QFile::copy(file, file + '2'));
        const store::EndedJobs upgraded{store::Database(file + '2')};
        QCOMPARE(upgraded.unknown("lab", itsHour), QList{itsHour});
        slurm::Run run = upgraded.runs("lab", itsHour, 9).value(0);
        QCOMPARE(run.user + run.state, "adaFAILED");
        QVERIFY(run.cpus == 2 && run.elapsed == hour && run.exit.code == 9 && run.exit.mayBeCut);

        run.used.cpuSeconds = 60;
        run.cpusAsked = 1;
        upgraded.add("lab", {run}, itsHour);
        const QList<slurm::Run> again = upgraded.runs("lab", itsHour, 9);
        QVERIFY(again.size() == 1 && again[0].used.cpuSeconds == 60 && again[0].cpusAsked == 1);
    }

    void aSuspensionCountsOnTheDayWhenItWas()
    {
        const qint64 midnight = QDate(2026, 3, 3).startOfDay().toSecsSinceEpoch();
        const slurm::Run run{.id = "1",
                             .state = "COMPLETED",
                             .cpus = 8,
                             .start = midnight - 12 * hour,
                             .end = midnight + 12 * hour,
                             .elapsed = 14 * hour};
        // From 14:00 to midnight.
        const auto suspensions = [&](const QList<slurm::Run>& runs, qint64 time) {
            return QHash<QString, qint64>{
                {runs[0].key(), std::clamp<qint64>(time - (midnight - 10 * hour), 0, 10 * hour)}};
        };
        const QList<jobs::Use> days =
            sumsOf({run}, {{midnight - 24 * hour, midnight + 24 * hour}}, suspensions).rows;
        QCOMPARE(days[0].cpuSeconds, 16.0 * hour);
        QCOMPARE(days[1].cpuSeconds, 96.0 * hour);
        const jobs::UsageQuestion evening{{midnight - 11 * hour, midnight - hour}, &slurm::Run::user};
        QCOMPARE(sumsOf({run}, evening, suspensions).all.cpuSeconds, 8.0 * hour);
    }

    void aJobThatIsSuspendedNowCountsOnlyWhileItRan()
    {
        const slurm::Run run{.id = "1", .state = "SUSPENDED", .cpus = 2, .start = now - 61, .elapsed = 11};
        QCOMPARE(sumsOf({run}, {{now - hour, now}, &slurm::Run::user}).all.cpuSeconds, 22.0);
        // The database does not count a suspension that lasts.
        const auto none = [&](const QList<slurm::Run>&, qint64) {
            return QHash<QString, qint64>{{run.key(), 0}};
        };
        QCOMPARE(sumsOf({run}, {{now - 20, now}, &slurm::Run::user}, none).all.cpuSeconds, 0.0);
    }

    void aJobThatWasResizedOrRequeuedCountsOnce()
    {
        const QList<slurm::Run> runs = slurm::parseRuns(
            "1|1|ada|a|p|q|RESIZING|0:0|3000|3000|3600|7200|3600|600|2|2|cpu=2|00:00:00||n[1-2]|x|2|1G|\n"
            "1|1|ada|a|p|q|COMPLETED|0:0|7200|7200|3600|14400|10800|600|1|1|cpu=1|00:00:00||n1|x|2|1G|\n"
            "2|2|bob|a|p|q|REQUEUED|0:0|3600|3600|3600|3660|60|600|1|1|cpu=1|00:00:00||n1|x|1|1G|\n"
            "2|2|bob|a|p|q|COMPLETED|0:0|3661|3700|3700|3760|60|600|1|1|cpu=1|00:00:00||n1|x|1|1G|\n",
            "|");
        const QList<jobs::Use> use = sumsOf(runs, {{1, 5 * hour}, &slurm::Run::user}).rows;
        QCOMPARE(use[0].cpuSeconds, 4.0 * hour);
        QCOMPARE(use[0].waits.keys(), QList<qint64>{600});
        QVERIFY(use[0].jobs == 1 && use[1].jobs == 1);
        QCOMPARE(sumsOf(runs, {{3 * hour, 5 * hour}, &slurm::Run::user}).all.jobs, 1);
    }

    void anAccountHasItsSubAccountsBesideItsOwnPart()
    {
        QList<jobs::Use> accounts{{.name = "lasers", .cpuSeconds = 60},
                                  {.name = "plasma", .cpuSeconds = 40},
                                  {.name = "physics", .cpuSeconds = 1}};
        jobs::addSubAccounts(
            accounts,
            {{"lasers", "optics"}, {"optics", "physics"}, {"plasma", "physics"}, {"physics", "root"}});
        QStringList rows;
        for (const jobs::Use& use : std::as_const(accounts)) {
            rows << QString("%1 %2 %3").arg(use.name).arg(use.cpuSeconds).arg(use.totalCpuSeconds);
        }
        QCOMPARE(rows, QStringList({"lasers 60 60", "plasma 40 40", "physics 1 101", "optics 0 60"}));

        m_box.services().endedJobs.setSource("lab", {.parents = {{"optics", "physics"}}});
        m_box.services().endedJobs.add("lab", {recentRun("1", "COMPLETED", 5)});
        QCOMPARE(historyRows("account:physics").size(), 1);
        QCOMPARE(historyRows("account:plasma").size(), 0);
    }

    void aSumHasEveryRunOfAPeriodTooLargeToList()
    {
        constexpr int hours = 27;
        constexpr int runsInHour = 20'000;
        static_assert((hours - 1) * runsInHour > jobs::mostRuns);
        const store::EndedJobs& stored = m_box.services().endedJobs;
        const qint64 first = store::startOfHour(QDateTime::currentSecsSinceEpoch()) - 30 * hour;
        for (qint64 start = first; start < first + hours * hour; start += hour) {
            const slurm::Run run{
                .id = "1", .state = "COMPLETED", .cpus = 1, .start = start, .end = start + 10, .elapsed = 10};
            stored.add("lab", QList<slurm::Run>(runsInHour, run));
        }
        Progress unheard;
        const jobs::UsageReport report = jobs::readUsage({{first, first + 29 * hour}, &slurm::Run::user},
                                                         {m_cluster, m_box.services(), nullptr, unheard});
        QCOMPARE(report.sums.all.jobs, hours * runsInHour);
        QCOMPARE(report.sums.all.cpuSeconds, 10.0 * hours * runsInHour);
        QCOMPARE(report.caveat(), "");
    }

    void nothingIsTrimmedWhileASumIsRead()
    {
        const store::EndedJobs& stored = m_box.services().endedJobs;
        stored.add("lab", {recentRun("1", "COMPLETED", 5)});
        {
            const Descriptor untrimmed = store::EndedJobs::postponeTrimming();
            stored.trim("lab", 0);
            QCOMPARE(historyRows({}).size(), 1);
        }
        stored.trim("lab", 0);
        QCOMPARE(historyRows({}).size(), 0);
    }

    void anArrayIsOneRowAndAFilterAsksItsTasks()
    {
        QList<slurm::Run> runs{recentRun("7_1", "COMPLETED", 9), recentRun("7_2", "REQUEUED", 9),
                               recentRun("7_3", "FAILED", 9, 7), recentRun("7_2", "COMPLETED", 5)};
        m_box.services().endedJobs.add("lab", runs);
        const QStringList array("7: 2 completed, 1 failed");
        for (const char* filter : {"", "exit=7", "exit=0", "exit>0 state:failed", "job:7_3",
                                   "!state:completed", "7_*", "\"1 failed\""}) {
            QCOMPARE(historyRows(filter), array);
        }
        for (const char* filter : {"exit=8", "exit=7 state:completed", "!user:ada", "!failed"}) {
            QCOMPARE(historyRows(filter), QStringList());
        }
    }

    void anExitCodeThatSacctMayHaveCutHasBothReadings()
    {
        const auto told = [](const QString& id, const char* version, int code = 9) {
            QList<slurm::Run> runs{recentRun(id, "FAILED", 10 - id.toInt(), code)};
            slurm::markCutExitCodes(runs, version);
            return runs;
        };
        const store::EndedJobs& stored = m_box.services().endedJobs;
        stored.add("lab", {recentRun("3", "FAILED", 7, 137)});
        stored.add("lab", told("1", "slurm-wlm 24.11.5\n") + told("2", "slurm 26.05.5\n") +
                              told("3", "slurm 22.05.8\n"));
        QCOMPARE(historyRows("exit=137"), QStringList({"3: exit code 137", "1: exit code 9 or 137"}));
        QCOMPARE(historyRows("exit=9"), QStringList({"2: exit code 9", "1: exit code 9 or 137"}));
        stored.add("lab", told("4", "slurm 22.05.8\n", 0));
        QCOMPARE(historyRows("exit=128"), QStringList("4: exit code 128 or none"));
    }

    void aRunThatAStopEndedIsNoFailureOfANode()
    {
        const slurm::Run across = recentRun("1", "NODE_FAIL", 9);
        slurm::Run requeued = recentRun("2", "REQUEUED", 9);
        requeued.end -= 35;
        m_box.services().endedJobs.add(
            "lab", {across, requeued, recentRun("3", "NODE_FAIL", 5), recentRun("4", "NODE_FAIL", 20)});
        m_box.services().database.query("INSERT INTO journal (cluster, operation, inputs, started, finished, "
                                        "result) VALUES ('lab', 'stop', '{}', ?, ?, 'done')",
                                        {(across.start + 20) * 1000, (across.start + 30) * 1000});
        const auto forget = qScopeGuard([this] { m_box.services().database.query("DELETE FROM journal"); });
        QCOMPARE(historyRows("state:cluster_stopped"),
                 QStringList({"1: the cluster was stopped", "2: the cluster was stopped"}));
        QCOMPARE(historyRows("state:node_fail"), QStringList({"3: lost its node", "4: lost its node"}));
    }

    void theSameDayOrMonthTwiceIsThatDayOrMonth()
    {
        const auto midnight = [](int month, int day) {
            return QDate(2026, month, day).startOfDay().toSecsSinceEpoch();
        };
        QCOMPARE(jobs::periodOf("2026-03-01", "2026-03-01"), store::Span({midnight(3, 1), midnight(3, 2)}));
        QCOMPARE(jobs::periodOf("2026-03", "2026-03"), store::Span({midnight(3, 1), midnight(4, 1)}));
        QCOMPARE(jobs::periodOf("2026-03-01 08:00", "2026-03-01").until, midnight(3, 2));
        QCOMPARE(jobs::periodOf("2026-03-01", "2026-04-01").until, midnight(4, 1));
        VERIFY_HAS(jobs::periodInWords({midnight(3, 1), midnight(3, 2)}),
                   QRegularExpression("From 2026-03-01 00:00 .* to 2026-03-02 00:00"));
    }

    void aWrongPeriodIsRefusedBeforeAnyLogin()
    {
        VERIFY_HAS(must({"history", "lab", "--since", "some day"}, 2), "is not a valid time");
        VERIFY_HAS(must({"usage", "lab", "--since", "1d", "--until", "2d"}, 2), "before its end");
        VERIFY_HAS(must({"usage", "lab", "--since", "99w"}, 2), "400 days");
        VERIFY_HAS(must({"usage", "lab", "--by", "usr"}, 2), "Did you mean user?");
        VERIFY_HAS(must({"job", "show", "lab", "1;id"}, 2), "is not a job id");
        QCOMPARE(jobs::periodOf(" 2026-03-01 ", "2026-03-02 00:00").until,
                 QDate(2026, 3, 2).startOfDay().toSecsSinceEpoch());
    }
};

SUITE(EndedJobsTest, "ended_jobs")

} // namespace hpcdeck

#include "ended_jobs_test.moc"
