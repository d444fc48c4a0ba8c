#pragma once

#include <QStringList>

#include <any>
#include <chrono>
#include <functional>

namespace hpcdeck::slurm {

// What a query's command printed.
struct Reply {
    QByteArrayView text;  // Rows may point into it.
    QByteArray separator; // What stood for Query::separator in the request.
};

// One thing to ask Slurm: a command, its parser, and how often it is worth asking. It does not say how the
// command is run: `options` start the program, and `request` is what is asked of it.
struct Query {
    // In a request, this stands for text that no user can guess, and so can part fields.
    static constexpr auto separator = "{SEPARATOR}";

    QString name; // Of its rows, in the plural.
    QString program;
    QStringList options;
    QStringList request;
    // An answer younger than this is used again.
    std::chrono::seconds pace{0};
    // The same, while only findings need it.
    std::chrono::seconds restingPace{0};
    // A watch may ask it of an `scontrol` or `squeue` that it keeps running.
    bool canBeKept = false;
    // Findings rely on it: a watch always asks it, and its failure fails the whole refresh.
    bool essential = false;
    std::function<std::any(const Reply&)> parse;
};

using Queries = QList<const Query*>;

// A query whose rows are of a known type.
template <typename Row>
struct QueryOf : Query {
    QueryOf(Query query, QList<Row> (*parseRows)(const Reply&)) : Query(std::move(query))
    {
        parse = parseRows;
    }
};

} // namespace hpcdeck::slurm
