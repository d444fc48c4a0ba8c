#pragma once

#include "models/fleet/fleet.h"
#include "ui/terminal/page.h"
#include "ui/terminal/question_view.h"
#include "ui/terminal/screen/clicks.h"
#include "ui/terminal/screen/line_editor.h"

namespace hpcdeck::terminal {

// A line to type at the foot of the screen.
struct Request {
    QString label;
    std::function<void(QString)> done;
    QString text;
    // Hears each edit. Esc then brings back the first text.
    std::function<void(const QString&)> edited;
    // Whole texts that go on from what is typed.
    std::function<QStringList()> completions;
    bool masked = false;
    bool severalLines = false;
};

// The terminal console apart from its terminal: the stack of pages, the frame around the top one, and where
// each key goes.
class Deck : public QObject {
public:
    // It opens on `cluster`, if given. `notice` says why there is none yet.
    Deck(fleet::Fleet& fleet, QString cluster = {}, QString notice = {});
    ~Deck() override;

    void take(const Key& key);
    paint::Element draw(QSize size);

    std::function<void()> onChange;
    std::function<void()> onQuit;
    // Lends the terminal to a program.
    std::function<void(const QStringList& words)> onShell;

    // For the pages.
    fleet::Fleet& fleet() const { return m_fleet; }
    Services& services() const { return m_fleet.services(); }
    Clicks& clicks() { return m_clicks; }
    void update() const;
    void push(Page* page);
    // Takes that page off, with all that lie on it.
    void close(const Page* page);
    // Leaves the list of clusters.
    void closeAll() { close(m_pages.value(1)); }
    // Goes to a place by its name, such as "nodes" or "new local". A view takes the place of all open pages.
    // Those of a cluster are about `cluster`, or the last one seen.
    void go(const QString& command, const QString& cluster = {});
    // Opens it over the pages that are open, so that Esc returns.
    void visit(const tables::Link& link);
    void ask(Request request);
    // Asks for a path, and then whether to replace a file that is there.
    void askWhereToWrite(const QString& suggestion, const std::function<void(const QString&)>& write);
    void say(const QString& text, tables::Tone tone = tables::Tone::Plain);
    void follow(tasks::Task* task);
    bool isOnTop(const Page* page) const { return page == &top(); }
    // Whether the operator has done nothing since a key for a question, but press keys at its task.
    bool wasLastAtQuestion() const { return m_wasLastAtQuestion; }
    // The name of the view that was opened last.
    QString currentView() const;
    const QString& notice() const { return m_notice; }

private:
    Page& top() const { return *m_pages.last(); }
    void followFleet();
    // Draws again where a time on screen has moved on.
    void tick();
    void reportOutcome(const tasks::Task* task);
    void showTop();
    bool isOnTask() const;
    // Those of the top page's subject, and all others that have not ended.
    QList<tasks::Task*> tasksInReach() const;
    void openTasks();
    tasks::Prompt* loginPrompt() const;
    QList<Binding> bindings();
    QStringList completions() const;
    void takeTyped(const Key& key);
    paint::Element titleLine(int width);
    paint::Elements footer(int width);
    paint::Element statusLine(int width) const;

    fleet::Fleet& m_fleet;
    QList<Page*> m_pages;
    QString m_cluster; // The last one seen.
    QString m_wanted;
    QString m_notice;
    bool m_started = false;
    std::optional<Request> m_request;
    LineEditor m_typed;
    Clicks m_clicks;
    int m_footTop = 0;
    QuestionView m_login{*this};
    QString m_lastKey;
    bool m_wasLastAtQuestion = false;
    tables::Cell m_message;
    QTimer m_clock;
    QString m_age;
};

} // namespace hpcdeck::terminal
