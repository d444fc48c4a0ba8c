#include "services/store/journal.h"

#include "services/core/error.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QJsonDocument>
#include <QSysInfo>

#include <unistd.h>

namespace hpcdeck {
namespace {

// What an open entry's result says: whether its owner holds the cluster's lock.
constexpr auto operating = "operating";
constexpr auto acting = "acting";
constexpr int longestActionSeconds = 600;

QString lockFile(const QString& cluster)
{
    return makePrivateFolder(paths::state() + "/locks") + '/' + cluster;
}

QString operatorName()
{
    return paths::user().name + '@' + QSysInfo::machineHostName();
}

QDateTime timeOf(const QVariant& milliseconds)
{
    return milliseconds.isNull() ? QDateTime() : QDateTime::fromMSecsSinceEpoch(milliseconds.toLongLong(), Qt::UTC);
}

} // namespace

QList<JournalEntry> Journal::entries(const QString& cluster, int limit) const
{
    QList<JournalEntry> entries;
    for (const Database::Row& row :
         m_database.query("SELECT id, cluster, operation, detail, inputs, operator, started, finished, result, message FROM journal"
                          " WHERE ? OR cluster = ? ORDER BY id DESC LIMIT ?",
                          {cluster.isEmpty(), cluster, limit})) {
        JournalEntry& entry =
            entries.emplace_back(JournalEntry{row[0].toLongLong(), row[1].toString(), row[2].toString(), row[3].toString(),
                                              QJsonDocument::fromJson(row[4].toByteArray()).object(), row[5].toString(), timeOf(row[6]),
                                              timeOf(row[7]), row[8].toString(), row[9].toString()});
        if (entry.result == operating) {
            entry.result = isBusy(entry.cluster) ? "running" : "interrupted";
        } else if (entry.result == acting) {
            entry.result = entry.started.secsTo(QDateTime::currentDateTimeUtc()) < longestActionSeconds ? "running" : "interrupted";
        }
    }
    return entries;
}

Lock Journal::lock(const QString& cluster) const
{
    if (auto lock = Lock::tryTake(lockFile(cluster))) {
        m_database.query("UPDATE journal SET result = 'interrupted' WHERE cluster = ? AND result = ?", {cluster, operating});
        return std::move(*lock);
    }
    const auto open =
        m_database.query("SELECT operation, operator, started FROM journal WHERE cluster = ? AND result = ?", {cluster, operating});
    throw Error(cluster + " is busy.",
                open.isEmpty() ? QString("Another hpcdeck is planning on it.")
                               : QString("Its %1 by %2 has been running since %3.")
                                     .arg(open.last()[0].toString(), open.last()[1].toString(), localTime(timeOf(open.last()[2]))),
                "Wait for that to end: `hpcdeck log " + cluster + "` shows it.");
}

bool Journal::isBusy(const QString& cluster)
{
    return Lock::isHeld(lockFile(cluster));
}

void Journal::operate(const JournalEntry& entry, const std::function<void(const Lock&)>& work) const
{
    const Lock held = lock(entry.cluster);
    record(entry, operating, [&] { work(held); });
}

void Journal::act(const JournalEntry& entry, const std::function<void()>& work) const
{
    record(entry, acting, work);
}

void Journal::record(const JournalEntry& entry, const QString& openResult, const std::function<void()>& work) const
{
    m_database.query("INSERT INTO journal (cluster, operation, detail, inputs, operator, started, result) VALUES (?, ?, ?, ?, ?, ?, ?)",
                     {entry.cluster, entry.operation, entry.detail, compactJson(entry.inputs), operatorName(),
                      QDateTime::currentMSecsSinceEpoch(), openResult});
    const QVariant id = m_database.query("SELECT last_insert_rowid()").first().first();
    const auto close = [&](const QString& result, const QString& message) {
        m_database.query("UPDATE journal SET finished = ?, result = ?, message = ? WHERE id = ?",
                         {QDateTime::currentMSecsSinceEpoch(), result, message, id});
    };

    try {
        work();
    } catch (const Error& error) {
        const bool cancelled = error.kind() == Error::Kind::Cancelled;
        try {
            close(cancelled ? "cancelled" : "failed", cancelled ? QString() : error.cause());
        } catch (const Error&) {
            // The first error says more, and an entry left open reads as interrupted.
            throw error;
        }
        throw;
    }
    close("done", {});
}

} // namespace hpcdeck
