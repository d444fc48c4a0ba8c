#include "models/tasks/task.h"
#include "tests/support/suites.h"
#include "ui/desktop/widgets/question_panel.h"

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
            progress.askForText("A note?", {}, {});
            return tasks::Task::Result{progress.askForText("Until when?", {}, {})};
        };
        tasks::Task task({.work = work});
        desktop::QuestionPanel panel;
        panel.follow(&task.prompt());
        task.start();
        auto* line = panel.findChild<QLineEdit*>("answer");
        awaitButton(panel, "Accept", true);
        QTest::keyClick(line, Qt::Key_Return);
        awaitButton(panel, "Accept", false);
        QTest::keyClick(line, Qt::Key_Return);
        awaitButton(panel, "Accept", true);
        QKeyEvent held(QEvent::KeyPress, Qt::Key_Return, Qt::NoModifier, {}, true);
        QApplication::sendEvent(line, &held);
        QVERIFY(task.isAsking());

        QTest::keyClicks(line, "3d");
        QTest::keyClick(line, Qt::Key_Return);
        QVERIFY(eventually([&] { return task.isFinished(); }));
        QCOMPARE(task.result().message, "3d");
    }
};

SUITE(QuestionTest, "question")

} // namespace hpcdeck

#include "question_test.moc"
