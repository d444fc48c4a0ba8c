#include "ui/terminal/deck.h"

#include "models/live/briefing.h"
#include "services/core/text.h"
#include "ui/terminal/pages/fleet_page.h"
#include "ui/terminal/pages/task_page.h"
#include "ui/terminal/pages/text_page.h"
#include "ui/terminal/places.h"
#include <QRegularExpression>

namespace hpcdeck {

Deck::Deck(Fleet& fleet, QString cluster, QString notice) : m_fleet(fleet), m_wanted(std::move(cluster)), m_notice(std::move(notice))
{
    m_pages << makeFleetPage(*this);
    connect(&fleet, &Fleet::changed, this, &Deck::followFleet);
    connect(&fleet, &Fleet::taskChanged, this, &Deck::followTask);
    connect(&fleet, &Fleet::notice, this, [this](const QString& title, const QString& text) { say(title + ": " + text, Tone::Warning); });
    m_clock.callOnTimeout(this, &Deck::update);
}

Deck::~Deck()
{
    qDeleteAll(m_pages);
}

void Deck::followFleet()
{
    if (!std::exchange(m_started, true) && m_wanted.isEmpty() && m_pages.size() == 1 && m_fleet.summaries().size() == 1) {
        m_wanted = m_fleet.summaries().first().cluster.name;
    }
    if (m_fleet.summary(m_wanted)) {
        go("overview", std::exchange(m_wanted, {}));
    }
    // The pages of a cluster go with it, and so do those opened from them, but for that of the task that destroyed it.
    bool isGone = false;
    m_pages.removeIf([&](Page* page) {
        const QString& subject = page->subject();
        const bool isTask = dynamic_cast<TaskPage*>(page) != nullptr;
        isGone = isGone || (!isTask && !subject.isEmpty() && !subject.startsWith(':') && !m_fleet.summary(subject));
        if (isGone && !isTask) {
            page->deleteLater();
            m_request.reset();
        }
        return isGone && !isTask;
    });
    top().refresh();
    update();
}

void Deck::followTask(const QString& subject)
{
    m_fleet.isWorking() ? m_clock.start(std::chrono::seconds(1)) : m_clock.stop();
    if (const Task* task = m_fleet.task(subject);
        task != nullptr && !task->isRunning() && !task->wasDeclined() && dynamic_cast<TaskPage*>(&top()) == nullptr) {
        m_message = task->headline();
    }
    update();
}

void Deck::push(Page* page)
{
    m_pages << page;
    if (m_fleet.summary(page->subject())) {
        m_cluster = page->subject();
    }
    m_fleet.setShown(page->subject());
    page->refresh();
    update();
}

void Deck::close(const Page* page)
{
    while (m_pages.indexOf(page) > 0) {
        m_pages.takeLast()->deleteLater();
    }
    m_request.reset();
    m_fleet.setShown(top().subject());
    top().refresh();
    update();
}

void Deck::go(const QString& command, const QString& cluster)
{
    const QString word = command.simplified().section(' ', 0, 0);
    const QString rest = command.simplified().section(' ', 1);
    const QList<Summary> all = m_fleet.summaries();
    const std::optional<Summary> summary = m_fleet.summary(!cluster.isEmpty() ? cluster
                                                           : all.size() == 1  ? all.first().cluster.name
                                                                              : m_cluster);
    // A cluster that has just been made may not be in the list yet.
    m_wanted = summary ? QString() : cluster;

    const QList<Jump> places = jumpsFor(summary);
    auto found = std::find_if(places.begin(), places.end(), [&](const Jump& place) { return place.name == word; });
    if (found == places.end() && m_fleet.summary(word)) {
        go(rest.isEmpty() ? "overview" : rest, word);
        return;
    }
    found = found != places.end() ? found : std::find_if(places.begin(), places.end(), [&](const Jump& place) {
        return place.isView && place.name.startsWith(word);
    });
    if (found == places.end() && m_wanted.isEmpty()) {
        QStringList names;
        std::transform(places.begin(), places.end(), std::back_inserter(names), [](const Jump& place) { return place.name; });
        say("There is no :" + word + " here. " + didYouMean(word, names) +
                (summary ? "? lists the commands." : "Open a cluster first, or see ?."),
            Tone::Bad);
    } else if (found == places.end() || found->isView) {
        close(m_pages.value(1));
    }
    if (found != places.end() && !word.isEmpty()) {
        found->open(*this, rest);
    }
}

void Deck::ask(Request request)
{
    m_typed = LineEditor(request.text, request.masked);
    m_request = std::move(request);
}

void Deck::say(const QString& text, Tone tone)
{
    m_message = Cell::state(text, tone);
    update();
}

void Deck::follow(Task* task, const QString& subject)
{
    task == nullptr ? say("Other work is under way there, or it is not connected yet. t shows that work.", Tone::Bad)
                    : push(new TaskPage(*this, subject));
}

Prompt* Deck::loginPrompt() const
{
    const std::shared_ptr<Watch> watch = m_fleet.watch(top().subject());
    return watch && watch->prompt().question() && !m_request && !top().isAsking() ? &watch->prompt() : nullptr;
}

QList<Binding> Deck::bindings()
{
    QList<Binding> all = top().bindings();
    const std::optional<Summary> summary = m_fleet.summary(top().subject());
    const bool onTask = dynamic_cast<TaskPage*>(&top()) != nullptr;
    if (summary && !onTask) {
        all << clusterBindings(*this, *summary);
    }
    const QString subject = m_fleet.task(top().subject()) != nullptr ? top().subject() : m_fleet.busySubjects().value(0);
    if (!subject.isEmpty() && !onTask) {
        all << Binding{"t", "task", [this, subject] { push(new TaskPage(*this, subject)); }, m_fleet.task(subject)->isRunning()};
    }
    const auto command = [this] {
        QStringList names;
        for (const Jump& place : jumpsFor(m_fleet.summary(m_cluster))) {
            names << place.name;
        }
        for (const Summary& other : m_fleet.summaries()) {
            names << other.cluster.name;
        }
        ask({.label = ":", .done = [this](const QString& text) { text.trimmed().isEmpty() ? void() : go(text); }, .completions = names});
    };
    const auto help = [this] { push(makeHelpPage(*this, bindings(), jumpsFor(m_fleet.summary(m_cluster)))); };
    return all << Binding{":", "go to", command} << Binding{"?", "help", help}
               << Binding{"esc", "back", [this] { close(&top()); }, m_pages.size() > 1} << Binding{"q", "quit", onQuit};
}

void Deck::takeTyped(const Key& key)
{
    const Request request = m_request.value_or(Request());
    const auto completion = std::find_if(request.completions.begin(), request.completions.end(),
                                         [this](const QString& name) { return name.startsWith(m_typed.text()); });
    if (key.name == "enter" || key.name == "esc") {
        m_request.reset();
        QString typed = m_typed.release();
        if (key.name == "enter" && request.done) {
            request.done(std::move(typed));
        } else if (key.name == "esc" && request.edited && typed != request.text) {
            request.edited(request.text);
        }
    } else if (key.name == "tab" && completion != request.completions.end()) {
        m_typed = LineEditor(*completion);
    } else if (m_typed.take(key, request.severalLines) && request.edited) {
        request.edited(m_typed.text());
    }
}

void Deck::take(const Key& key)
{
    m_message = {};
    if (key.name == "ctrl-c") {
        onQuit();
    } else if (m_request) {
        takeTyped(key);
    } else if (Prompt* prompt = loginPrompt()) {
        m_login.take(key, *prompt);
    } else if (top().isAsking()) {
        top().take(key);
    } else {
        const QList<Binding> all = bindings();
        const auto bound =
            std::find_if(all.begin(), all.end(), [&](const Binding& binding) { return binding.key == key.name && binding.run; });
        bound != all.end() ? bound->run() : void(top().take(key));
    }
}

paint::Elements Deck::header(int width) const
{
    using namespace paint;
    const std::optional<Summary> summary = m_fleet.summary(top().subject());
    if (!summary) {
        return {ftxui::hbox({strong(" hpcdeck  ", Tone::Busy),
                             words(m_fleet.isLoaded() ? counted(m_fleet.summaries().size(), "cluster") : QString(), Tone::Muted)})};
    }
    const Cell health = summary->health();
    const int rest = width - 14 - widthOf(summary->cluster.name + health.text) - 2;
    Elements lines{ftxui::hbox({strong(" hpcdeck  ", Tone::Busy), strong(summary->cluster.name + "  "), marked(health),
                                words("  " + fitted(placeOf(summary->cluster), rest), Tone::Muted)})};
    Elements tabs;
    const QString current = m_pages.size() > 1 ? m_pages[1]->objectName() : QString();
    for (const QString& name : tabsOf(summary->cluster)) {
        const Element tab =
            ftxui::hbox({words(QString(" %1 ").arg(tabs.size() + 1), name == current ? Tone::Plain : Tone::Muted), words(name + ' ')});
        tabs.push_back(name == current ? ftxui::inverted(tab) : tab);
    }
    lines.push_back(ftxui::hbox(tabs));
    Elements stale = wrapped(stalenessOf(*summary, m_fleet.watch(top().subject()).get()).simplified(), width - 1, Tone::Warning, 1);
    stale.resize(std::min<size_t>(stale.size(), 3));
    return lines << stale;
}

paint::Element Deck::statusLine(int width) const
{
    using namespace paint;
    if (m_request) {
        const QString label =
            ' ' + fitted(m_request->label, std::min(widthOf(m_request->label), width / 2)) + (m_request->label.size() > 1 ? ": " : "");
        return ftxui::hbox({strong(label), m_typed.draw(width - widthOf(label) - 1)});
    }
    if (!m_message.text.isEmpty()) {
        return ftxui::vbox(
            wrapped((markOf(m_message.tone) + ' ' + m_message.text).simplified().left(4 * width - 40), width - 1, m_message.tone, 1));
    }
    const Task* task = m_fleet.task(m_fleet.busySubjects().value(0));
    if (task == nullptr || dynamic_cast<TaskPage*>(&top()) != nullptr) {
        return rule({}, {}, width);
    }
    const bool asks = m_fleet.task(m_fleet.busySubjects().first())->prompt().question().has_value();
    const QString doing = asks ? "waits for your answer" : task->currentStep() + "… " + duration(task->elapsedSeconds());
    return words(fitted(' ' + markOf(Tone::Busy) + ' ' + task->title() + ": " + doing, width), asks ? Tone::Warning : Tone::Busy);
}

paint::Elements Deck::footer(int width)
{
    using namespace paint;
    QList<Binding> keys;
    if (m_request) {
        keys = {{"enter", "done"}, {"esc", "cancel"}, {"ctrl-u", "clear"}, {"alt-enter", "new line", {}, m_request->severalLines}};
        const QStringList offered = m_request->completions.filter(QRegularExpression('^' + QRegularExpression::escape(m_typed.text())));
        keys << Binding{"tab", fitted(offered.join(' '), width - 6), {}, !offered.isEmpty()};
    } else {
        const Prompt* prompt = loginPrompt();
        keys = prompt != nullptr  ? m_login.bindings(prompt->question().value_or(Question()))
               : top().isAsking() ? top().bindings()
                                  : bindings();
    }
    // Of two bindings of one key, the page's comes first.
    QSet<QString> seen;
    keys.removeIf([&](const Binding& binding) { return seen.contains(binding.key) || (seen << binding.key, !binding.shown); });

    Elements lines{statusLine(width)};
    Elements line;
    int used = 0;
    for (const Binding& binding : std::as_const(keys)) {
        const int needed = widthOf(binding.key + binding.label) + 3;
        if (used + needed > width + 1 && !line.empty()) {
            lines.push_back(ftxui::hbox(std::exchange(line, {})));
            used = 0;
        }
        line << Elements{strong(' ' + binding.key, Tone::Busy), words(' ' + binding.label + ' ')};
        used += needed;
    }
    lines.push_back(ftxui::hbox(line));
    // The page keeps its height when the keys change.
    lines.resize(std::max<size_t>(lines.size(), 3), words({}));
    return lines;
}

paint::Element Deck::draw(QSize size)
{
    using namespace paint;
    if (size.width() < 40 || size.height() < 12) {
        return ftxui::vbox(wrapped("hpcdeck needs 40 columns and 12 lines. q quits.", size.width()));
    }
    Elements above = header(size.width());
    const Prompt* prompt = loginPrompt();
    above.push_back(prompt != nullptr ? rule("Logging in", {}, size.width()) : rule(top().title(), top().note(), size.width()));
    const Element below = ftxui::vbox(footer(size.width()));
    below->ComputeRequirement();
    const QSize room(size.width(), std::max(size.height() - static_cast<int>(above.size()) - below->requirement().min_y, 1));
    const Element body = prompt != nullptr ? m_login.draw(prompt->question().value_or(Question()), room) : top().draw(room);
    return ftxui::vbox({ftxui::vbox(above), ftxui::yframe(body) | ftxui::size(ftxui::HEIGHT, ftxui::EQUAL, room.height()), below});
}

} // namespace hpcdeck
