#include "models/tables/filter.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <QRegularExpression>

namespace hpcdeck::tables {
namespace {

constexpr qsizetype longestFilter = 30'000;
constexpr qsizetype mostTerms = 64;

Error tooLarge(const QString& limit)
{
    return Error::input("The filter is too large.", "The limit is " + limit + '.', "Ask for less at once.");
}

} // namespace

Filter::Filter(const QString& text)
{
    if (text.size() > longestFilter) {
        throw tooLarge(counted(longestFilter, "character"));
    }
    qsizetype names = 0;
    static const QRegularExpression term(R"re((!?)(?:([A-Za-z]+):)?(?:"([^"]*)"?|(\S*)))re");
    static const QRegularExpression hostList(R"(\A[\w.-]*[A-Za-z][\w.-]*(?<!_)(\[|,[A-Za-z]))");
    for (const QRegularExpressionMatch& match : term.globalMatch(text)) {
        Term read{match.captured(2).toLower(),
                  match.captured(3) + match.captured(4),
                  {},
                  !match.captured(1).isEmpty()};
        if (read.word.isEmpty()) {
            continue;
        }
        if (read.facet.isEmpty() && match.captured(4).contains(hostList)) {
            read.facet = "node";
        }
        const QStringList values = read.facet == "node" ? slurm::expandHostList(read.word)
                                                        : read.word.split(',', Qt::SkipEmptyParts);
        names += values.size();
        if (names > slurm::mostHostNames) {
            throw tooLarge(counted(slurm::mostHostNames, "host") + " in all its terms");
        }
        if (m_terms.size() == mostTerms) {
            throw tooLarge(counted(mostTerms, "term"));
        }
        read.values = {values.begin(), values.end()};
        m_terms << read;
    }
}

bool Filter::asksAbout(const QString& facet) const
{
    return std::any_of(m_terms.begin(), m_terms.end(), [&](const Term& term) { return term.facet == facet; });
}

bool Filter::matches(const Term& term, const Table& table, int row, int columns)
{
    if (term.facet.isEmpty()) {
        for (int column = 0; column < columns; ++column) {
            // Amounts are left out, or "64" would find every node.
            if (const Cell cell = table.cell(row, column);
                (column == 0 || !cell.order || cell.tone != Tone::Plain) &&
                cell.text.contains(term.word, Qt::CaseInsensitive)) {
                return true;
            }
        }
        return false;
    }
    const QStringList own = table.facet(row, term.facet);
    return std::any_of(own.begin(), own.end(), [&](const QString& value) {
        if (term.facet == u"node") {
            return term.values.contains(value);
        }
        return std::any_of(term.values.begin(), term.values.end(), [&](const QString& wanted) {
            if (term.facet == u"reason") {
                return value.contains(wanted, Qt::CaseInsensitive);
            }
            return term.facet == u"state" ? value.startsWith(wanted, Qt::CaseInsensitive)
                                          : value.compare(wanted, Qt::CaseInsensitive) == 0;
        });
    });
}

QList<int> Filter::rowsOf(const Table& table) const
{
    const QStringList facets = table.facetNames();
    for (const Term& term : m_terms) {
        if (!term.facet.isEmpty() && !facets.contains(term.facet)) {
            throw Error::input("This table cannot be filtered by " + term.facet + '.', {},
                               didYouMean(term.facet, facets) + "It knows: " + facets.join(", ") +
                                   ". Put text with a colon in quotes.");
        }
    }
    const int columns = static_cast<int>(table.titles().size());
    QList<int> rows;
    for (int row = 0; row < table.rowCount(); ++row) {
        if (std::all_of(m_terms.begin(), m_terms.end(), [&](const Term& term) {
                return matches(term, table, row, columns) != term.negated;
            })) {
            rows << row;
        }
    }
    return rows;
}

void sortRows(QList<int>& rows, const Table& table, int column, Qt::SortOrder order)
{
    std::vector<Cell> cells(static_cast<size_t>(table.rowCount()));
    for (const int row : rows) {
        cells[static_cast<size_t>(row)] = table.cell(row, column);
    }
    const auto before = [&](int left, int right) {
        const Cell& a = cells[static_cast<size_t>(left)];
        const Cell& b = cells[static_cast<size_t>(right)];
        return a.order || b.order ? a.order < b.order : compareNaturally(a.text, b.text) < 0;
    };
    std::stable_sort(rows.begin(), rows.end(),
                     [&](int a, int b) { return order == Qt::AscendingOrder ? before(a, b) : before(b, a); });
}

} // namespace hpcdeck::tables
