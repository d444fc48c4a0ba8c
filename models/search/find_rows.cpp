#include "models/search/find_rows.h"

#include "models/tables/filter.h"
#include "models/tables/registry.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <QRegularExpression>

namespace hpcdeck::search {
namespace {

// One table of one cluster.
struct Source {
    const QString& cluster;
    const tables::TableSpec& spec;
    const tables::Table& table;
};

bool looksLikeFilter(const QString& text)
{
    static const QRegularExpression sign(R"([:<>=\[])");
    return text.contains(sign);
}

// What is still being typed may be no filter yet.
QStringList keysMatching(const QString& filter, const tables::Table& table)
{
    QStringList keys;
    try {
        for (const int row : tables::Filter(filter).rowsOf(table)) {
            keys << table.key(row);
        }
    } catch (const Error&) {
        return {};
    }
    return keys;
}

// The row's state, and its last cell, which says why it is so.
QString glanceAtRow(const Source& source, int row)
{
    const QStringList titles = source.table.titles();
    QStringList parts{source.cluster};
    for (const char* title : {"Name", "User", "State"}) {
        if (titles.contains(title)) {
            parts << source.table.cell(row, static_cast<int>(titles.indexOf(title))).shown();
        }
    }
    if (source.spec.spansClusters) {
        parts << source.table.cell(row, static_cast<int>(titles.size()) - 1).shown();
    }
    parts.removeAll(QString());
    return parts.join(" · ");
}

QList<Match> findByName(const QString& text, const Source& source)
{
    constexpr qsizetype mostOfOneTable = 8;
    const QString& noun = source.spec.noun;
    const QString wanted = text.startsWith(noun + ' ') ? text.section(' ', 1) : text;
    const int nameColumn = static_cast<int>(source.table.titles().indexOf("Name"));
    QList<Match> matches;
    for (int row = 0; row < source.table.rowCount(); ++row) {
        const QString key = source.table.key(row);
        // An array's id goes on with its tasks.
        const bool isExact = key == wanted || (key.startsWith(wanted) && key[wanted.size()] == '_');
        if (!isExact && matches.size() >= mostOfOneTable) {
            continue;
        }
        const QString name = nameColumn < 0 ? QString() : source.table.cell(row, nameColumn).text;
        if (!key.contains(wanted, Qt::CaseInsensitive) && !name.contains(wanted, Qt::CaseInsensitive)) {
            continue;
        }
        const Fit partFit =
            key.startsWith(wanted) || name.startsWith(wanted) ? Fit::StartOfName : Fit::Anywhere;
        const QString title = noun.first(1).toUpper() + noun.sliced(1) + ' ' + key;
        matches << Match{{.title = title, .cluster = source.cluster, .view = source.spec.name, .key = key},
                         glanceAtRow(source, row),
                         key,
                         isExact ? Fit::Name : partFit};
        if (matches.size() > 2 * mostOfOneTable) {
            break;
        }
    }
    return matches;
}

QList<Match> findByFilter(const QString& text, const Source& source)
{
    const qsizetype count = looksLikeFilter(text) ? keysMatching(text, source.table).size() : 0;
    if (count == 0) {
        return {};
    }
    const tables::Link link{.title = counted(count, source.spec.noun) + ": " + text,
                            .cluster = source.cluster,
                            .view = source.spec.name,
                            .filter = text};
    return {{link, source.cluster, text, Fit::StartOfName}};
}

QList<Match> findAction(const QString& text, const Source& source, const slurm::ActionSpec& action)
{
    const slurm::ActionSet& set = *source.spec.actions;
    const QString term = text.section(' ', 1, 1);
    tables::Link link{.cluster = source.cluster, .view = source.spec.name};
    if (term.isEmpty() && action.verb.startsWith(text, Qt::CaseInsensitive)) {
        link.title = action.label() + ' ' + source.spec.name + "…";
        const QString usage =
            action.verb + ' ' + set.argument + (action.requiredInputs().isEmpty() ? "" : " REASON");
        return {{link, source.cluster + " · Type " + usage + ", or choose them in the table",
                 action.verb + ' ', Fit::StartOfName}};
    }
    if (term.isEmpty() || text.section(' ', 0, 0).toLower() != action.verb) {
        return {};
    }

    // A bare name must be the whole name, or "drain n1" would also take n10.
    static const QRegularExpression facetOrComparison(R"(\A!?[A-Za-z]+[:<>=])");
    link.filter = term.contains(facetOrComparison) ? term : set.noun + ':' + term;
    link.targets = keysMatching(link.filter, source.table);
    if (link.targets.isEmpty() ||
        (set.targets == slurm::ActionSet::Targets::One && link.targets.size() > 1)) {
        return {};
    }
    link.action = action.verb;
    link.argument = text.section(' ', 2);
    link.title = action.label() + ' ' + set.describe(link.targets) + "…";
    const bool areHosts = set.targets == slurm::ActionSet::Targets::HostList;
    QStringList parts{source.cluster, areHosts ? slurm::briefHostList(link.targets, 40) : term,
                      link.argument};
    parts.removeAll(QString());
    return {{link, parts.join(" · "), text, Fit::Command}};
}

} // namespace

QList<Match> findRows(const QString& text, const Scope::Member& cluster)
{
    QList<Match> matches;
    if (text.isEmpty() || !cluster.snapshot) {
        return matches;
    }
    for (const tables::TableSpec& spec : tables::tableSpecs()) {
        // The others are asked for only while they are on screen.
        if (!spec.fromSnapshot || !spec.queries.first()->essential) {
            continue;
        }
        const tables::SharedTable table = spec.fromSnapshot(cluster.snapshot);
        const Source source{cluster.name(), spec, *table};
        matches << findByName(text, source) << findByFilter(text, source);
        if (spec.actions != nullptr && cluster.summary.takesActions()) {
            for (const slurm::ActionSpec& action : spec.actions->actions) {
                matches << findAction(text, source, action);
            }
        }
    }
    return matches;
}

} // namespace hpcdeck::search
