#include "models/search/find_commands.h"

#include "models/actions/cluster_actions.h"
#include "models/search/places.h"
#include "models/tables/registry.h"

#include <QRegularExpression>

namespace hpcdeck::search {
namespace {

using tables::Link;

// Gathers the candidates that fit one text.
class MatchCollector {
public:
    explicit MatchCollector(const QString& text)
        : m_words(text.split(' ', Qt::SkipEmptyParts)), m_word(text.section(' ', 0, 0)),
          m_rest(text.section(' ', 1))
    {
    }

    // `match.completion` is its command. `rest` is the field that takes what follows that, if anything may.
    void offer(Match match, const QString& command, bool isNear, QString Link::*rest = nullptr)
    {
        const bool takesRest = rest != nullptr || m_rest.isEmpty();
        if (!command.isEmpty() && takesRest && command.startsWith(m_word, Qt::CaseInsensitive)) {
            const bool isWhole = command.size() == m_word.size();
            const Fit nearFit = isWhole ? Fit::Command : Fit::StartOfCommand;
            match.fit = isNear ? nearFit : Fit::StartOfName;
            if (rest != nullptr && !m_rest.isEmpty()) {
                match.link.*rest = m_rest;
                match.link.title += ": " + m_rest;
                match.completion += ' ' + m_rest;
            }
            m_matches << match;
        } else if (hasEveryWord(match.link.title + ' ' + match.note + ' ' + match.completion)) {
            m_matches << match;
        }
    }

    const QList<Match>& matches() const { return m_matches; }

private:
    bool hasEveryWord(const QString& text) const
    {
        return std::all_of(m_words.begin(), m_words.end(),
                           [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    }

    QStringList m_words;
    QString m_word;
    QString m_rest;
    QList<Match> m_matches;
};

// `prefix` is what names the cluster in a command.
void offerView(MatchCollector& collector, const tables::ViewSpec& view, const Scope& scope,
               const QString& cluster, const QString& prefix, bool isNear)
{
    const QString where = cluster == actions::wholeFleet ? "all clusters" : cluster;
    const Link link{.title = view.title() + " of " + where, .cluster = cluster, .view = view.name};
    collector.offer({link, view.summary, prefix + view.name}, view.name, isNear, &Link::filter);
    if (view.table == nullptr) {
        return;
    }
    QList<tables::NamedFilter> filters = view.table->readyFilters;
    for (const QString& saved : scope.savedFilters.value(view.name)) {
        filters << tables::NamedFilter{"Saved filter " + saved, saved};
    }
    for (const tables::NamedFilter& filter : std::as_const(filters)) {
        const Link filtered{
            .title = filter.title, .cluster = cluster, .view = view.name, .filter = filter.text};
        collector.offer({filtered, link.title + ": " + filter.text, prefix + view.name + ' ' + filter.text},
                        {}, isNear);
    }
}

void offerAllOf(MatchCollector& collector, const fleet::Summary& summary, const Scope& scope)
{
    const QString& name = summary.cluster.name;
    const bool isCurrent = name == scope.current;
    const QString prefix = isCurrent ? QString() : name + ' ';
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        if (view.appliesTo(summary.cluster) && !view.isPage) {
            offerView(collector, view, scope, name, prefix, isCurrent);
        }
    }
    for (const actions::ClusterAction& action : actions::actionsFor(summary.cluster)) {
        const Link link{.title = action.title, .cluster = name, .action = action.name};
        const bool isDue = action.name == "renew" && summary.isRenewalDue();
        const QString note = isDue ? name + ", whose password is overdue" : name;
        collector.offer({link, note, prefix + action.name}, action.name,
                        isCurrent || (isDue && scope.current.isEmpty()));
    }
}

// A job that has ended is in no row at hand, so any id is offered.
QList<Match> pagesOfJob(const QString& text, const Scope& scope)
{
    static const QRegularExpression jobId(R"(\A(?:job )?([1-9]\d{0,8}(?:[_+]\d{1,9})?)\z)");
    const QString id = jobId.match(text.trimmed()).captured(1);
    QList<Match> matches;
    for (const Scope::Member& member : scope.clusters) {
        const bool isMeant = scope.current.isEmpty() || member.name() == scope.current;
        if (!id.isEmpty() && isMeant && member.summary.can(cluster::Ability::Watch)) {
            const Link link{
                .title = "What became of job " + id, .cluster = member.name(), .view = "job", .key = id};
            matches << Match{link, member.name() + " · Its story, output and script", id,
                             Fit::StartOfCommand};
        }
    }
    return matches;
}

void offerGeneralPlaces(MatchCollector& collector)
{
    for (const Place& place : generalPlaces()) {
        const Match match{{.title = place.title, .view = place.name}, place.help, place.name};
        const bool takesArgument = place.name == "vault" || place.name == "new";
        collector.offer(match, place.name, true, takesArgument ? &Link::argument : &Link::filter);
    }
}

} // namespace

QList<Match> findCommands(const QString& text, const Scope& scope)
{
    MatchCollector collector(text);
    for (const Scope::Member& member : scope.clusters) {
        if (member.name() == scope.current) {
            offerAllOf(collector, member.summary, scope);
        }
    }
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        if (view.table != nullptr && view.table->spansClusters &&
            (scope.clusters.size() > 1 || scope.current.isEmpty())) {
            offerView(collector, view, scope, actions::wholeFleet, "all ", scope.current.isEmpty());
        }
    }
    offerGeneralPlaces(collector);
    for (const Scope::Member& member : scope.clusters) {
        const Link link{.title = member.name(), .cluster = member.name(), .view = "overview"};
        collector.offer({link, "Cluster, " + member.summary.health().text, member.name()}, member.name(),
                        true);
    }
    for (const Scope::Member& member : scope.clusters) {
        if (member.name() != scope.current) {
            offerAllOf(collector, member.summary, scope);
        }
    }
    return collector.matches() + pagesOfJob(text, scope);
}

} // namespace hpcdeck::search
