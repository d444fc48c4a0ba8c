#pragma once

#include <QJsonObject>
#include <QMap>
#include <QStringList>

#include <functional>
#include <memory>

namespace hpcdeck::tables {

// What a piece of text means for the operator. Each front end has its own way to show it.
enum class Tone { Plain, Muted, Good, Busy, Warning, Bad };

struct Cell {
    QString text; // As the cluster gave it: make it printable before showing it.
    std::optional<double> order;
    Tone tone = Tone::Plain;
    std::optional<double> fraction; // Shown as a bar.

    // Empty, and ordered before every amount.
    static Cell none() { return {{}, -1}; }
    static Cell number(std::optional<qint64> value);
    // "3 / 8", with its bar.
    static Cell share(std::optional<qint64> used, std::optional<qint64> total);
    static Cell time(const QDateTime& when);
    static Cell state(const QString& text, Tone tone) { return {text, {}, tone}; }
};

// Rows that never change, for the window, the terminal and the commands alike. Any thread may read it.
class Table {
public:
    virtual ~Table() = default;

    virtual QStringList titles() const = 0;
    virtual int rowCount() const = 0;
    virtual Cell cell(int row, int column) const = 0;
    // What makes a row the same row after a refresh.
    virtual QString key(int row) const = 0;
    virtual QJsonObject json(int row) const = 0;
    // What a filter's NAME:VALUE can ask about.
    virtual QStringList facetNames() const = 0;
    virtual QStringList facet(int row, const QString& name) const = 0;
};

using SharedTable = std::shared_ptr<const Table>;

// A table of structs: it only has to say what each cell holds.
template <typename Row>
class RowTable : public Table {
public:
    struct Column {
        QString title;
        std::function<Cell(const Row&)> cell;
    };
    struct Shape {
        std::function<QString(const Row&)> key;
        QList<Column> columns;
        std::function<QJsonObject(const Row&)> json;
        QMap<QString, std::function<QStringList(const Row&)>> facets;
    };

    RowTable(QList<Row> rows, Shape shape) : m_rows(std::move(rows)), m_shape(std::move(shape)) {}

    QStringList titles() const override
    {
        QStringList titles;
        for (const Column& column : m_shape.columns) {
            titles << column.title;
        }
        return titles;
    }
    int rowCount() const override { return static_cast<int>(m_rows.size()); }
    Cell cell(int row, int column) const override { return m_shape.columns[column].cell(m_rows[row]); }
    QString key(int row) const override { return m_shape.key(m_rows[row]); }
    QJsonObject json(int row) const override { return m_shape.json(m_rows[row]); }
    QStringList facetNames() const override { return m_shape.facets.keys(); }
    QStringList facet(int row, const QString& name) const override
    {
        return (*m_shape.facets.find(name))(m_rows[row]);
    }

private:
    QList<Row> m_rows;
    Shape m_shape;
};

template <typename Row>
SharedTable makeTable(QList<Row> rows, typename RowTable<Row>::Shape shape)
{
    return std::make_shared<RowTable<Row>>(std::move(rows), std::move(shape));
}

} // namespace hpcdeck::tables
