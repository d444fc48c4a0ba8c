#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"
#include "ui/desktop/cluster/node_map.h"
#include "ui/desktop/session/layout.h"
#include "window_driver.h"

#include <QCompleter>

namespace hpcdeck {

// Four daily jobs, from the page of all clusters, in each console by mouse and by keyboard. A step is a
// click, a key, or a typed line; each is marked with its number.
class ThreeStepsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_waiting;
    QString m_why;
    QString m_training;
    std::optional<WindowDriver> m_window;
    std::optional<Terminal> m_terminal;

    WindowDriver& openWindow()
    {
        m_window.reset();
        desktop::layoutMemory().clear();
        WindowDriver& window = m_window.emplace(m_box.services());
        window.awaitRows("fleet", "running");
        return window;
    }

    Terminal& openTerminal()
    {
        Terminal& terminal = m_terminal.emplace(QStringList("tui"));
        terminal.press("", "3 / 4");
        return terminal;
    }

    void makeOverdue()
    {
        m_box.services().store.update("lab", [](Cluster& cluster) {
            cluster.preferences.maxAgeDays = 1;
            cluster.renewed = cluster.renewed.addDays(-2);
        });
    }

    // Of each node of the rack that is drained. It then puts them back in service.
    static QStringList takeReasons()
    {
        const QStringList reasons = each(json({"nodes", "lab", "state:drain"}), "reason");
        must({"node", "resume", "lab", "rack2-[01-04]", "--yes"});
        return reasons;
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "lab", "--provider", "local", "--var", "accounting=false", "--yes"});
        asRoot("lab", "bash -c " + shellQuote(readText(fixture("../support/busy_cluster.sh"))) + " head 4");
        m_box.services().store.add({.name = "site", .provider = "attached"});
        QVERIFY(eventually([] { return json({"jobs", "lab", "ensemble"})[0]["reason"] == "Resources"; }, 90));
        const QJsonValue waiting = json({"jobs", "lab", "ensemble"})[0];
        m_waiting = waiting["id"].toString();
        m_why = waiting["explanation"].toString().left(25).trimmed();
        m_training = json({"jobs", "lab", "gpus>0"})[0]["id"].toString();
        QVERIFY(m_why.size() > 20 && !m_training.isEmpty());
    }

    void cleanup()
    {
        m_window.reset();
        m_terminal.reset();
    }

    void whyAJobWaits()
    {
        WindowDriver* window = &openWindow();
        window->clickCell("fleet", "lab", "Jobs");    // 1
        window->clickCell("jobs", m_waiting, "Name"); // 2
        window->awaitText("job details", m_why);

        window = &openWindow();
        window->press("Ctrl+K");        // 1
        window->type(m_waiting + '\r'); // 2
        window->awaitText("job details", m_why);
        QCOMPARE(window->find<QTableView>("jobs table")->selectionModel()->selectedRows().value(0).data(),
                 m_waiting);

        Terminal* terminal = &openTerminal();
        terminal->click("J jobs", "All jobs"); // 1
        terminal->click("ensemble", m_why);    // 2

        terminal = &openTerminal();
        terminal->press(":", "Search");                         // 1
        terminal->press(m_waiting.toUtf8() + '\r', "esc back"); // 2
        terminal->press("", m_why);
    }

    void whoUsesTheGpus()
    {
        const auto showsOnlyThem = [](WindowDriver& window) {
            const tables::TableModel& rows = window.find<desktop::TableView>("jobs table")->rows();
            window.awaitRows("jobs", "train\tvision");
            return eventually([&] { return rows.rowCount() == 1; });
        };
        WindowDriver* window = &openWindow();
        window->clickCell("fleet", "lab", "GPUs"); // 1
        QVERIFY(showsOnlyThem(*window));

        window = &openWindow();
        window->press("Ctrl+K");    // 1
        window->type("who gpus\r"); // 2
        QVERIFY(showsOnlyThem(*window));

        Terminal* terminal = &openTerminal();
        terminal->click("3 / 4", "train vision"); // 1
        terminal->press("", "1 of");

        terminal = &openTerminal();
        terminal->press(":", "Search");                // 1
        terminal->press("who gpus\r", "train vision"); // 2
        terminal->press("", "1 of");
    }

    void aRackIsDrainedWithAReason()
    {
        const QString command = "State=DRAIN 'Reason=new fans'";
        const QStringList drained(4, "new fans");
        WindowDriver* window = &openWindow();
        window->click("Search"); // 1
        window->type("drain rack2-[01-04] new fans");
        window->clickMatch("Drain 4 nodes"); // 2
        window->awaitText("command", command);
        window->click("Accept"); // 3
        window->awaitText("task title", "(drained)");
        QCOMPARE(takeReasons(), drained);

        window = &openWindow();
        window->press("Ctrl+K");                        // 1
        window->type("drain rack2-[01-04] new fans\r"); // 2
        window->awaitText("command", command);
        window->acceptByKey(); // 3
        window->awaitText("task title", "(drained)");
        QCOMPARE(takeReasons(), drained);

        Terminal* terminal = &openTerminal();
        terminal->click(": search", "Search"); // 1
        terminal->type("drain rack2-[01-04] new fans");
        terminal->press("", "· new fans");
        terminal->click("Drain 4 nodes", "Drain? [y/n]"); // 2
        terminal->click("y drain", "(drained)");          // 3
        QCOMPARE(takeReasons(), drained);

        terminal = &openTerminal();
        terminal->press(":", "Search");                                    // 1
        terminal->press("drain rack2-[01-04] new fans\r", "Drain? [y/n]"); // 2
        terminal->press("y", "(drained)");                                 // 3
        QCOMPARE(takeReasons(), drained);
    }

    void anOverduePasswordIsRenewed()
    {
        makeOverdue();
        WindowDriver* window = &openWindow();
        window->click("Renew"); // 1
        window->awaitText("task title", "Renewed to version 2", 120);

        makeOverdue();
        window = &openWindow();
        window->press("Ctrl+K"); // 1
        window->type("renew\r"); // 2
        window->acceptByKey();   // 3
        window->awaitText("task title", "Renewed to version 3", 120);

        makeOverdue();
        Terminal* terminal = &openTerminal();
        terminal->click("f findings", "enter renew");       // 1
        terminal->click("enter renew", "Renew? [y/n]");     // 2
        terminal->click("y renew", "Renewed to version 4"); // 3

        makeOverdue();
        terminal = &openTerminal();
        terminal->press(":", "Search");               // 1
        terminal->press("renew\r", "Renew? [y/n]");   // 2
        terminal->press("y", "Renewed to version 5"); // 3
        QVERIFY(m_box.vaultsPasswordLogsIn("lab"));
    }

    void vaultsCheckOffersTheRenewalAndThenForgetsIt()
    {
        makeOverdue();
        WindowDriver& window = openWindow();
        window.go(":vault");
        window.awaitText("vault tree", "secret");
        window.click("Check");
        window.click("Renew");
        window.awaitText("task title", "Renewed to version", 120);
        window.click("Go back");
        window.find<QWidget>("vault tree");
        window.awaitText("task title", "Vault and the clusters agree");
        QVERIFY(!window.isShown("Renew"));
    }

    void linksLeadOnAndBackReturns()
    {
        WindowDriver& window = openWindow();
        window.clickCell("fleet", "lab", "GPUs");
        window.clickCell("jobs", m_training, "Where, or why it waits");
        QCOMPARE(window.find<QLineEdit>("node filter")->text(), "node:gpu01");
        window.clickCell("nodes", "gpu01", "CPUs");
        QCOMPARE(window.find<QLineEdit>("job filter")->text(), "node:gpu01");
        window.press("Alt+Left");
        window.awaitText("node filter", "node:gpu01");
        window.click("Go back");
        window.awaitText("job filter", "gpus>0");
        window.click("Go back");
        window.find<QWidget>("fleet table");
        QVERIFY(!window.find<QWidget>("Go back")->isEnabled());

        Terminal& terminal = openTerminal();
        terminal.click("3 / 4", "train vision");
        terminal.click("train", "Show its nodes", Qt::RightButton);
        terminal.click("Show its nodes", "Nodes /node:gpu01");
        terminal.press("\x1b", "train vision");
        terminal.press("\x1b", "2 clusters ─");
    }

    void aRacksMenuDrainsItAndTheTabsStayPut()
    {
        WindowDriver& window = openWindow();
        window.clickCell("fleet", "lab", "Nodes");
        auto* map = window.find<desktop::NodeMap>("node map");
        QVERIFY(eventually([&] { return !map->titleOf("rack2").isNull(); }));
        const QWidget* tabs = window.find<QWidget>("qt_tabwidget_tabbar");
        const QPoint before = tabs->mapToGlobal(QPoint());
        window.rightClick(map, map->titleOf("rack2").center());
        window.pick("Drain…");
        window.type("reason", "by the map\r");
        window.awaitText("command", "rack2-[01-04]");
        QCOMPARE(tabs->mapToGlobal(QPoint()), before);
        QVERIFY(window.find<QWidget>("nodes table")->height() > 50);
        window.click("Accept");
        window.awaitText("task title", "(drained)");
        QCOMPARE(tabs->mapToGlobal(QPoint()), before);
        QCOMPARE(takeReasons(), QStringList(4, "by the map"));
    }

    void columnsAndFiltersAreRememberedByBothConsoles()
    {
        WindowDriver& window = openWindow();
        window.clickCell("fleet", "lab", "Jobs");
        window.awaitRows("jobs", "ensemble");
        window.pick("Memory", "View");
        window.pick("Partition", "View");
        auto* filter = window.find<QLineEdit>("job filter");
        filter->setFocus();
        window.type("job filter", "user:vi");
        QVERIFY(eventually([&] { return filter->completer()->currentCompletion() == "user:vision"; }));
        window.type("job filter", "mem>=200G gpus>0\r");
        window.pick("Save this filter", "View");
        m_window.reset();

        Terminal& terminal = openTerminal();
        terminal.press(":lab jobs\rF", "mem>=200G gpus>0 saved");
        terminal.press("\r", "200.0 GiB");
        QVERIFY(!terminal.screen().contains("PARTITION"));
        terminal.press("/\x15partition:gpo\r", "Did you mean gpu?");
        terminal.press("/\x15state:pen", "tab state:pending");
        terminal.press("\t\r", "Jobs /state:pending");
    }

    void everyViewFitsTheSmallestWindow()
    {
        WindowDriver& window = openWindow();
        for (const auto& [typed, shown] :
             QList<std::pair<QString, QString>>{{"lab overview", "Jobs chart"},
                                                {"lab partitions", "partitions table"},
                                                {"lab credentials", "handover"},
                                                {"lab settings", "timeout"},
                                                {"all nodes", "nodes table"},
                                                {"findings", "findings table"},
                                                {"journal", "journal table"},
                                                {"preferences", "theme"},
                                                {"attach", "host"},
                                                {"lab change", "compute_node_count"}}) {
            window.press("Ctrl+K");
            window.type(typed + '\r');
            QVERIFY(window.find<QWidget>(shown)->isVisible());
        }
    }

    void commandsSpanAllClusters()
    {
        m_box.services().store.remove("site");
        const QJsonValue rows = json({"jobs", "--all", "gpus>0 mem>=100G time<2h"});
        QCOMPARE(each(rows, "cluster"), QStringList("lab"));
        QCOMPARE(rows[0]["gpus"], 3);
        VERIFY_HAS(must({"nodes", "lab", "state:idel"}, 2), "Did you mean idle?");
    }
};

SUITE(ThreeStepsTest, "three_steps")

} // namespace hpcdeck

#include "three_steps_test.moc"
