#pragma once

#include <QJsonValue>
#include <QVariant>

#include <functional>

namespace hpcdeck::store {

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
    // Runs `work` alone among all processes, and keeps all of it or none. Inside another, it is part of that.
    void transaction(const std::function<void()>& work) const;

    // The value in a column that holds JSON. Throws where it does not; `what` is such as "the setting theme".
    QJsonValue json(const QVariant& text, const QString& what) const;
    // Reads every page, index and record, and throws where one is damaged.
    void requireIntact() const;

private:
    QString connection() const;
    void upgrade() const;

    QString m_path;
};

} // namespace hpcdeck::store
