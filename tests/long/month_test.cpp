#include "made_up_month.h"
#include "services/slurm/values.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// History and Usage against sacct and sreport, on a month of jobs in a real slurmdbd. HPCDECK_SEED chooses
// another month.
class MonthTest : public QObject {
    Q_OBJECT

    static constexpr qint64 hour = 3600;
    static constexpr qint64 day = 24 * hour;

    Sandbox m_box;
    const quint32 m_seed = qEnvironmentVariable("HPCDECK_SEED", "21").toUInt();
    QRandomGenerator m_random{m_seed};
    const qint64 m_end = QDateTime::currentSecsSinceEpoch() / day * day - day;
    const store::Span m_span{m_end - 31 * day, m_end};
    const MadeUpMonth m_month{m_seed, m_span};

    static QString timeText(qint64 time)
    {
        return QDateTime::fromSecsSinceEpoch(time, Qt::UTC).toString(Qt::ISODate);
    }
    static qint64 secondsOf(const QJsonValue& hours) { return qRound64(hours.toDouble() * hour); }
    static QString lineOf(const auto&... values)
    {
        return QStringList{QVariant(values).toString()...}.join(' ');
    }
    static QJsonArray report(const QStringList& words, const store::Span& span)
    {
        const QStringList period{"c", "--since", timeText(span.from), "--until", timeText(span.until)};
        return json(words.first(1) + period + words.sliced(1)).toArray();
    }

    // The lines that only one of the two has.
    static QStringList differences(const QStringList& ours, const QStringList& theirs)
    {
        QMap<QString, int> surplus;
        for (const QString& line : ours) {
            ++surplus[line];
        }
        for (const QString& line : theirs) {
            --surplus[line];
        }
        QStringList lines;
        for (auto it = surplus.cbegin(); it != surplus.cend(); ++it) {
            if (it.value() != 0) {
                lines << it.key() + (it.value() > 0 ? " (ours)" : " (Slurm's)");
            }
        }
        return lines.mid(0, 20);
    }

    // CPU seconds, by "account physics" with all below it, "own physics" without, and "user mail".
    static QMap<QString, qint64> sreport(const store::Span& span)
    {
        const QString command = "TZ=UTC0 sreport -n -P -t seconds cluster AccountUtilizationByUser "
                                "format=account,login,used start=" +
                                timeText(span.from).chopped(1) + " end=" + timeText(span.until).chopped(1);
        QMap<QString, qint64> used;
        for (const QString& line : asRoot("c", command).split('\n', Qt::SkipEmptyParts)) {
            const QStringList fields = line.split('|');
            if (fields[1].isEmpty()) {
                used["account " + fields[0]] = fields[2].toLongLong();
            } else {
                used["own " + fields[0]] += fields[2].toLongLong();
                used["user " + fields[1]] += fields[2].toLongLong();
            }
        }
        return used;
    }

    void compareUsage(const store::Span& span)
    {
        QStringList ours;
        qint64 jobs = 0;
        for (const QJsonValue use : report({"usage"}, span)) {
            ours << lineOf("user", use["name"].toString(), secondsOf(use["cpu_hours"]));
            jobs += use["jobs"].toInteger();
        }
        for (const QJsonValue use : report({"usage", "--by", "account"}, span)) {
            ours << lineOf("own", use["name"].toString(), secondsOf(use["cpu_hours"]))
                 << lineOf("account", use["name"].toString(), secondsOf(use["total_cpu_hours"]));
        }
        QStringList theirs;
        const QMap<QString, qint64> used = sreport(span);
        for (auto it = used.begin(); it != used.end(); ++it) {
            theirs << lineOf(it.key(), it.value());
        }
        for (QStringList* lines : {&ours, &theirs}) {
            lines->removeIf(
                [](const QString& line) { return line.endsWith(" 0") || line.startsWith("account root"); });
        }
        QVERIFY(!theirs.isEmpty());
        QCOMPARE(differences(ours, theirs), QStringList());

        QSet<QString> ids;
        for (const MadeUpMonth::Record& run : m_month.records()) {
            if (run.start < span.until && run.end > span.from) {
                ids << run.id;
            }
        }
        QCOMPARE(jobs, ids.size());
    }

private Q_SLOTS:
    void initTestCase()
    {
        qInfo("HPCDECK_SEED=%u", m_seed);
        qputenv("TZ", "UTC0");
        must({"create", "c", "--provider", "local", "--var", "compute_node_count=1", "--var",
              "accounting=true", "--yes"});
        asRoot("c", m_month.script());
    }

    // A console asks for what has ended since it last looked, a minute ago or some days.
    void eachSliceHasTheRunsThatEndedInIt()
    {
        const QList<qint64> longest{600, 6 * hour, day, 3 * day};
        for (qint64 from = m_span.from; from < m_span.until;) {
            const qint64 length = 60 + m_random.bounded(longest[m_random.bounded(4)]);
            const store::Span slice{from, std::min(from + length, m_span.until)};
            QStringList expected;
            for (const MadeUpMonth::Record& run : m_month.records()) {
                if (run.end >= slice.from && run.end <= slice.until) {
                    expected << run.id + '@' + QString::number(run.submitted);
                }
            }
            QCOMPARE(differences(each(report({"history", "--arrays", "tasks"}, slice), "run"), expected),
                     QStringList());
            from = slice.until;
        }
    }

    void historyEqualsSacctByJobId()
    {
        QHash<QString, MadeUpMonth::Record> records;
        QSet<QString> numbers;
        for (const MadeUpMonth::Record& run : m_month.records()) {
            records[run.id + '@' + QString::number(run.submitted)] = run;
            numbers << run.id.section('_', 0, 0);
        }
        const QString sacct =
            "SLURM_TIME_FORMAT=%s sacct -a -D -n -P -o JobID,Submit,User,Account,State,ExitCode,NCPUS,"
            "Start,End,ElapsedRaw,TotalCPU -j " +
            numbers.values().join(',') + " | grep -v '^[0-9_]*[.]'";
        QStringList theirs;
        for (const QString& line : asRoot("c", sacct).split('\n')) {
            const QStringList fields = line.split('|');
            const QString key = fields[0] + '@' + fields[1];
            // After a resize, sacct counts from the start of the whole job.
            const qint64 beforeResize = records[key].start - fields[7].toLongLong();
            const qint64 cpuSeconds = slurm::secondsIn(fields[10].section('.', 0, 0)).value_or(-1);
            theirs << lineOf(key, fields[2], fields[3], fields[4].section(' ', 0, 0),
                             fields[5].section(':', 0, 0), fields[6], timeText(fields[8].toLongLong()),
                             fields[9].toLongLong() - beforeResize, cpuSeconds, records[key].peakMegabytes);
        }
        QStringList ours;
        for (const QJsonValue run : report({"history", "--arrays", "tasks"}, m_span)) {
            ours << lineOf(run["run"].toString(), run["user"].toString(), run["account"].toString(),
                           run["state"].toString(), run["exit_code"].toInt(), run["cpus"].toInt(),
                           run["end"].toString(), run["elapsed_seconds"].toInt(),
                           run["cpu_seconds_used"].toInt(), run["memory_mb_used"].toInt());
        }
        QCOMPARE(theirs.size(), records.size());
        QCOMPARE(differences(ours, theirs), QStringList());
    }

    void anArrayIsOneRowWithEachTaskOnce()
    {
        QMap<QString, QSet<QString>> tasks;
        for (const MadeUpMonth::Record& run : m_month.records()) {
            if (run.id.contains('_')) {
                tasks[run.id.section('_', 0, 0)] << run.id;
            }
        }
        QStringList expected;
        for (auto it = tasks.cbegin(); it != tasks.cend(); ++it) {
            expected << lineOf(it.key(), it->size());
        }
        QStringList rows;
        for (const QJsonValue row : report({"history", "job:" + tasks.keys().join(',')}, m_span)) {
            rows << lineOf(row["id"].toString(), row["tasks"].toInt());
        }
        QCOMPARE(differences(rows, expected), QStringList());
    }

    // sreport has only whole hours.
    void usageEqualsSreportInAnyPeriod()
    {
        compareUsage(m_span);
        for (int round = 0; round < 12 && !QTest::currentTestFailed(); ++round) {
            const qint64 from = m_span.from + day + hour * m_random.bounded(24 * 24);
            compareUsage({from, from + hour * m_random.bounded(1, 5 * 24)});
        }
    }

    void theReportsTotalsEqualSreports()
    {
        const QStringList words{
            "report", "c", "--since", timeText(m_span.from), "--until", timeText(m_span.until)};
        const QJsonValue figures = json(words);
        QMap<QString, qint64> ours{{"account root", secondsOf(figures["cpu_hours"])}};
        for (const QJsonValue account : figures["accounts"].toArray()) {
            ours["account " + account["name"].toString()] = secondsOf(account["total_cpu_hours"]);
            ours["own " + account["name"].toString()] = secondsOf(account["cpu_hours"]);
        }
        for (const QJsonValue user : figures["users"].toArray()) {
            ours["user " + user["name"].toString()] = secondsOf(user["cpu_hours"]);
        }
        QMap<QString, qint64> theirs = sreport(m_span);
        for (QMap<QString, qint64>* sums : {&ours, &theirs}) {
            sums->removeIf([](QMap<QString, qint64>::iterator one) { return one.value() == 0; });
        }
        QCOMPARE(ours, theirs);

        const QString capacity =
            "TZ=UTC0 sreport -n -P -t seconds cluster utilization format=reported start=" +
            timeText(m_span.from).chopped(1) + " end=" + timeText(m_span.until).chopped(1);
        QCOMPARE(secondsOf(figures["capacity_cpu_hours"]), asRoot("c", capacity).toLongLong());
    }

    void usageEqualsSreportOnEachDay()
    {
        const QJsonArray days = report({"usage", "--by", "day"}, m_span);
        QCOMPARE(days.size(), 31);
        for (qsizetype index = 0; index < days.size(); ++index) {
            const qint64 from = m_span.from + index * day;
            QCOMPARE(lineOf(days[index]["since"].toString(), secondsOf(days[index]["cpu_hours"])),
                     lineOf(timeText(from), sreport({from, from + day}).value("account root")));
        }
    }
};

SUITE(MonthTest, "month")

} // namespace hpcdeck

#include "month_test.moc"
