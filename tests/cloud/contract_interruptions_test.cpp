#include "contract.h"
#include "services/core/files.h"
#include "services/deploy/operation.h"
#include "tests/support/cloud_stand_in.h"
#include "tests/support/suites.h"

#include <csignal>

namespace hpcdeck {

// The first order for each kind of resource is carried out, and gets no answer. The create, and each recovery
// after it, is interrupted there. The cluster must end whole, with nothing billed twice, and leave nothing
// behind.
class ContractInterruptionsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, testedCloud(), "light"};
    QStringList m_awaited;
    qsizetype m_callsSeen = 0;

    // Whether one of the awaited orders has come since it was last asked.
    bool hasNewOrder()
    {
        const QStringList calls = QJsonValue(m_cloud.steer("calls")).toVariant().toStringList();
        const QStringList latest = calls.mid(std::exchange(m_callsSeen, calls.size()));
        return m_awaited.removeIf([&](const QString& order) {
            return !latest.filter(QRegularExpression(order)).isEmpty();
        }) > 0;
    }

    void setFaults(bool stalls)
    {
        QJsonArray faults;
        for (const QJsonValue order : m_cloud.fact("orders").toObject()) {
            m_awaited << '^' + order.toString() + '$';
            faults << QJsonObject{{"call", m_awaited.last()}, {"done", true}, {"stall", stalls}};
        }
        m_callsSeen = m_cloud.steer("calls").size();
        m_cloud.steer("faults", faults);
    }

    void runAndInterrupt(const Command& command, int signal)
    {
        const QString log = m_box.path("run.log");
        Server running(command, log);
        // An order of the run before it may still come in.
        const auto isReached = [&] { return hasNewOrder() && readFile(log).contains("Applying"); };
        const qsizetype awaited = m_awaited.size();
        waitUntil(
            "an order comes", [&] { return isReached() || running.exitCode(); }, 900);
        if (running.exitCode()) {
            hasNewOrder();
            QVERIFY2(m_awaited.size() < awaited, qPrintable("It ended before " + m_awaited.join(", ") +
                                                            ".\n" + readText(log).right(900)));
            return;
        }
        if (signal == SIGKILL) {
            QCOMPARE(kill(readText(deploy::runFolderOf("c") + "/apply.pid").toInt(), SIGKILL), 0);
        } else if (signal == SIGINT) {
            running.signalAll(SIGINT);
            QVERIFY2(eventually([&] { return readFile(log).contains("Stopping OpenTofu"); }, 60),
                     qPrintable(readText(log).right(900)));
        }
        // A provider cannot call a request back, and would wait minutes for its answer.
        waitUntil(
            "it ends", [&] { return m_cloud.steer("release"), running.exitCode().has_value(); }, 900);
        m_cloud.steer("release");
        hasNewOrder();
    }

private Q_SLOTS:
    void initTestCase() { m_cloud.addAccount("prod"); }

    void eachOrderIsRecovered_data()
    {
        QTest::addColumn<int>("signal");
        QTest::newRow("stop") << SIGINT;
        QTest::newRow("kill") << SIGKILL;
        QTest::newRow("lost") << 0;
    }

    void eachOrderIsRecovered()
    {
        QFETCH(int, signal);
        const QStringList recover{"recover", "c", "--yes"};
        setFaults(signal != 0);
        // An elastic node needs the head's credential.
        runAndInterrupt(m_cloud.create({"compute_always_on=0"}), signal);
        while (!m_awaited.isEmpty() && !QTest::currentTestFailed()) {
            runAndInterrupt(hpcdeckCommand(recover), signal);
        }
        if (QTest::currentTestFailed()) {
            return;
        }
        must(recover);
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");
        QCOMPARE(m_cloud.bill(), m_cloud.billWith(2));
        QCOMPARE(json({"cloud", "leftovers", "prod"}), QJsonArray());
        requireDestroyLeavesNothing(m_cloud);
        m_cloud.steer("end");
    }
};

SUITE(ContractInterruptionsTest, "contract_interruptions")

} // namespace hpcdeck

#include "contract_interruptions_test.moc"
