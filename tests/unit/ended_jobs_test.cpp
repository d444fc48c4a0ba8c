#include "services/jobs/history.h"
#include "services/jobs/period.h"
#include "services/jobs/seen_jobs.h"
#include "services/jobs/usage.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class EndedJobsTest : public QObject {
    Q_OBJECT

    static constexpr qint64 hour = 3600;
    static constexpr qint64 now = 500'000 * hour + 1800;

    // Answers as sacct does, from a list of ends: a job that ended from -S to -E, both included.
    struct Database : slurm::Asker {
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
                            part("access", {}) + part("runs", {}),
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
            asked << span;
            QString lines;
            for (const qint64 end : std::as_const(ends)) {
                if (end >= span.from && end <= span.until) {
                    lines +=
                        QString("%1|%1|ada|a|%2|q|COMPLETED|0:0|%1|%1|%1|%1|0|5|1|1|cpu=1|00:00:00||n1|%3|\n")
                            .arg(QString::number(end), partition, name);
                }
            }
            return {part("runs", lines.replace('|', match.captured(3)).toUtf8()), "~m~"};
        }

        QList<qint64> ends;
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
            {.user = "ada", .state = "RUNNING", .cpus = 2, .submitted = 17 * hour, .start = 19 * hour},
            {.user = "bob",
             .state = "COMPLETED",
             .cpus = 1,
             .submitted = 11 * hour,
             .start = 11 * hour,
             .end = 15 * hour,
             .elapsed = 3 * hour},
            {.user = "cy", .state = "CANCELLED", .cpus = 9, .submitted = 11 * hour, .end = 15 * hour}};
        const QList<jobs::Use> use = jobs::useBy(&slurm::Run::user, runs, period);
        QCOMPARE(use.size(), 2);
        QCOMPARE(use[0].cpuSeconds, 10.0 * hour);
        QCOMPARE(use[0].gpuSeconds, 2.0 * hour);
        QCOMPARE(use[0].idleCpuSeconds, 6.0 * hour);
        QCOMPARE(use[0].failedCpuSeconds, 8.0 * hour);
        QCOMPARE(use[0].waits, QList{2 * hour});
        QCOMPARE(use[1].cpuSeconds, 3.0 * hour);

        double overTime = 0;
        for (const jobs::Use& stretch : jobs::useOverTime(jobs::Stretch::Hour, runs, period)) {
            overTime += stretch.cpuSeconds;
        }
        QCOMPARE(overTime, 13.0 * hour);
    }

    void aWrongPeriodIsRefusedBeforeAnyLogin()
    {
        VERIFY_HAS(must({"history", "lab", "--since", "some day"}, 2), "is no time");
        VERIFY_HAS(must({"usage", "lab", "--since", "1d", "--until", "2d"}, 2), "before its end");
        VERIFY_HAS(must({"usage", "lab", "--since", "999999w"}, 2), "400 days");
        VERIFY_HAS(must({"usage", "lab", "--by", "usr"}, 2), "Did you mean user?");
        VERIFY_HAS(must({"job", "show", "lab", "1;id"}, 2), "is not a job id");
        QCOMPARE(jobs::periodOf(" 2026-03-01 ", "2026-03-02 00:00").until,
                 QDate(2026, 3, 2).startOfDay().toSecsSinceEpoch());
    }
};

SUITE(EndedJobsTest, "ended_jobs")

} // namespace hpcdeck

#include "ended_jobs_test.moc"
