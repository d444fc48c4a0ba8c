#include "ui/terminal/frame.h"

#include "models/details/cluster_details.h"
#include "services/core/text.h"
#include "ui/terminal/places.h"

namespace hpcdeck::terminal::frame {
namespace {

using namespace paint;
using tables::Tone;

Element leadingTo(Deck& deck, Element element, const QString& view, const QString& cluster)
{
    return deck.clicks().onAny(std::move(element), [&deck, view, cluster] { deck.go(view, cluster); });
}

// Where they do not fit, the gaps narrow, and then the longest names are cut.
Element tabLine(Deck& deck, const Cluster& cluster, int width)
{
    const QList<Tab> tabs = tabsOf(cluster);
    const auto widthWith = [&](int longest, int gap) {
        int all = 0;
        for (const Tab& tab : tabs) {
            all += 3 + std::min(widthOf(tab.name), longest) + gap;
        }
        return all;
    };
    int longest = 12;
    const int gap = widthWith(longest, 1) <= width ? 1 : 0;
    while (longest > 1 && widthWith(longest, gap) > width) {
        --longest;
    }
    Elements line;
    for (const Tab& tab : tabs) {
        const bool isCurrent = tab.indexOf(deck.currentView()) >= 0;
        const Element number =
            words(QString(" %1 ").arg(line.size() + 1), isCurrent ? Tone::Plain : Tone::Muted);
        const Element both = ftxui::hbox(
            {number, words(fitted(tab.name, std::min(widthOf(tab.name), longest)) + QString(gap, ' '))});
        line.push_back(
            leadingTo(deck, isCurrent ? ftxui::inverted(both) : both, tab.views.first()->name, cluster.name));
    }
    return ftxui::hbox(line);
}

} // namespace

Elements header(Deck& deck, const QString& subject, int width)
{
    const fleet::Fleet& fleet = deck.fleet();
    const Element brand = leadingTo(deck, strong(" hpcdeck  ", Tone::Busy), "clusters", {});
    const std::optional<fleet::Summary> summary = fleet.summary(subject);
    if (!summary) {
        const QString count = fleet.isLoaded() ? counted(fleet.summaries().size(), "cluster") : QString();
        return {ftxui::hbox({brand, words(count, Tone::Muted)})};
    }

    const tables::Cell health = summary->health();
    const QString age = details::ageOf(fleet.watch(subject).get());
    const int room = width - 16 - widthOf(subject + health.text);
    const int ageWidth = std::clamp(widthOf(age), 0, std::max(room, 0));
    const QString place = fitted(details::placeOf(summary->cluster), std::max(room - ageWidth - 2, 0));
    const Element right = words("  " + place + "  " + fitted(age, ageWidth), Tone::Muted);
    Elements lines{ftxui::hbox({brand, strong(subject + "  "), marked(health), right}),
                   tabLine(deck, summary->cluster, width)};

    const QString staleness = prose(details::stalenessOf(*summary, fleet.watch(subject).get()).simplified());
    Elements stale = wrapped(staleness, width - 1, summary->isResting() ? Tone::Muted : Tone::Warning, 1);
    stale.resize(std::min<size_t>(stale.size(), 3));
    return lines << stale;
}

Element viewRule(Deck& deck, const Cluster& cluster, const Page& page, int width)
{
    Elements before;
    Elements after;
    int rest = width - widthOf(page.title()) - 3;
    for (const Tab& tab : tabsOf(cluster)) {
        const qsizetype shown = tab.indexOf(page.objectName());
        for (qsizetype index = 0; shown >= 0 && index < tab.views.size(); ++index) {
            if (index != shown) {
                const QString title = "─ " + tab.views[index]->title() + ' ';
                Elements& side = index < shown ? before : after;
                side.push_back(
                    leadingTo(deck, words(title, Tone::Muted), tab.views[index]->name, cluster.name));
                rest -= widthOf(title);
            }
        }
    }
    // The page's own title and note come first where there is not room for all.
    if (rest < 2 * (widthOf(page.note()) + 2)) {
        return rule(page.title(), page.note(), width);
    }
    return ftxui::hbox({ftxui::hbox(before), words("─ ", Tone::Muted), strong(page.title() + ' '),
                        ftxui::hbox(after), rule({}, page.note(), rest)});
}

Element taskLine(const QList<tasks::Task*>& unfinished, int width)
{
    if (unfinished.isEmpty()) {
        return rule({}, {}, width);
    }
    const auto asking =
        std::find_if(unfinished.begin(), unfinished.end(), std::mem_fn(&tasks::Task::isAsking));
    const tasks::Task& task = asking != unfinished.end() ? **asking : *unfinished.first();
    QString text = ' ' + markOf(Tone::Busy) + ' ' + task.title() + ": " + task.activity();
    if (!task.isAsking()) {
        text += ' ' + duration(task.elapsedSeconds());
    }
    const QString more =
        unfinished.size() > 1 ? QString(" and %1 more ").arg(unfinished.size() - 1) : QString();
    return words(fitted(text, width - widthOf(more)) + more, task.isAsking() ? Tone::Warning : Tone::Busy);
}

Elements keyLines(Deck& deck, const QList<Binding>& bindings, int width)
{
    QSet<QString> seen;
    Elements lines;
    Elements line;
    int used = 0;
    for (const Binding& binding : bindings) {
        const bool isShadowed = seen.contains(binding.key);
        seen << binding.key;
        if (isShadowed || !binding.shown) {
            continue;
        }
        const int needed = widthOf(binding.key + binding.label) + 3;
        if (used + needed > width + 1 && !line.empty()) {
            lines.push_back(ftxui::hbox(std::exchange(line, {})));
            used = 0;
        }
        const Element hint =
            ftxui::hbox({strong(' ' + binding.key, Tone::Busy), words(' ' + binding.label + ' ')});
        line.push_back(deck.clicks().onAny(hint, [&deck, key = binding.key] { deck.take({key}); }));
        used += needed;
    }
    lines.push_back(ftxui::hbox(line));
    return lines;
}

} // namespace hpcdeck::terminal::frame
