#include "ui/terminal/deck.h"

#include "models/actions/cluster_actions.h"
#include "models/actions/start_task.h"
#include "models/details/cluster_details.h"
#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/terminal/frame.h"
#include "ui/terminal/pages/fleet_page.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/palette_page.h"
#include "ui/terminal/pages/task_page.h"
#include "ui/terminal/pages/text_page.h"
#include "ui/terminal/places.h"

#include <QFileInfo>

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
            m_clicks.clear();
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
        say(task->headline().text, task->headline().tone);
    }
}

void Deck::showTop()
{
    m_clicks.clear();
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
    const auto isView = [](const Page* page) { return page->isView(); };
    const auto last = std::find_if(m_pages.rbegin(), m_pages.rend(), isView);
    return last == m_pages.rend() ? QString() : (*last)->objectName();
}

void Deck::push(Page* page)
{
    constexpr qsizetype deepest = 16;
    m_pages << page;
    // Each view holds its rows. One that only led to another is not needed any more.
    const auto areViews = [](const Page* first, const Page* next) {
        return first->isView() && next->isView();
    };
    const auto oldest = std::adjacent_find(m_pages.cbegin(), m_pages.cend(), areViews);
    if (m_pages.size() > deepest && oldest != m_pages.cend()) {
        m_pages.takeAt(oldest - m_pages.cbegin())->deleteLater();
    }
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
    const std::optional<fleet::Summary> summary = m_fleet.summary(cluster.isEmpty() ? m_cluster : cluster);
    // A cluster that has just been made may not be in the list yet.
    m_wanted = summary ? QString() : cluster;

    const std::optional<Jump> jump = jumpCalled(command.section(' ', 0, 0), summary);
    if (!jump || jump->isView) {
        closeAll();
    }
    if (jump) {
        jump->open(*this, {.argument = command.section(' ', 1)});
    }
}

void Deck::visit(const tables::Link& link)
{
    if (link.cluster == actions::wholeFleet) {
        push(makeFleetTablePage(*this, *tables::viewCalled(link.view)->table, link.filter));
        return;
    }
    const QString cluster = link.cluster.isEmpty() ? m_cluster : link.cluster;
    if (tasks::Task* task = actions::startAboutFinding(m_fleet, cluster, link)) {
        follow(task);
        return;
    }
    const QString name = link.view.isEmpty() ? link.action : link.view;
    const std::optional<Jump> jump = jumpCalled(name, m_fleet.summary(cluster));
    if (jump) {
        jump->open(*this, link);
    } else {
        say("That is no longer possible: the cluster has changed or is gone.", tables::Tone::Warning);
    }
}

void Deck::ask(Request request)
{
    m_typed = LineEditor(request.text, request.masked);
    m_request = std::move(request);
}

void Deck::askWhereToWrite(const QString& suggestion, const std::function<void(const QString&)>& write)
{
    const auto confirm = [this, write](const QString& path) {
        const auto decide = [this, write, path](const QString& typed) {
            if (typed.trimmed().toLower() == "y" || typed.trimmed().toLower() == "yes") {
                write(path);
            } else {
                say("Nothing was written.");
            }
        };
        ask({"It exists. Replace it? [y/N]", decide});
        say(printable(path), tables::Tone::Warning);
    };
    const auto check = [page = QPointer(&top()), write, confirm](const QString& path) {
        const auto exists = [path] { return QFileInfo::exists(path); };
        tasks::inBackground(page, exists, [=](bool isThere) { isThere ? confirm(path) : write(path); });
    };
    ask({"Export to", check, suggestion});
}

void Deck::say(const QString& text, tables::Tone tone)
{
    m_message = tables::Cell::state(prose(text), tone);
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

    const auto search = [this] { push(new PalettePage(*this, top().subject(), m_cluster)); };
    const auto help = [this] { push(makeHelpPage(*this, bindings(), jumpsFor(m_fleet.summary(m_cluster)))); };
    all << Binding{":", "search", search};
    all << Binding{"?", "help", help};
    all << Binding{"esc", "back", [this] { close(&top()); }, m_pages.size() > 1};
    all << Binding{"q", "quit", onQuit};
    return all;
}

QStringList Deck::completions() const
{
    QStringList offered = m_request && m_request->completions ? m_request->completions() : QStringList();
    // They may still be those of an earlier text.
    offered.removeIf(
        [this](const QString& text) { return !text.startsWith(m_typed.text(), Qt::CaseInsensitive); });
    return offered;
}

void Deck::takeTyped(const Key& key)
{
    const Request request = m_request.value_or(Request());
    if (key.name == "enter" || key.name == "esc") {
        m_request.reset();
        QString typed = m_typed.release();
        if (key.name == "enter" && request.done) {
            request.done(std::move(typed));
        } else if (key.name == "esc" && request.edited && typed != request.text) {
            request.edited(request.text);
        }
    } else if (key.name == "tab" && !completions().isEmpty()) {
        m_typed = LineEditor(completions().first());
        request.edited(m_typed.text());
    } else if (m_typed.take(key, request.severalLines) && request.edited) {
        request.edited(m_typed.text());
    }
}

void Deck::take(const Key& key)
{
    m_message = {};
    if (!key.isClick()) {
        const bool isRepeat = std::exchange(m_lastKey, key.name) == key.name;
        const bool goesOn = isRepeat || (isOnTask() && m_fleet.tasks().isWorking());
        const bool isAtQuestion = loginPrompt() != nullptr || (isOnTask() && top().isAsking());
        m_wasLastAtQuestion = isAtQuestion || (m_wasLastAtQuestion && goesOn);
    }
    if (key.name == "ctrl-c") {
        onQuit();
    } else if (key.name == "long-paste") {
        say(QString("Nothing was pasted: the limit is %1 KiB.").arg(KeyReader::longestPaste >> 10),
            tables::Tone::Bad);
    } else if (key.isClick()) {
        // A line that is being typed belongs to the page as it is, so only the keys below it answer.
        if (!m_request || key.at.y() >= m_footTop) {
            m_clicks.take(key);
        }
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

paint::Element Deck::titleLine(int width)
{
    if (loginPrompt() != nullptr) {
        return paint::rule("Logging in", {}, width);
    }
    const std::optional<fleet::Summary> summary = m_fleet.summary(top().subject());
    if (summary && top().isView()) {
        return frame::viewRule(*this, summary->cluster, top(), width);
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
        QStringList offered = completions();
        for (QString& text : offered) {
            text.remove(0, m_typed.text().lastIndexOf(' ') + 1);
        }
        keys << Binding{"tab", fitted(offered.join(' '), width - 6), {}, !offered.isEmpty()};
    } else if (const tasks::Prompt* prompt = loginPrompt()) {
        keys = m_login.bindings(prompt->question().value_or(Question()));
    } else {
        keys = top().isAsking() ? top().bindings() : bindings();
    }
    Elements lines{statusLine(width)};
    lines << frame::keyLines(*this, keys, width);
    // The page keeps its height when the keys change.
    lines.resize(std::max<size_t>(lines.size(), 3), words({}));
    return lines;
}

paint::Element Deck::draw(QSize size)
{
    using namespace paint;
    m_clicks.clear();
    if (size.width() < 40 || size.height() < 12) {
        return ftxui::vbox(wrapped("hpcdeck needs 40 columns and 12 lines. q quits.", size.width()));
    }
    Elements above = frame::header(*this, top().subject(), size.width());
    above.push_back(titleLine(size.width()));
    const tasks::Prompt* prompt = loginPrompt();
    const Element below = ftxui::vbox(footer(size.width()));
    below->ComputeRequirement();
    const QSize room(
        size.width(),
        std::max(size.height() - static_cast<int>(above.size()) - below->requirement().min_y, 1));
    m_footTop = static_cast<int>(above.size()) + room.height();
    const Element body =
        prompt != nullptr ? m_login.draw(prompt->question().value_or(Question()), room) : top().draw(room);
    return ftxui::vbox({ftxui::vbox(above),
                        ftxui::yframe(body) | ftxui::size(ftxui::HEIGHT, ftxui::EQUAL, room.height()),
                        below});
}

} // namespace hpcdeck::terminal
