#pragma once

#include <QVariant>

#include <functional>

namespace hpcdeck {

// The SQLite file. It can be used from any thread: each gets its own connection.
class Database {
public:
    using Row = QVariantList;

    explicit Database(QString path) : m_path(std::move(path)) {}

    // The format that this release writes, kept in SQLite's user_version.
    static int formatVersion();

    QList<Row> query(const QString& sql, const QVariantList& values = {}) const;
    // Runs one statement for each row of values.
    void repeat(const QString& sql, const QList<Row>& rows) const;
    // Runs `work` alone among all processes, and keeps all of it or none.
    void transaction(const std::function<void()>& work) const;

private:
    QString connection() const;
    void upgrade() const;

    QString m_path;
};

} // namespace hpcdeck
