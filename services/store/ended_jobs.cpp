#include "services/store/ended_jobs.h"

#include "services/core/error.h"
#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/core/text.h"
#include "services/store/packed_runs.h"

#include <QFile>
#include <QSet>

#include <fcntl.h>
#include <map>
#include <sys/file.h>

namespace hpcdeck::store {
namespace {

QList<slurm::Run> runsInRow(const QVariant& packed, const QString& cluster)
{
    const std::optional<QList<slurm::Run>> runs =
        packed.isNull() ? QList<slurm::Run>() : unpackRuns(packed.toByteArray());
    if (!runs) {
        throw Error("The store's record of the ended jobs of " + cluster + " is damaged.", {},
                    "Restore the store from a backup, or empty its table ended_jobs with sqlite3.");
    }
    return *runs;
}

// A run that we saw go may since have been told of by Slurm, with an end in an earlier hour.
void dropSuperseded(QList<slurm::Run>& runs)
{
    if (std::none_of(runs.cbegin(), runs.cend(), std::mem_fn(&slurm::Run::wasOnlySeen))) {
        return;
    }
    QSet<QString> told;
    for (const slurm::Run& run : std::as_const(runs)) {
        if (!run.wasOnlySeen) {
            told << run.key();
        }
    }
    runs.removeIf([&](const slurm::Run& run) { return run.wasOnlySeen && told.contains(run.key()); });
}

// An exit code that the controller has told whole outlasts the database's.
void replaceRun(slurm::Run& stored, const slurm::Run& told)
{
    const slurm::Exit before = stored.exit;
    stored = told;
    const bool wasWhole = before.code > 0 && !before.mayBeCut;
    if (told.exit.mayBeCut && wasWhole && before.code % slurm::Exit::cutOff == told.exit.code) {
        stored.exit = before;
    }
}

// Not open where the lock is refused. Unlike a `Lock`, it can have several holders.
Descriptor lockTrimming(int operation)
{
    const QByteArray path = QFile::encodeName(paths::state() + "/ended_jobs.lock");
    Descriptor file(::open(path.constData(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    return file && flock(file.get(), operation) == 0 ? std::move(file) : Descriptor();
}

} // namespace

JobSource EndedJobs::source(const QString& cluster) const
{
    JobSource source;
    for (const Database::Row& row :
         m_database.query("SELECT source FROM job_sources WHERE cluster = ?", {cluster})) {
        fromJson(m_database.json(row[0], "the ended jobs of " + cluster), source);
    }
    return source;
}

void EndedJobs::setSource(const QString& cluster, const JobSource& source) const
{
    const JobSource before = this->source(cluster);
    if (source == before) {
        return;
    }
    m_database.transaction([&] {
        if (source.slurmCluster != before.slurmCluster) {
            m_database.query("DELETE FROM ended_jobs WHERE cluster = ?", {cluster});
        } else if (source.isPartial != before.isPartial) {
            m_database.query("UPDATE ended_jobs SET known_until = 0 WHERE cluster = ?", {cluster});
        }
        m_database.query("REPLACE INTO job_sources SELECT name, ? FROM clusters WHERE name = ?",
                         {compactJson(toJson(source)), cluster});
    });
}

void EndedJobs::addToHour(const QString& cluster, qint64 hour, const QList<slurm::Run>& runs) const
{
    const QList<Database::Row> stored =
        m_database.query("SELECT runs FROM ended_jobs WHERE cluster = ? AND hour = ?", {cluster, hour});
    QList<slurm::Run> all = runsInRow(stored.value(0).value(0), cluster);
    QHash<QString, qsizetype> places;
    for (qsizetype place = 0; place < all.size(); ++place) {
        places[all[place].key()] = place;
    }
    for (const slurm::Run& run : runs) {
        const qsizetype place = places.value(run.key(), -1);
        if (place < 0) {
            all << run;
        } else if (!run.wasOnlySeen && !run.isPlaceholder()) {
            replaceRun(all[place], run);
        }
    }
    std::sort(all.begin(), all.end(), [](const slurm::Run& a, const slurm::Run& b) {
        return std::tie(a.end, a.number) > std::tie(b.end, b.number);
    });

    m_database.query("INSERT INTO ended_jobs VALUES (?, ?, 0, ?, ?)"
                     " ON CONFLICT DO UPDATE SET count = excluded.count, runs = excluded.runs",
                     {cluster, hour, all.size(), packRuns(all)});
}

void EndedJobs::add(const QString& cluster, const QList<slurm::Run>& runs, const Span& known) const
{
    std::map<qint64, QList<slurm::Run>> byHour;
    for (const slurm::Run& run : runs) {
        byHour[startOfHour(run.end)] << run;
    }
    QList<Database::Row> hours;
    for (qint64 hour = startOfHour(known.from); std::max(hour, known.from) < known.until;
         hour += secondsPerHour) {
        hours << Database::Row{cluster, hour, std::min(hour + secondsPerHour, known.until)};
    }
    if (byHour.empty() && hours.isEmpty()) {
        return;
    }

    m_database.transaction([&] {
        // The cluster may have been removed meanwhile.
        if (m_database.query("SELECT 1 FROM clusters WHERE name = ?", {cluster}).isEmpty()) {
            return;
        }
        for (const auto& [hour, ofHour] : byHour) {
            addToHour(cluster, hour, ofHour);
        }
        m_database.repeat("INSERT INTO ended_jobs VALUES (?, ?, ?, 0, NULL)"
                          " ON CONFLICT DO UPDATE SET known_until = max(known_until, excluded.known_until)",
                          hours);
    });
}

QList<Span> EndedJobs::unknown(const QString& cluster, const Span& wanted) const
{
    QHash<qint64, qint64> knownUntil;
    for (const Database::Row& row : m_database.query(
             "SELECT hour, known_until FROM ended_jobs WHERE cluster = ? AND hour BETWEEN ? AND ?",
             {cluster, startOfHour(wanted.from), wanted.until})) {
        knownUntil[row[0].toLongLong()] = row[1].toLongLong();
    }

    QList<Span> spans;
    for (qint64 hour = startOfHour(wanted.until); hour >= startOfHour(wanted.from); hour -= secondsPerHour) {
        const Span open{std::max(hour, knownUntil.value(hour)),
                        std::min(hour + secondsPerHour, wanted.until)};
        if (open.from >= open.until) {
            continue;
        }
        if (!spans.isEmpty() && spans.last().from == open.until) {
            spans.last().from = open.from;
        } else {
            spans << open;
        }
    }
    return spans;
}

qint64 EndedJobs::count(const QString& cluster, const Span& span) const
{
    return m_database
        .query("SELECT total(count) FROM ended_jobs WHERE cluster = ? AND hour BETWEEN ? AND ?",
               {cluster, startOfHour(span.from), span.until})[0][0]
        .toLongLong();
}

QList<slurm::Run> EndedJobs::runs(const QString& cluster, const Span& span, qint64 most) const
{
    QList<slurm::Run> runs;
    runs.reserve(std::min(count(cluster, span), most));
    for (const Database::Row& row : m_database.query("SELECT runs FROM ended_jobs WHERE cluster = ? AND hour "
                                                     "BETWEEN ? AND ? AND count > 0 ORDER BY hour DESC",
                                                     {cluster, startOfHour(span.from), span.until})) {
        if (runs.size() < most) {
            runs << runsInRow(row[0], cluster);
        }
    }
    dropSuperseded(runs);
    runs.removeIf([&](const slurm::Run& run) { return run.end < span.from || run.end > span.until; });
    return runs;
}

void EndedJobs::forEachRun(const QString& cluster, const Span& span,
                           const std::function<void(slurm::Run&)>& visit) const
{
    constexpr qint64 all = std::numeric_limits<qint64>::max();
    for (const Database::Row& row : m_database.query("SELECT hour FROM ended_jobs WHERE cluster = ? AND hour "
                                                     "BETWEEN ? AND ? AND count > 0 ORDER BY hour",
                                                     {cluster, startOfHour(span.from), span.until})) {
        const qint64 hour = row[0].toLongLong();
        const Span part{std::max(hour, span.from), std::min(hour + secondsPerHour - 1, span.until)};
        QList<slurm::Run> ofHour = runs(cluster, part, all);

        // What Slurm has told of a run that we saw go lies somewhere after that run's start.
        qint64 earliest = hour;
        for (const slurm::Run& run : std::as_const(ofHour)) {
            earliest = run.wasOnlySeen ? std::min(earliest, run.start) : earliest;
        }
        if (earliest < hour) {
            ofHour = runs(cluster, {earliest, part.until}, all);
            ofHour.removeIf([&](const slurm::Run& run) { return run.end < part.from; });
        }
        std::for_each(ofHour.rbegin(), ofHour.rend(), visit);
    }
}

Descriptor EndedJobs::postponeTrimming()
{
    Descriptor lock = lockTrimming(LOCK_SH);
    if (!lock) {
        throw Error("Cannot lock the store's ended jobs.", qt_error_string(),
                    "Check the permissions of " + paths::state() + ", and the free space.");
    }
    return lock;
}

void EndedJobs::trim(const QString& cluster, qint64 bytes) const
{
    const Descriptor lock = lockTrimming(LOCK_EX | LOCK_NB);
    if (!lock) {
        return;
    }
    // An hour takes some room even where it has no run.
    const QList<Database::Row> tooOld = m_database.query(
        "SELECT hour FROM (SELECT hour, sum(ifnull(length(runs), 0) + 100) OVER (ORDER BY hour DESC) AS bytes"
        " FROM ended_jobs WHERE cluster = ?) WHERE bytes > ? ORDER BY hour DESC LIMIT 1",
        {cluster, bytes});
    for (const Database::Row& latest : tooOld) {
        m_database.query("DELETE FROM ended_jobs WHERE cluster = ? AND hour <= ?", {cluster, latest[0]});
    }
}

} // namespace hpcdeck::store
