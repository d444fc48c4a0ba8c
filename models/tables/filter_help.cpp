#include "models/tables/filter_help.h"

#include "services/core/text.h"

#include <QRegularExpression>
#include <QSet>

namespace hpcdeck::tables {

QStringList valuesOf(const Table& table, const QString& facet)
{
    const QStringList known = table.knownValues(facet);
    QSet<QString> distinct(known.begin(), known.end());
    for (int row = 0; row < table.rowCount(); ++row) {
        for (const QString& value : table.facet(row, facet)) {
            distinct << value;
        }
    }
    QStringList values;
    for (const QString& value : std::as_const(distinct)) {
        values << (facet == u"state" ? value.toLower() : value);
    }
    values.removeAll(QString());
    values.removeDuplicates();
    std::sort(values.begin(), values.end(),
              [](const QString& a, const QString& b) { return compareNaturally(a, b) < 0; });
    return values;
}

QStringList completionsOf(const QString& filter, const Table& table)
{
    constexpr qsizetype mostCompletions = 12;
    static const QRegularExpression lastTerm(R"(\A!?(?:([A-Za-z]+):(?:[^",]*,)*)?([^",]*)\z)");
    const QRegularExpressionMatch match = lastTerm.match(filter.section(' ', -1));
    const QString facet = match.captured(1).toLower();
    const QString typed = match.captured(2);

    QStringList candidates;
    if (table.facetNames().contains(facet)) {
        candidates = valuesOf(table, facet);
    } else if (facet.isEmpty() && !typed.isEmpty()) {
        for (const QString& name : table.facetNames()) {
            candidates << name + ':';
        }
        for (const QString& name : table.amountUnits().keys()) {
            candidates << name + '>';
        }
    }

    const QString kept = filter.chopped(typed.size());
    QStringList completions;
    for (const QString& candidate : std::as_const(candidates)) {
        const bool goesOn =
            candidate.size() > typed.size() && candidate.startsWith(typed, Qt::CaseInsensitive);
        // Quotes hold a whole value, so one with a blank cannot follow a comma.
        const bool needsQuotes = candidate.contains(' ');
        if (goesOn && !(needsQuotes && kept.endsWith(',')) && completions.size() < mostCompletions) {
            completions << kept + (needsQuotes ? '"' + candidate + '"' : candidate);
        }
    }
    return completions;
}

} // namespace hpcdeck::tables
