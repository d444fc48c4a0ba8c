#pragma once

#include "models/tables/link.h"

#include <QJsonObject>
#include <QMap>
#include <QStringList>

#include <functional>
#include <memory>

namespace hpcdeck::tables {

// What a piece of text means for the operator. Each front end has its own way to show it.
enum class Tone { Plain, Muted, Good, Busy, Warning, Bad };

// Where a column appears. A command's text keeps its columns, as scripts may cut it by position.
enum class Appears { Everywhere, InConsoles, OnRequest };

// Of an amount that a filter can compare.
enum class Unit { Count, Megabytes, Seconds };

struct Cell {
    QString text; // As the cluster gave it: make it printable before showing it.
    std::optional<double> order;
    Tone tone = Tone::Plain;
    std::optional<double> fraction; // Shown as a bar.
    QString forPeople;              // Takes the place of the text on a screen, but not in a pipe.

    const QString& shown() const { return forPeople.isEmpty() ? text : forPeople; }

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
    virtual Appears appears(int column) const = 0;
    virtual int rowCount() const = 0;
    virtual Cell cell(int row, int column) const = 0;
    // What makes a row the same row after a refresh.
    virtual QString key(int row) const = 0;
    virtual QJsonObject json(int row) const = 0;
    // The same on one line, at the end of the text. Any thread may call it.
    virtual void writeJson(int row, QByteArray& text) const;
    virtual QList<Link> links(int row) const = 0;

    // What a filter's NAME:VALUE can ask about.
    virtual QStringList facetNames() const = 0;
    virtual QStringList facet(int row, const QString& name) const = 0;
    // The values that a facet can have, even where no row has them now. Empty where any is possible.
    virtual QStringList knownValues(const QString& facet) const = 0;
    // What a filter's NAME>VALUE can ask about.
    virtual QMap<QString, Unit> amountUnits() const = 0;
    virtual std::optional<double> amount(int row, const QString& name) const = 0;
    // The rows that one stands for, such as an array's tasks, which a filter asks in its place. Null for
    // none.
    virtual std::shared_ptr<const Table> partsOf(int /*row*/) const { return nullptr; }
};

using SharedTable = std::shared_ptr<const Table>;

// Those that appear everywhere.
QList<int> columnsOfCommands(const Table& table);

// A table of structs: it only has to say what each cell holds.
template <typename Row>
class RowTable : public Table {
public:
    struct Column {
        QString title;
        std::function<Cell(const Row&)> cell;
        Appears appears = Appears::Everywhere;
    };
    struct Amount {
        std::function<std::optional<double>(const Row&)> of;
        Unit unit = Unit::Count;
    };
    struct Shape {
        std::function<QString(const Row&)> key;
        QList<Column> columns;
        std::function<QJsonObject(const Row&)> json;
        QMap<QString, std::function<QStringList(const Row&)>> facets;
        QMap<QString, QStringList> knownValues;
        QMap<QString, Amount> amounts;
        std::function<QList<Link>(const Row&)> links;
        std::function<void(const Row&, QByteArray&)> writeJson; // A quicker way to the text of `json`.
        std::function<QList<Row>(const Row&)> parts;
    };

    RowTable(QList<Row> rows, Shape shape) : m_shape(std::move(shape)), m_rows(std::move(rows)) {}

    QStringList titles() const override
    {
        QStringList titles;
        for (const Column& column : m_shape.columns) {
            titles << column.title;
        }
        return titles;
    }
    Appears appears(int column) const override { return m_shape.columns[column].appears; }
    int rowCount() const override { return static_cast<int>(m_rows.size()); }
    Cell cell(int row, int column) const override { return m_shape.columns[column].cell(m_rows[row]); }
    QString key(int row) const override { return m_shape.key(m_rows[row]); }
    QJsonObject json(int row) const override { return m_shape.json(m_rows[row]); }
    void writeJson(int row, QByteArray& text) const override
    {
        if (m_shape.writeJson) {
            m_shape.writeJson(m_rows[row], text);
        } else {
            Table::writeJson(row, text);
        }
    }
    QList<Link> links(int row) const override
    {
        return m_shape.links ? m_shape.links(m_rows[row]) : QList<Link>();
    }

    QStringList facetNames() const override { return m_shape.facets.keys(); }
    QStringList facet(int row, const QString& name) const override
    {
        return (*m_shape.facets.find(name))(m_rows[row]);
    }
    QStringList knownValues(const QString& facet) const override { return m_shape.knownValues.value(facet); }
    QMap<QString, Unit> amountUnits() const override
    {
        QMap<QString, Unit> units;
        for (auto it = m_shape.amounts.begin(); it != m_shape.amounts.end(); ++it) {
            units[it.key()] = it->unit;
        }
        return units;
    }
    std::optional<double> amount(int row, const QString& name) const override
    {
        return m_shape.amounts.find(name)->of(m_rows[row]);
    }
    SharedTable partsOf(int row) const override
    {
        QList<Row> parts = m_shape.parts ? m_shape.parts(m_rows[row]) : QList<Row>();
        return parts.isEmpty() ? nullptr : std::make_shared<RowTable>(std::move(parts), m_shape);
    }

private:
    // The rows go first, while the snapshot that the shape may hold still shares them.
    Shape m_shape;
    QList<Row> m_rows;
};

template <typename Row>
SharedTable makeTable(QList<Row> rows, typename RowTable<Row>::Shape shape)
{
    return std::make_shared<RowTable<Row>>(std::move(rows), std::move(shape));
}

} // namespace hpcdeck::tables
