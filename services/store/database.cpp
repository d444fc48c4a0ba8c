#include "services/store/database.h"

#include "services/core/error.h"
#include "services/core/log.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QScopedValueRollback>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>
#include <QThreadStorage>
#include <QUuid>

namespace hpcdeck::store {
namespace {

// Step N turns format N-1 into format N. A released step never changes.
const QList<QStringList>& formatSteps()
{
    static const QStringList tables{
        "CREATE TABLE clusters (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE journal (id INTEGER PRIMARY KEY AUTOINCREMENT, cluster TEXT NOT NULL,"
        " operation TEXT NOT NULL, detail TEXT, inputs TEXT, operator TEXT, started INTEGER NOT NULL,"
        " finished INTEGER, result TEXT, message TEXT)",
        "CREATE INDEX journal_by_cluster ON journal (cluster, id)",
        "CREATE TABLE usage (cluster TEXT NOT NULL, time INTEGER NOT NULL, cpus INTEGER,"
        " cpus_allocated INTEGER, gpus INTEGER, gpus_allocated INTEGER, running INTEGER, pending INTEGER,"
        " PRIMARY KEY (cluster, time)) WITHOUT ROWID",
        "CREATE TABLE node_states (cluster TEXT NOT NULL, node TEXT NOT NULL, state TEXT NOT NULL,"
        " PRIMARY KEY (cluster, node)) WITHOUT ROWID",
        "CREATE TABLE node_changes (id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, node TEXT NOT NULL,"
        " time INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT)",
        "CREATE INDEX node_changes_by_node ON node_changes (cluster, node, id)",
    };
    // From format 2 on, records may also hold paths relative to the home, which an older release would
    // misread.
    static const QStringList lastSeen{
        "CREATE TABLE last_health (cluster TEXT PRIMARY KEY, time INTEGER NOT NULL, worst INTEGER NOT NULL,"
        " problems INTEGER NOT NULL, message TEXT)",
        "CREATE TABLE last_nodes (cluster TEXT PRIMARY KEY, time INTEGER NOT NULL, layout INTEGER NOT NULL,"
        " nodes BLOB NOT NULL)",
    };
    static const QStringList watching{
        "CREATE TABLE disks (cluster TEXT NOT NULL, disk TEXT NOT NULL, time INTEGER NOT NULL,"
        " free INTEGER NOT NULL, PRIMARY KEY (cluster, disk, time)) WITHOUT ROWID",
        "CREATE TABLE alerted (cluster TEXT PRIMARY KEY, state TEXT NOT NULL)",
        "CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, alert TEXT NOT "
        "NULL)",
        "CREATE TABLE overwritten (entry INTEGER PRIMARY KEY, cluster TEXT NOT NULL, record BLOB NOT NULL)",
    };
    static const QStringList endedJobs{
        "CREATE TABLE ended_jobs (cluster TEXT NOT NULL, hour INTEGER NOT NULL, known_until INTEGER NOT NULL,"
        " count INTEGER NOT NULL, runs BLOB, PRIMARY KEY (cluster, hour))",
        "CREATE TABLE job_sources (cluster TEXT PRIMARY KEY, source TEXT NOT NULL)",
        "CREATE TABLE last_counts (cluster TEXT PRIMARY KEY, counts TEXT NOT NULL)",
    };
    // Format 4 may lack a run's early steps, so every hour is asked for again. Its runs stay until then, as
    // Slurm may no longer have them.
    static const QStringList wholeRuns{"UPDATE ended_jobs SET known_until = 0"};
    static const QList<QStringList> steps{tables, lastSeen, watching, endedJobs, wholeRuns};
    return steps;
}

// One thread's connections, by file.
struct SqlConnections : QHash<QString, QString> {
    // Once the application has ended, Qt closes them itself.
    ~SqlConnections()
    {
        if (QCoreApplication::instance() != nullptr) {
            std::for_each(cbegin(), cend(), QSqlDatabase::removeDatabase);
        }
    }
};

Error damagedStore(const QString& path, const QString& why)
{
    return {"The store " + path + " is damaged.", why,
            "It has not been replaced. Restore it from a backup, or keep a copy and fix it with sqlite3, "
            "whose .recover saves what can be read."};
}

Error storeError(const QString& path, const QSqlError& error)
{
    constexpr int sqliteCorrupt = 11;
    constexpr int sqliteNotADatabase = 26;
    const int code = error.nativeErrorCode().toInt() & 0xff;
    const QString why = error.databaseText().isEmpty() ? error.text() : error.databaseText() + '.';
    if (code == sqliteCorrupt || code == sqliteNotADatabase) {
        return damagedStore(path, why);
    }
    return {"Cannot use the store " + path + '.', why,
            "Check the free space and the file's permissions. It has not been replaced."};
}

} // namespace

int Database::formatVersion()
{
    return static_cast<int>(formatSteps().size());
}

QString Database::connection() const
{
    static QThreadStorage<SqlConnections*> threads;
    if (!threads.hasLocalData()) {
        threads.setLocalData(new SqlConnections);
    }
    SqlConnections& own = *threads.localData();
    if (own.contains(m_path)) {
        return own[m_path];
    }

    QString name = QUuid::createUuid().toString();
    try {
        QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", name);
        database.setDatabaseName(m_path);
        database.setConnectOptions("QSQLITE_BUSY_TIMEOUT=20000");
        if (!database.open()) {
            throw storeError(m_path, database.lastError());
        }
        own[m_path] = name;
        // Has SQLite check each page as it reads it.
        query("PRAGMA cell_size_check = ON");
        upgrade();
    } catch (const Error&) {
        own.remove(m_path);
        QSqlDatabase::removeDatabase(name);
        throw;
    }
    return name;
}

void Database::upgrade() const
{
    const auto version = [this] { return query("PRAGMA user_version").first().first().toInt(); };
    if (version() > formatVersion()) {
        throw Error(
            "The store " + m_path + " is from a newer hpcdeck.",
            QString("It has format %1, and this release reads up to %2.").arg(version()).arg(formatVersion()),
            "Upgrade hpcdeck. The store has not been changed.");
    }
    if (version() == formatVersion()) {
        return;
    }
    transaction([&] {
        for (int step = version(); step < formatVersion(); ++step) {
            for (const QString& statement : formatSteps()[step]) {
                query(statement);
            }
        }
        query(QString("PRAGMA user_version = %1").arg(formatVersion()));
    });
}

QList<Database::Row> Database::query(const QString& sql, const QVariantList& values) const
{
    qCDebug(logs::store) << sql;
    QSqlQuery statement(QSqlDatabase::database(connection()));
    statement.setForwardOnly(true);
    const bool prepared = statement.prepare(sql);
    for (const QVariant& value : values) {
        statement.addBindValue(value);
    }
    if (!prepared || !statement.exec()) {
        throw storeError(m_path, statement.lastError());
    }
    QList<Row> rows;
    const int columns = statement.record().count();
    while (statement.next()) {
        Row& row = rows.emplace_back();
        for (int column = 0; column < columns; ++column) {
            row << statement.value(column);
        }
    }
    // A damaged page ends the rows just as the last one does.
    if (statement.lastError().isValid()) {
        throw storeError(m_path, statement.lastError());
    }
    return rows;
}

void Database::repeat(const QString& sql, const QList<Row>& rows) const
{
    qCDebug(logs::store) << sql << "for" << rows.size() << "rows";
    QSqlQuery statement(QSqlDatabase::database(connection()));
    statement.prepare(sql);
    for (const Row& row : rows) {
        for (const QVariant& value : row) {
            statement.addBindValue(value);
        }
        if (!statement.exec()) {
            throw storeError(m_path, statement.lastError());
        }
    }
}

void Database::transaction(const std::function<void()>& work) const
{
    thread_local const Database* inTransaction = nullptr;
    if (inTransaction != nullptr && inTransaction->m_path == m_path) {
        work();
        return;
    }
    query("BEGIN IMMEDIATE");
    const QScopedValueRollback<const Database*> mark(inTransaction, this);
    try {
        work();
        query("COMMIT");
    } catch (...) {
        // SQLite may have rolled back by itself, so this one's failure means nothing.
        QSqlQuery(QSqlDatabase::database(connection())).exec("ROLLBACK");
        throw;
    }
}

QJsonValue Database::json(const QVariant& text, const QString& what) const
{
    // QJsonDocument reads only arrays and objects.
    const QJsonArray wrapped = QJsonDocument::fromJson('[' + text.toByteArray() + ']').array();
    if (wrapped.size() != 1) {
        throw damagedStore(m_path, "The record of " + what + " is not valid JSON.");
    }
    return wrapped.first();
}

void Database::requireIntact() const
{
    const QString verdict = query("PRAGMA integrity_check(1)").value(0).value(0).toString();
    if (verdict != "ok") {
        throw damagedStore(m_path, "SQLite says: " + verdict.simplified() + '.');
    }
    for (const Row& row : query("SELECT record, 'the cluster ' || name FROM clusters"
                                " UNION ALL SELECT value, 'the setting ' || name FROM settings"
                                " UNION ALL SELECT inputs, 'journal entry ' || id FROM journal")) {
        json(row[0], row[1].toString());
    }
}

} // namespace hpcdeck::store
