#include "models/tasks/task_queue.h"
#include "tests/support/suites.h"

#include <QSignalSpy>

#include <atomic>

namespace hpcdeck {

class TaskQueueTest : public QObject {
    Q_OBJECT

    using Task = tasks::Task;

    // Work that notes its start, and then waits for a yes or a no.
    Task::Spec asking(const QString& title, const QStringList& claims)
    {
        const auto work = [this, title](Progress& progress) {
            ++m_started;
            progress.require({.title = title + '?'});
            return Task::Result{title + " is done."};
        };
        return {"lab", title, claims, work};
    }

    static void finish(Task* task)
    {
        QVERIFY(eventually([&] { return task->isAsking(); }));
        task->prompt().answer({true});
        QVERIFY(eventually([&] { return task->isFinished(); }));
    }

    std::atomic_int m_started = 0;

private Q_SLOTS:
    void init() { m_started = 0; }

    void thoseThatConflictWaitInSightAndRunInOrder()
    {
        tasks::TaskQueue queue;
        Task* first = queue.add(asking("First", {"a"}));
        Task* second = queue.add(asking("Second", {"a", "b"}));
        Task* third = queue.add(asking("Third", {"b"}));
        Task* beside = queue.add(asking("Beside", {"c"}));
        QCOMPARE(queue.on("lab"), QList({first, second, third, beside}));
        QCOMPARE(second->activity(), "Queued behind: First");
        QCOMPARE(third->activity(), "Queued behind: Second");

        finish(beside);
        QVERIFY(second->isQueued() && third->isQueued());
        finish(first);
        QVERIFY(second->isRunning() && third->isQueued());
        finish(second);
        finish(third);
        QCOMPARE(third->result().message, "Third is done.");
        QCOMPARE(m_started, 4);
        QVERIFY(!queue.isWorking());
    }

    void oneThatIsStoppedInTheQueueNeverRuns()
    {
        tasks::TaskQueue queue;
        Task* first = queue.add(asking("First", {"a"}));
        Task* stopped = queue.add(asking("Stopped", {"a"}));
        Task* last = queue.add(asking("Last", {"a"}));
        stopped->cancel();
        QCOMPARE(stopped->state(), Task::State::Cancelled);
        QCOMPARE(last->activity(), "Queued behind: First");
        finish(first);
        finish(last);
        QCOMPARE(m_started, 2);
    }

    void stoppingAllStartsNone()
    {
        tasks::TaskQueue queue;
        queue.add(asking("First", {"a"}));
        queue.add(asking("Second", {"a"}));
        queue.cancelAll();
        QVERIFY(eventually([&] { return !queue.isWorking(); }));
        QCOMPARE(m_started, 1);
    }

    void aFailureStaysInSightWhenTheNextOneStarts()
    {
        tasks::TaskQueue queue;
        Task* failed = queue.add(
            {"lab", "Failing", {"a"}, [](Progress&) -> Task::Result { throw Error("It broke.", {}, {}); }});
        Task* next = queue.add(asking("Next", {"a"}));
        finish(next);
        QCOMPARE(queue.on("lab"), QList({failed, next}));
        QCOMPARE(failed->headline().text, "It broke.");
        queue.dismiss(failed);
        QCOMPARE(queue.on("lab"), QList({next}));
    }

    void nothingWaitsForAnAnswerOnceNobodyIsThere()
    {
        tasks::TaskQueue queue;
        const auto persistent = [](Progress& progress) {
            const bool agreed = progress.ask({}).accepted || progress.ask({}).accepted;
            return Task::Result{agreed ? "yes" : "no"};
        };
        Task* open = queue.add({"lab", "Open", {"a"}, persistent});
        Task* queued = queue.add({"lab", "Queued", {"a"}, persistent});
        QVERIFY(eventually([&] { return open->isAsking(); }));
        queue.leaveUnattended();
        Task* later = queue.add({"other", "Later", {}, persistent});
        QVERIFY(eventually([&] { return !queue.isWorking(); }));
        for (const Task* task : {open, queued, later}) {
            QCOMPARE(task->result().message, "no");
        }
    }

    void outputShowsWhileItRunsAndIsBounded()
    {
        tasks::TaskQueue queue;
        const auto flood = [](Progress& progress) {
            progress.output("one\ntwo");
            progress.require({});
            for (int line = 0; line < 50'000; ++line) {
                progress.output(QString::number(line));
            }
            return Task::Result();
        };
        Task* task = queue.add({.subject = "lab", .work = flood});
        QVERIFY(eventually([&] { return task->isAsking(); }));
        QCOMPARE(task->outputLines(), QStringList({"one", "two"}));
        finish(task);
        QCOMPARE(task->outputLines().size(), tasks::TaskOutput::mostLines + 1);
        QCOMPARE(task->outputLines().first(), "(48,002 earlier lines left out)");
        QCOMPARE(task->outputLines().last(), "49999");
    }
};

SUITE(TaskQueueTest, "task_queue")

} // namespace hpcdeck

#include "task_queue_test.moc"
