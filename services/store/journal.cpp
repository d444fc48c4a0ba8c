#include "services/store/journal.h"

#include "services/core/error.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QSysInfo>

namespace hpcdeck::store {
namespace {

// What an open entry's result says: whether its owner holds the cluster's lock.
constexpr auto operating = "operating";
constexpr auto acting = "acting";

QString lockFile(const QString& cluster)
{
    return makePrivateFolder(paths::state() + "/locks") + '/' + cluster;
}

// Whoever works on an entry holds the lock whose slot is its id.
QString entryLocks()
{
    return paths::state() + "/journal.lock";
}

bool isOpen(const JournalEntry& entry)
{
    return entry.result == operating || entry.result == acting;
}

bool isAtWork(const JournalEntry& entry)
{
    // An apply outlives the hpcdeck that started it, and holds the cluster's lock.
    return entry.result == operating ? Journal::isBusy(entry.cluster) : Lock::isHeld(entryLocks(), entry.id);
}

QString operatorName()
{
    return paths::user().name + '@' + QSysInfo::machineHostName();
}

QDateTime timeOf(const QVariant& milliseconds)
{
    return milliseconds.isNull() ? QDateTime()
                                 : QDateTime::fromMSecsSinceEpoch(milliseconds.toLongLong(), Qt::UTC);
}

} // namespace

QList<JournalEntry> Journal::select(const QString& condition, const QVariantList& values) const
{
    const QString columns =
        "id, cluster, operation, detail, inputs, operator, started, finished, result, message";
    QList<JournalEntry> entries;
    for (const Database::Row& row :
         m_database.query("SELECT " + columns + " FROM journal WHERE " + condition, values)) {
        entries << JournalEntry{.id = row[0].toLongLong(),
                                .cluster = row[1].toString(),
                                .operation = row[2].toString(),
                                .detail = row[3].toString(),
                                .inputs =
                                    m_database.json(row[4], "journal entry " + row[0].toString()).toObject(),
                                .user = row[5].toString(),
                                .started = timeOf(row[6]),
                                .finished = timeOf(row[7]),
                                .result = row[8].toString(),
                                .message = row[9].toString()};
    }
    return entries;
}

QList<JournalEntry> Journal::entries(const QString& cluster, int limit) const
{
    QList<JournalEntry> entries =
        select("? OR cluster = ? ORDER BY id DESC LIMIT ?", {cluster.isEmpty(), cluster, limit});
    for (JournalEntry& entry : entries) {
        if (!isOpen(entry)) {
            continue;
        }
        if (isAtWork(entry)) {
            entry.result = "running";
            continue;
        }
        // It may have ended well since it was read.
        entry = select("id = ?", {entry.id}).value(0, entry);
        if (isOpen(entry)) {
            entry.result = "interrupted";
        }
    }
    return entries;
}

Lock Journal::lock(const QString& cluster) const
{
    if (auto lock = Lock::tryTake(lockFile(cluster))) {
        m_database.query("UPDATE journal SET result = 'interrupted' WHERE cluster = ? AND result = ?",
                         {cluster, operating});
        return std::move(*lock);
    }
    const QList<JournalEntry> open = select("cluster = ? AND result = ?", {cluster, operating});
    QString why = "Another hpcdeck is planning on it.";
    if (!open.isEmpty()) {
        const JournalEntry& running = open.last();
        why = QString("Its %1 by %2 has been running since %3.")
                  .arg(running.operation, running.user, localTime(running.started));
    }
    throw Error(cluster + " is busy.", why, "Wait for that to end: `hpcdeck log " + cluster + "` shows it.");
}

bool Journal::isBusy(const QString& cluster)
{
    return Lock::isHeld(lockFile(cluster));
}

void Journal::operate(const JournalEntry& entry, const std::function<void(const Lock&)>& work) const
{
    const Lock held = lock(entry.cluster);
    record(entry, operating, [&](qint64) { work(held); });
}

void Journal::act(const JournalEntry& entry, const std::function<void()>& work) const
{
    record(entry, acting, [&](qint64) { work(); });
}

void Journal::actUndoably(const JournalEntry& entry, const std::function<void(const WriteDown&)>& work) const
{
    const auto keep = [&](qint64 id, const QString& detail, const QJsonObject& overwritten) {
        m_database.query("UPDATE journal SET detail = ? WHERE id = ?", {detail, id});
        m_database.query("DELETE FROM overwritten WHERE entry = ?", {id});
        m_database.query("INSERT INTO overwritten VALUES (?, ?, ?)",
                         {id, entry.cluster, qCompress(compactJson(overwritten).toUtf8())});
        m_database.query(
            "DELETE FROM overwritten WHERE entry IN (SELECT entry FROM overwritten WHERE cluster = ?"
            " ORDER BY entry DESC LIMIT -1 OFFSET 100)",
            {entry.cluster});
    };
    record(entry, acting, [&](qint64 id) {
        work([&](const QString& detail, const QJsonObject& overwritten) {
            m_database.transaction([&] { keep(id, detail, overwritten); });
        });
    });
}

std::optional<JournalEntry> Journal::toUndo(const QString& cluster, qint64 id) const
{
    const QList<Database::Row> rows = m_database.query("SELECT entry, record FROM overwritten WHERE cluster "
                                                       "= ? AND ? IN (0, entry) ORDER BY entry DESC LIMIT 1",
                                                       {cluster, id});
    if (rows.isEmpty()) {
        return std::nullopt;
    }
    JournalEntry entry = select("id = ?", {rows.first()[0]}).value(0);
    entry.inputs =
        m_database.json(qUncompress(rows.first()[1].toByteArray()), "what an action overwrote").toObject();
    return entry;
}

void Journal::noteUndone(qint64 id) const
{
    m_database.query("DELETE FROM overwritten WHERE entry = ?", {id});
}

void Journal::record(const JournalEntry& entry, const QString& openResult,
                     const std::function<void(qint64)>& work) const
{
    qint64 id = 0;
    std::optional<Lock> atWork;
    // Nobody sees the entry before its lock is held.
    m_database.transaction([&] {
        m_database.query("INSERT INTO journal (cluster, operation, detail, inputs, operator, started, result)"
                         " VALUES (?, ?, ?, ?, ?, ?, ?)",
                         {entry.cluster, entry.operation, entry.detail, compactJson(entry.inputs),
                          operatorName(), QDateTime::currentMSecsSinceEpoch(), openResult});
        id = m_database.query("SELECT last_insert_rowid()").first().first().toLongLong();
        atWork = Lock::tryTake(entryLocks(), id);
    });
    const auto close = [&](const QString& result, const QString& message) {
        m_database.query("UPDATE journal SET finished = ?, result = ?, message = ? WHERE id = ?",
                         {QDateTime::currentMSecsSinceEpoch(), result, message, id});
    };

    try {
        work(id);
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

} // namespace hpcdeck::store
