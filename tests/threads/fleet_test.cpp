#include "models/actions/slurm_tasks.h"
#include "models/actions/start_task.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QTcpServer>
#include <QTcpSocket>

namespace hpcdeck {

class FleetTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    // It takes connections and says nothing, like a host that hangs.
    QTcpServer m_silent;

    static tasks::Task* drain(fleet::Fleet& fleet, const QString& node)
    {
        const slurm::ActionSet& set = slurm::nodeActions();
        return actions::act(fleet, "slow", set, set.actions.first(), {node}, "fan");
    }

    // Its review needs the connection, for the impact.
    static void awaitStart(tasks::Task* task)
    {
        QVERIFY(eventually([&] { return task->activity() == "Waiting for the connection…"; }));
    }

    void hangUp()
    {
        while (QTcpSocket* socket = m_silent.nextPendingConnection()) {
            socket->abort();
        }
    }

private Q_SLOTS:
    void initTestCase()
    {
        QVERIFY(m_silent.listen(QHostAddress::LocalHost));
        const store::Access access{.host = "127.0.0.1", .port = m_silent.serverPort(), .sshConfig = "none"};
        m_box.services().store.add({.name = "slow", .provider = "attached", .access = access});
    }

    void anActionThatIsStoppedBeforeItsTurnLeavesNoTrace()
    {
        fleet::Fleet fleet(m_box.services());
        QVERIFY(eventually([&] { return fleet.watch("slow") != nullptr; }));
        tasks::Task* stopped = drain(fleet, "n1");
        tasks::Task* next = drain(fleet, "n2");
        QCOMPARE(next->activity(), "Queued behind: Drain n1");
        awaitStart(stopped);
        stopped->cancel();
        QVERIFY(eventually([&] { return stopped->state() == tasks::Task::State::Cancelled; }, 5));

        // The next one is not dropped, and fails with the connection's own error.
        awaitStart(next);
        QVERIFY(eventually([&] {
            hangUp();
            return next->isFinished();
        }));
        QCOMPARE(next->state(), tasks::Task::State::Failed);
        QCOMPARE(m_box.services().journal.entries("slow").size(), 0);
        QVERIFY(eventually([&] { return fleet.summary("slow").value().problems() == 1; }));
    }

    void anActionOnAClusterThatGoesSaysSo()
    {
        fleet::Fleet fleet(m_box.services());
        QVERIFY(eventually([&] { return fleet.watch("slow") != nullptr; }));
        tasks::Task* task = drain(fleet, "n1");
        awaitStart(task);
        m_box.services().store.remove("slow");
        QVERIFY(eventually([&] { return task->isFinished(); }));
        QCOMPARE(task->state(), tasks::Task::State::Failed);
        QVERIFY(fleet.summaries().isEmpty() && !fleet.watch("slow"));
    }
};

SUITE(FleetTest, "fleet")

} // namespace hpcdeck

#include "fleet_test.moc"
