#include "ui/terminal/deck.h"

#include "models/details/cluster_details.h"
#include "services/core/text.h"
#include "ui/terminal/frame.h"
#include "ui/terminal/pages/fleet_page.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/task_page.h"
#include "ui/terminal/pages/text_page.h"
#include "ui/terminal/places.h"
#include <QRegularExpression>

namespace hpcdeck::terminal {

Deck::Deck(fleet::Fleet& fleet, QString cluster, QString notice)
    : m_fleet(fleet), m_wanted(std::move(cluster)), m_notice(std::move(notice))
{
    m_pages << makeFleetPage(*this);
    connect(&fleet, &fleet::Fleet::changed, this, &Deck::followFleet);
    connect(&fleet.tasks(), &tasks::TaskQueue::changed, this, &Deck::update);
    connect(&fleet.tasks(), &tasks::TaskQueue::finished, this, &Deck::reportOutcome);
    connect(&fleet, &fleet::Fleet::notice, this, [this](const QString& title, const QString& text) {
        say(title + ": " + text, tables::Tone::Warning);
    });
    m_clock.callOnTimeout(this, &Deck::tick);
    m_clock.start(std::chrono::seconds(1));
}

Deck::~Deck()
{
    qDeleteAll(m_pages);
}

void Deck::followFleet()
{
    if (!std::exchange(m_started, true) && m_wanted.isEmpty() && m_pages.size() == 1 &&
        m_fleet.summaries().size() == 1) {
        m_wanted = m_fleet.summaries().first().cluster.name;
    }
    if (m_fleet.summary(m_wanted)) {
        go("overview", std::exchange(m_wanted, {}));
    }
    // The pages of a cluster go with it, and so do those opened from them, but for that of the task that
    // destroyed it.
    bool isGone = false;
    m_pages.removeIf([&](Page* page) {
        const QString& subject = page->subject();
        const bool isTask = dynamic_cast<TaskPage*>(page) != nullptr;
        isGone = isGone ||
                 (!isTask && !subject.isEmpty() && !subject.startsWith(':') && !m_fleet.summary(subject));
        if (isGone && !isTask) {
            page->deleteLater();
            m_request.reset();
        }
        return isGone && !isTask;
    });
    top().refresh();
    update();
}

void Deck::update() const
{
    if (onChange) {
        onChange();
    }
}

void Deck::tick()
{
    const QString age = details::ageOf(m_fleet.watch(top().subject()).get());
    if (std::exchange(m_age, age) != age || m_fleet.tasks().isWorking()) {
        update();
    }
}

void Deck::reportOutcome(const tasks::Task* task)
{
    const auto* page = dynamic_cast<TaskPage*>(&top());
    const bool isOnScreen = page != nullptr && page->task() == task;
    if (!task->wasDeclined() && !isOnScreen) {
        m_message = task->headline();
        update();
    }
}

void Deck::showTop()
{
    m_fleet.setShown(top().subject(), top().queries());
    top().refresh();
    update();
}

bool Deck::isOnTask() const
{
    return dynamic_cast<TaskPage*>(&top()) != nullptr;
}

QString Deck::currentView() const
{
    return m_pages.size() > 1 ? m_pages[1]->objectName() : QString();
}

void Deck::push(Page* page)
{
    m_pages << page;
    if (m_fleet.summary(page->subject())) {
        m_cluster = page->subject();
    }
    showTop();
}

void Deck::close(const Page* page)
{
    while (m_pages.indexOf(page) > 0) {
        m_pages.takeLast()->deleteLater();
    }
    m_request.reset();
    showTop();
}

void Deck::go(const QString& command, const QString& cluster)
{
    const QString word = command.simplified().section(' ', 0, 0);
    const QString rest = command.simplified().section(' ', 1);
    const QList<fleet::Summary> all = m_fleet.summaries();
    const QString implied = all.size() == 1 ? all.first().cluster.name : m_cluster;
    const std::optional<fleet::Summary> summary = m_fleet.summary(cluster.isEmpty() ? implied : cluster);
    // A cluster that has just been made may not be in the list yet.
    m_wanted = summary ? QString() : cluster;

    const QList<Jump> places = jumpsFor(summary);
    auto found =
        std::find_if(places.begin(), places.end(), [&](const Jump& place) { return place.name == word; });
    if (found == places.end() && m_fleet.summary(word)) {
        go(rest.isEmpty() ? "overview" : rest, word);
        return;
    }
    if (found == places.end()) {
        found = std::find_if(places.begin(), places.end(),
                             [&](const Jump& place) { return place.isView && place.name.startsWith(word); });
    }
    if (found == places.end() && m_wanted.isEmpty()) {
        const QString advice = summary ? "? lists the commands." : "Open a cluster first, or see ?.";
        say("There is no :" + word + " here. " + didYouMean(word, namesOf(places)) + advice,
            tables::Tone::Bad);
        return;
    }
    if (found == places.end() || found->isView) {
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

void Deck::say(const QString& text, tables::Tone tone)
{
    m_message = tables::Cell::state(text, tone);
    update();
}

void Deck::follow(tasks::Task* task)
{
    push(new TaskPage(*this, task));
}

QList<tasks::Task*> Deck::tasksInReach() const
{
    QList<tasks::Task*> found = m_fleet.tasks().on(top().subject());
    for (tasks::Task* task : m_fleet.tasks().unfinished()) {
        if (!found.contains(task)) {
            found << task;
        }
    }
    return found;
}

void Deck::openTasks()
{
    const QList<tasks::Task*> all = tasksInReach();
    if (all.size() == 1) {
        follow(all.first());
        return;
    }
    QList<MenuItem> items;
    for (tasks::Task* task : all) {
        const auto open = [this, chosen = QPointer(task)] {
            if (chosen) {
                follow(chosen);
            }
        };
        items << MenuItem{task->title(), task->isFinished() ? task->headline().text : task->activity(), open};
    }
    push(new MenuPage(*this, "Tasks", items));
}

tasks::Prompt* Deck::loginPrompt() const
{
    const std::shared_ptr<fleet::Watch> watch = m_fleet.watch(top().subject());
    return watch && watch->prompt().question() && !m_request && !top().isAsking() ? &watch->prompt()
                                                                                  : nullptr;
}

QList<Binding> Deck::bindings()
{
    QList<Binding> all = top().bindings();
    const std::optional<fleet::Summary> summary = m_fleet.summary(top().subject());
    if (summary && !isOnTask()) {
        all << clusterBindings(*this, *summary);
    }
    if (!tasksInReach().isEmpty() && !isOnTask()) {
        all << Binding{"t", "tasks", [this] { openTasks(); }, m_fleet.tasks().isWorking()};
    }

    const auto command = [this] {
        QStringList names = namesOf(jumpsFor(m_fleet.summary(m_cluster)));
        for (const fleet::Summary& other : m_fleet.summaries()) {
            names << other.cluster.name;
        }
        const auto typed = [this](const QString& text) {
            if (!text.trimmed().isEmpty()) {
                go(text);
            }
        };
        ask({.label = ":", .done = typed, .completions = names});
    };
    const auto help = [this] { push(makeHelpPage(*this, bindings(), jumpsFor(m_fleet.summary(m_cluster)))); };
    all << Binding{":", "go to", command};
    all << Binding{"?", "help", help};
    all << Binding{"esc", "back", [this] { close(&top()); }, m_pages.size() > 1};
    all << Binding{"q", "quit", onQuit};
    return all;
}

void Deck::takeTyped(const Key& key)
{
    const Request request = m_request.value_or(Request());
    const auto completion =
        std::find_if(request.completions.begin(), request.completions.end(),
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
    } else if (key.name == "long-paste") {
        say(QString("Nothing was pasted: the limit is %1 KiB.").arg(KeyReader::longestPaste >> 10),
            tables::Tone::Bad);
    } else if (m_request) {
        takeTyped(key);
    } else if (tasks::Prompt* prompt = loginPrompt()) {
        m_login.take(key, *prompt);
    } else if (top().isAsking()) {
        top().take(key);
    } else {
        const QList<Binding> all = bindings();
        const auto bound = std::find_if(all.begin(), all.end(), [&](const Binding& binding) {
            return binding.key == key.name && binding.run;
        });
        if (bound != all.end()) {
            bound->run();
        } else {
            top().take(key);
        }
    }
}

paint::Element Deck::titleLine(int width) const
{
    if (loginPrompt() != nullptr) {
        return paint::rule("Logging in", {}, width);
    }
    const std::optional<fleet::Summary> summary = m_fleet.summary(top().subject());
    if (summary && m_pages.size() == 2) {
        return frame::viewRule(summary->cluster, currentView(), top(), width);
    }
    return paint::rule(top().title(), top().note(), width);
}

paint::Element Deck::statusLine(int width) const
{
    using namespace paint;
    Elements lines;
    if (!m_message.text.isEmpty()) {
        lines = wrapped((markOf(m_message.tone) + ' ' + m_message.text).simplified().left(4 * width - 40),
                        width - 1, m_message.tone, 1);
    }
    if (m_request) {
        const QString label = ' ' + fitted(m_request->label, std::min(widthOf(m_request->label), width / 2)) +
                              (m_request->label.size() > 1 ? ": " : "");
        lines.push_back(ftxui::hbox({strong(label), m_typed.draw(width - widthOf(label) - 1)}));
    }
    if (!lines.empty()) {
        return ftxui::vbox(lines);
    }
    return frame::taskLine(isOnTask() ? QList<tasks::Task*>() : m_fleet.tasks().unfinished(), width);
}

paint::Elements Deck::footer(int width)
{
    using namespace paint;
    QList<Binding> keys;
    if (m_request) {
        keys = {{"enter", "done"},
                {"esc", "cancel"},
                {"ctrl-u", "clear"},
                {"alt-enter", "new line", {}, m_request->severalLines}};
        const QStringList offered = m_request->completions.filter(
            QRegularExpression('^' + QRegularExpression::escape(m_typed.text())));
        keys << Binding{"tab", fitted(offered.join(' '), width - 6), {}, !offered.isEmpty()};
    } else if (const tasks::Prompt* prompt = loginPrompt()) {
        keys = m_login.bindings(prompt->question().value_or(Question()));
    } else {
        keys = top().isAsking() ? top().bindings() : bindings();
    }
    Elements lines{statusLine(width)};
    lines << frame::keyLines(keys, width);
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
    Elements above = frame::header(m_fleet, top().subject(), currentView(), size.width());
    above.push_back(titleLine(size.width()));
    const tasks::Prompt* prompt = loginPrompt();
    const Element below = ftxui::vbox(footer(size.width()));
    below->ComputeRequirement();
    const QSize room(
        size.width(),
        std::max(size.height() - static_cast<int>(above.size()) - below->requirement().min_y, 1));
    const Element body =
        prompt != nullptr ? m_login.draw(prompt->question().value_or(Question()), room) : top().draw(room);
    return ftxui::vbox({ftxui::vbox(above),
                        ftxui::yframe(body) | ftxui::size(ftxui::HEIGHT, ftxui::EQUAL, room.height()),
                        below});
}

} // namespace hpcdeck::terminal
