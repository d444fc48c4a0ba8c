#pragma once

#include "services/core/lock.h"
#include "services/store/database.h"

#include <QDateTime>
#include <QJsonObject>

namespace hpcdeck::store {

struct JournalEntry {
    qint64 id = 0;
    QString cluster;
    QString operation;
    QString detail;
    QJsonObject inputs;
    QString user;
    QDateTime started;
    QDateTime finished;
    QString result; // running, done, failed, cancelled or interrupted
    QString message;
};

// The record of all that was done to clusters, written before it is done. It outlives the clusters.
class Journal {
public:
    explicit Journal(Database database) : m_database(std::move(database)) {}

    // Newest first; of all clusters where `cluster` is empty.
    QList<JournalEntry> entries(const QString& cluster = {}, int limit = 1000) const;

    // Journals `work` and its outcome, holding the cluster's lock. Refused while another operation holds it.
    void operate(const JournalEntry& entry, const std::function<void(const Lock&)>& work) const;
    // Journals `work` that can run beside an operation, such as draining a node. It reads as running for
    // as long as it does.
    void act(const JournalEntry& entry, const std::function<void()>& work) const;
    // Stores what the work does and what that overwrites, in place of what it stored before.
    using WriteDown = std::function<void(const QString& detail, const QJsonObject& overwritten)>;
    // The same as `act`, for work that can be undone. That is kept for the cluster's last 100 such entries.
    void actUndoably(const JournalEntry& entry, const std::function<void(const WriteDown&)>& work) const;
    // That entry, or with 0 the cluster's newest that has not been undone, with what it overwrote as its
    // inputs.
    std::optional<JournalEntry> toUndo(const QString& cluster, qint64 id) const;
    void noteUndone(qint64 id) const;

    Lock lock(const QString& cluster) const;
    static bool isBusy(const QString& cluster);

private:
    QList<JournalEntry> select(const QString& condition, const QVariantList& values) const;
    void record(const JournalEntry& entry, const QString& openResult,
                const std::function<void(qint64 id)>& work) const;

    Database m_database;
};

} // namespace hpcdeck::store
