#include "services/store/database.h"

#include "services/core/error.h"

#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>
#include <QThreadStorage>
#include <QUuid>

namespace hpcdeck {
namespace {

// Step N turns format N-1 into format N. A released step never changes.
const QList<QStringList>& formatSteps()
{
    static const QList<QStringList> steps = {{
        "CREATE TABLE clusters (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE journal (id INTEGER PRIMARY KEY AUTOINCREMENT, cluster TEXT NOT NULL, operation TEXT NOT NULL, detail TEXT,"
        " inputs TEXT, operator TEXT, started INTEGER NOT NULL, finished INTEGER, result TEXT, message TEXT)",
        "CREATE INDEX journal_by_cluster ON journal (cluster, id)",
        "CREATE TABLE usage (cluster TEXT NOT NULL, time INTEGER NOT NULL, cpus INTEGER, cpus_allocated INTEGER, gpus INTEGER,"
        " gpus_allocated INTEGER, running INTEGER, pending INTEGER, PRIMARY KEY (cluster, time)) WITHOUT ROWID",
        "CREATE TABLE node_states (cluster TEXT NOT NULL, node TEXT NOT NULL, state TEXT NOT NULL, PRIMARY KEY (cluster, node))"
        " WITHOUT ROWID",
        "CREATE TABLE node_changes (id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, node TEXT NOT NULL, time INTEGER NOT NULL,"
        " state TEXT NOT NULL, reason TEXT)",
        "CREATE INDEX node_changes_by_node ON node_changes (cluster, node, id)",
    }};
    return steps;
}

// One thread's connections, by file.
struct SqlConnections : QHash<QString, QString> {
    ~SqlConnections() { std::for_each(cbegin(), cend(), QSqlDatabase::removeDatabase); }
};

Error storeError(const QString& path, const QSqlError& error)
{
    return {"Cannot use the store " + path + '.', error.databaseText().isEmpty() ? error.text() : error.databaseText() + '.',
            "Check the free space and the file's permissions. If it is damaged, restore it from a backup: it has not been replaced."};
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
        throw Error("The store " + m_path + " is from a newer hpcdeck.",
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
    return rows;
}

void Database::repeat(const QString& sql, const QList<Row>& rows) const
{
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
    query("BEGIN IMMEDIATE");
    try {
        work();
        query("COMMIT");
    } catch (...) {
        // SQLite may have rolled back by itself, so this one's failure means nothing.
        QSqlQuery(QSqlDatabase::database(connection())).exec("ROLLBACK");
        throw;
    }
}

} // namespace hpcdeck
