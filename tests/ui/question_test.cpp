#include "models/tasks/task.h"
#include "models/tasks/task_queue.h"
#include "tests/support/suites.h"
#include "ui/desktop/tasks/question_panel.h"
#include "window_driver.h"

#include <QApplication>

namespace hpcdeck {

class QuestionTest : public QObject {
    Q_OBJECT

    static QPushButton* awaitButton(const QWidget& panel, const QString& name, bool isEnabled)
    {
        QPushButton* found = nullptr;
        waitUntil(name + " is shown", [&] {
            found = panel.findChild<QPushButton*>(name);
            return found != nullptr && found->isVisible() && (found->isEnabled() || !isEnabled);
        });
        return found;
    }

private Q_SLOTS:
    void theSecondHalfOfADoubleClickDoesNotAnswerTheNextQuestion()
    {
        const auto work = [](Progress& progress) {
            progress.require({.title = "Change lab?"});
            return tasks::Task::Result{progress.choose(
                {.kind = Question::Kind::Choice, .choices = {{"w", "Drain and wait"}, {"k", "Kill 1 job"}}})};
        };
        tasks::Task task({.work = work});
        desktop::QuestionPanel panel;
        panel.follow(&task.prompt());
        task.start();
        QTest::mouseClick(awaitButton(panel, "Accept", true), Qt::LeftButton);
        QTest::mouseClick(awaitButton(panel, "Kill 1 job", false), Qt::LeftButton);
        QTest::mouseClick(awaitButton(panel, "Decline", false), Qt::LeftButton);
        QVERIFY(task.isAsking());

        QTest::mouseClick(awaitButton(panel, "Drain and wait", true), Qt::LeftButton);
        QVERIFY(eventually([&] { return task.isFinished(); }));
        QCOMPARE(task.result().message, "w");
    }

    void anEnterThatIsRepeatedOrHeldAnswersOnce()
    {
        const auto work = [](Progress& progress) {
            const Question form{
                .kind = Question::Kind::Form,
                .form = {{{.name = "until"}}, [](const FormValues&) { return FormImpact(); }}};
            progress.fillIn(form);
            return tasks::Task::Result{progress.fillIn(form).value("until")};
        };
        tasks::Task task({.work = work});
        desktop::QuestionPanel panel;
        panel.follow(&task.prompt());
        task.start();

        const auto line = [&panel] { return panel.findChildren<QLineEdit*>("until").last(); };
        awaitButton(panel, "Accept", true);
        QTest::keyClick(line(), Qt::Key_Return);
        awaitButton(panel, "Accept", false);
        QTest::keyClick(line(), Qt::Key_Return);
        awaitButton(panel, "Accept", true);
        QKeyEvent held(QEvent::KeyPress, Qt::Key_Return, Qt::NoModifier, {}, true);
        QApplication::sendEvent(line(), &held);
        QVERIFY(task.isAsking());
        QTest::keyClicks(line(), "3d");
        QTest::keyClick(line(), Qt::Key_Return);
        QVERIFY(eventually([&] { return task.isFinished(); }));
        QCOMPARE(task.result().message, "3d");
    }

    void anOpenFormHoldsUpNoOtherTaskAndThenWaitsItsTurn()
    {
        tasks::TaskQueue queue;
        const auto ask = [](Progress& progress) { return progress.require({}), tasks::Task::Result(); };
        const Question form{.kind = Question::Kind::Form, .form = {{{.name = "reason"}}}};
        tasks::Task* first = queue.add({"lab", "First", {"lab"}, ask, form, [](Answer) {}});
        tasks::Task* second = queue.add({"lab", "Second", {"lab"}, ask});
        QVERIFY(first->isFilling() && second->isRunning());
        first->prompt().answer({true});
        QCOMPARE(first->activity(), "Queued behind: Second");
        QVERIFY(eventually([&] { return second->isAsking(); }));
        second->prompt().answer({true});
        QVERIFY(eventually([&] { return first->isRunning(); }));
    }

    void textThatIsCutOrOverlapsIsFound()
    {
        QWidget page;
        QLabel label("A sentence that needs more than one line", &page);
        QPushButton other("Other", &page);
        label.setWordWrap(true);
        label.setGeometry(0, 0, 400, 40);
        other.setGeometry(0, 40, 100, 30);
        page.show();
        QCOMPARE(flawsInText(&label, "It"), QStringList());
        label.resize(60, 20);
        VERIFY_HAS(flawsInText(&label, "It").join(' '), "is cut off");
        label.resize(400, 50);
        VERIFY_HAS(flawsInText(&label, "It").join(' '), "overlaps");
    }
};

SUITE(QuestionTest, "question")

} // namespace hpcdeck

#include "question_test.moc"
