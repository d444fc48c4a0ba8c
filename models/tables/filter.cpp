#include "models/tables/filter.h"

#include "models/tables/filter_help.h"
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
    return Error::input("The filter is too large.", "The limit is " + limit + '.', "Use a shorter filter.");
}

bool isAmong(const QString& wanted, const QString& value, const QString& facet)
{
    if (facet == u"reason") {
        return value.contains(wanted, Qt::CaseInsensitive);
    }
    if (facet == u"state") {
        return value.startsWith(wanted, Qt::CaseInsensitive);
    }
    return value.compare(wanted, Qt::CaseInsensitive) == 0;
}

// The first of the wanted values that neither the table nor any of its rows knows.
QString firstUnknown(const QSet<QString>& wanted, const Table& table, const QString& facet)
{
    const auto isIn = [&](const QString& one, const QStringList& values) {
        return std::any_of(values.begin(), values.end(),
                           [&](const QString& value) { return isAmong(one, value, facet); });
    };
    const QStringList known = table.knownValues(facet);
    std::optional<QStringList> all;
    for (const QString& one : wanted) {
        if (isIn(one, known)) {
            continue;
        }
        if (!isIn(one, all ? *all : all.emplace(valuesOf(table, facet)))) {
            return one;
        }
    }
    return {};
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
                  !match.captured(1).isEmpty(),
                  !match.captured(3).isEmpty()};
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
        // A pending array's id and a reason may hold commas of their own.
        if (read.facet == "job" || read.facet == "reason") {
            read.values << read.word;
        }
        m_terms << read;
    }
}

bool Filter::asksAbout(const QString& facet) const
{
    return std::any_of(m_terms.begin(), m_terms.end(), [&](const Term& term) { return term.facet == facet; });
}

Filter::Term Filter::fittedTo(const Table& table, Term term)
{
    if (term.facet.isEmpty()) {
        term.comparison = term.quoted ? std::nullopt : Comparison::in(term.word, table);
        return term;
    }
    const QStringList facets = table.facetNames();
    if (!facets.contains(term.facet)) {
        throw Error::input("This table cannot be filtered by " + term.facet + '.', {},
                           didYouMean(term.facet, facets) + "It knows: " + facets.join(", ") +
                               ". Put text with a colon in quotes.");
    }
    if (term.facet == u"state" && !table.knownValues(term.facet).isEmpty()) {
        if (const QString wrong = firstUnknown(term.values, table, term.facet); !wrong.isEmpty()) {
            const QStringList states = valuesOf(table, term.facet);
            throw Error::input("There is no state \"" + wrong + "\" in this table.", {},
                               didYouMean(wrong, states) + "It knows: " + states.join(", ") + '.');
        }
    }
    return term;
}

bool Filter::matches(const Term& term, const Table& table, int row, const QList<int>& searched)
{
    if (term.comparison) {
        return term.comparison->holdsFor(table, row);
    }
    if (term.facet.isEmpty()) {
        return std::any_of(searched.begin(), searched.end(), [&](int column) {
            const Cell cell = table.cell(row, column);
            // Amounts are left out, or "64" would find every node.
            const bool isAmount = column > 0 && cell.order && cell.tone == Tone::Plain;
            return !isAmount && (cell.text.contains(term.word, Qt::CaseInsensitive) ||
                                 cell.forPeople.contains(term.word, Qt::CaseInsensitive));
        });
    }
    const QStringList own = table.facet(row, term.facet);
    return std::any_of(own.begin(), own.end(), [&](const QString& value) {
        if (term.facet == u"node" || term.facet == u"job") {
            return term.values.contains(value);
        }
        return std::any_of(term.values.begin(), term.values.end(),
                           [&](const QString& wanted) { return isAmong(wanted, value, term.facet); });
    });
}

bool Filter::matchesAll(const QList<Term>& terms, const Table& table, int row, const QList<int>& searched)
{
    const SharedTable parts = terms.isEmpty() ? nullptr : table.partsOf(row);
    if (!parts) {
        return std::all_of(terms.begin(), terms.end(), [&](const Term& term) {
            return matches(term, table, row, searched) != term.negated;
        });
    }
    // A word is looked for in what is shown, and only then in the parts.
    QList<Term> left;
    for (const Term& term : terms) {
        const bool isShown = term.facet.isEmpty() && !term.comparison && matches(term, table, row, searched);
        if (isShown && term.negated) {
            return false;
        }
        if (!isShown) {
            left << term;
        }
    }
    for (int part = 0; part < parts->rowCount(); ++part) {
        if (matchesAll(left, *parts, part, searched)) {
            return true;
        }
    }
    return false;
}

QList<int> Filter::rowsOf(const Table& table) const
{
    QList<Term> terms;
    for (const Term& term : m_terms) {
        terms << fittedTo(table, term);
    }
    const QList<int> searched = columnsOfCommands(table);
    QList<int> rows;
    for (int row = 0; row < table.rowCount(); ++row) {
        if (matchesAll(terms, table, row, searched)) {
            rows << row;
        }
    }
    return rows;
}

QString Filter::doubtAbout(const Table& table) const
{
    for (const Term& term : m_terms) {
        if ((term.facet != u"partition" && term.facet != u"cluster") ||
            !table.facetNames().contains(term.facet)) {
            continue;
        }
        if (const QString wrong = firstUnknown(term.values, table, term.facet); !wrong.isEmpty()) {
            const QStringList known = valuesOf(table, term.facet);
            const QString others =
                known.isEmpty() ? QString() : "It knows: " + known.mid(0, 12).join(", ") + '.';
            return ("There is no " + term.facet + " \"" + wrong + "\" in this table. " +
                    didYouMean(wrong, known) + others)
                .trimmed();
        }
    }
    return {};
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
