#include "models/search/palette.h"

#include "models/actions/start_task.h"
#include "models/search/find_commands.h"
#include "models/search/find_rows.h"
#include "models/tables/registry.h"
#include "models/tasks/background.h"
#include "services/core/text.h"

namespace hpcdeck::search {
namespace {

constexpr qsizetype mostMatches = 50;

QList<Match> findIn(const QString& text, const Scope& scope)
{
    QList<Match> matches = findCommands(text, scope);
    for (const bool ofCurrent : {true, false}) {
        for (const Scope::Member& member : scope.clusters) {
            if ((member.name() == scope.current) == ofCurrent) {
                matches << findRows(text, member);
            }
        }
    }
    return matches;
}

// Those of "lab nodes" or "all jobs".
QList<Match> findWhereNamed(const QString& text, Scope scope)
{
    const QString where = text.section(' ', 0, 0);
    const QString rest = text.section(' ', 1);
    const auto isOther = [&](const Scope::Member& member) { return member.name() != where; };
    const bool namesCluster = !std::all_of(scope.clusters.cbegin(), scope.clusters.cend(), isOther);
    if (rest.isEmpty() || (!namesCluster && where != "all")) {
        return {};
    }
    if (namesCluster) {
        scope.clusters.removeIf(isOther);
    }
    scope.current = namesCluster ? where : QString();

    QList<Match> matches = findIn(rest, scope);
    matches.removeIf([&](const Match& match) {
        return match.link.cluster != (namesCluster ? where : actions::wholeFleet);
    });
    for (Match& match : matches) {
        match.completion.prepend(namesCluster ? where + ' ' : QString());
    }
    return matches;
}

} // namespace

QList<Match> find(const QString& text, Scope scope)
{
    if (scope.clusters.size() == 1) {
        scope.current = scope.clusters.first().name();
    }
    const QString words = text.simplified();
    QList<Match> matches = findWhereNamed(words, scope);
    if (matches.isEmpty()) {
        matches = findIn(words, scope);
    }
    std::stable_sort(matches.begin(), matches.end(),
                     [](const Match& a, const Match& b) { return a.fit < b.fit; });
    return matches.mid(0, mostMatches);
}

Palette::Palette(fleet::Fleet& fleet, QString current) : m_fleet(fleet), m_current(std::move(current))
{
    search();
}

Scope Palette::scope() const
{
    Scope scope;
    for (const fleet::Summary& summary : m_fleet.summaries()) {
        const monitor::SharedView view = m_fleet.view(summary.cluster.name);
        scope.clusters << Scope::Member{summary, view ? view->snapshot : nullptr};
        if (summary.cluster.name == m_current) {
            scope.current = m_current;
        }
    }
    for (const tables::TableSpec& table : tables::tableSpecs()) {
        scope.savedFilters[table.name] = m_fleet.tableMemory().savedFilters(table.name);
    }
    return scope;
}

void Palette::setText(const QString& text)
{
    m_text = text;
    search();
}

// One at a time: what is typed meanwhile is searched once, afterwards.
void Palette::search()
{
    if (m_matched == m_text || std::exchange(m_isSearching, true)) {
        return;
    }
    const auto work = [text = m_text, scope = scope()] { return find(text, scope); };
    const auto done = [this, text = m_text](const QList<Match>& matches) {
        m_isSearching = false;
        if (m_matched != m_text) {
            m_matched = text;
            m_matches = matches;
            Q_EMIT changed();
            search();
        }
    };
    tasks::inBackground(this, work, done, {}, QThreadPool::globalInstance());
}

void Palette::settle()
{
    if (m_matched != m_text) {
        m_matched = m_text;
        m_matches = find(m_text, scope());
        Q_EMIT changed();
    }
}

QString Palette::whyNone() const
{
    if (!m_matched) {
        return {};
    }
    QStringList commands;
    for (const Match& match : findCommands({}, scope())) {
        commands << match.completion;
    }
    const QString text = m_matched->simplified();
    return "Nothing matches \"" + text.left(60) + "\". " + didYouMean(text.section(' ', 0, 0), commands) +
           "Type a cluster, a view, a node, a job or an action.";
}

} // namespace hpcdeck::search
