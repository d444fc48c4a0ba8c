#pragma once

#include "models/tables/comparison.h"

#include <QSet>

namespace hpcdeck::tables {

// The one filter syntax. A row, or one of its parts, must match every term:
//     word         in any cell, whatever its case; "two words" in quotes
//     name:a,b     that facet is a or b; a state may be cut short, as in state:drain
//     gpus>0       a comparison; also time>2h and mem>=100G
//     n[01-04]     a host list
//     !term        anything but
class Filter {
public:
    // Throws where a host list is malformed.
    explicit Filter(const QString& text);

    // The rows that match, in the table's order. Throws where the table has no such facet, amount or state.
    QList<int> rowsOf(const Table& table) const;
    // Names a partition or a cluster that the table does not know; empty where there is none. That is no
    // error, as it may be there tomorrow.
    QString doubtAbout(const Table& table) const;
    bool asksAbout(const QString& facet) const;

private:
    struct Term {
        QString facet;
        QString word;
        QSet<QString> values;
        bool negated = false;
        bool quoted = false;
        std::optional<Comparison> comparison; // Only once a table has said what it can compare.
    };
    static Term fittedTo(const Table& table, Term term);
    static bool matches(const Term& term, const Table& table, int row, const QList<int>& searched);
    static bool matchesAll(const QList<Term>& terms, const Table& table, int row, const QList<int>& searched);

    QList<Term> m_terms;
};

// Orders rows by a column: by number where it has them, else as people count.
void sortRows(QList<int>& rows, const Table& table, int column, Qt::SortOrder order);

} // namespace hpcdeck::tables
