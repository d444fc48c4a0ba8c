#pragma once

#include "models/tables/table.h"

namespace hpcdeck::tables {

// One term of a filter such as gpus>0, time>2h or mem>=100G.
class Comparison {
public:
    // Empty where the word is none, and so is text to look for. Throws where the table has no such amount, or
    // the value does not fit its unit.
    static std::optional<Comparison> in(const QString& word, const Table& table);

    // A row that lacks the amount does not match.
    bool holdsFor(const Table& table, int row) const;

private:
    QString m_amount;
    QString m_sign;
    double m_value = 0;
};

} // namespace hpcdeck::tables
