#include "models/tables/registry.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "ui/desktop/cluster/nodes_tab.h"
#include "window_driver.h"

#include <QComboBox>

namespace hpcdeck {

class NodeMapTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private Q_SLOTS:
    void showsEveryNodeAndSharesTheTablesSelection()
    {
        fleet::Fleet fleet(m_box.services());
        desktop::NodesTab tab(fleet, "c", *tables::viewCalled("nodes")->table);
        tab.resize(1030, 600);
        tab.show();
        tab.present({}, std::make_shared<monitor::View>(monitor::View{snapshotOf(manyNodesText(10'000))}));
        auto& map = *static_cast<desktop::NodeMap*>(tab.findChild<QWidget*>("node map"));
        auto& table = *static_cast<desktop::TableView*>(tab.findChild<QWidget*>("nodes table"));
        QVERIFY(eventually([&] { return map.paintedCells() == 10'000; }));
        QVERIFY(map.rect().contains(map.cellOf("gpu10000")));

        QTest::mousePress(&map, Qt::LeftButton, {}, map.cellOf("c00002").center());
        QTest::mouseRelease(&map, Qt::LeftButton, {}, map.cellOf("c00004").center());
        QCOMPARE(table.rows().selectedKeys(), QStringList({"c00002", "c00003", "c00004"}));
        table.sortByColumn(0, Qt::DescendingOrder);
        QVERIFY(eventually([&] { return table.rows().isSettled(); }));
        QCOMPARE(table.selectionModel()->selectedRows().value(0).data(), "c00004");

        auto* filter = tab.findChild<QLineEdit*>("node filter");
        QTest::keyClicks(filter, "c[00007-00008]\r");
        QVERIFY(eventually([&] { return table.rows().selectedKeys() == QStringList{"c00008", "c00007"}; }));

        const auto colourOfCell = [&](const QString& node) {
            return map.grab().toImage().pixelColor(map.cellOf(node).center());
        };
        filter->clear();
        QVERIFY(eventually([&] { return table.rows().isSettled(); }));
        QCOMPARE(colourOfCell("c00002"), colourOfCell("gpu09002"));
        tab.findChild<QComboBox*>("Colour")->setCurrentText("GPU use");
        QVERIFY(colourOfCell("c00002") != colourOfCell("gpu09002"));
    }

    void theWatchesKnowWhenNobodyCanSeeTheWindow()
    {
        fleet::Fleet fleet(m_box.services());
        desktop::MainWindow window(fleet);
        window.show();
        QVERIFY(QTest::qWaitForWindowExposed(&window));
        for (const auto putAway : {&QWidget::showMinimized, &QWidget::hide}) {
            (window.*putAway)();
            QVERIFY(eventually([&] { return !fleet.watches().isVisible(); }));
            window.showNormal();
            QVERIFY(eventually([&] { return fleet.watches().isVisible(); }));
        }
    }

    void theFirstStartPageSaysWhyThereIsNoCluster()
    {
        WindowDriver driver(m_box.services(), "no <b>namespaces</b> here");
        QVERIFY(eventually([&] { return driver.allText().contains("no <b>namespaces</b> here"); }));
        driver.click("Attach a cluster");
        driver.type("name", "x");
        driver.type("host", "a b");
        driver.click("Next");
        driver.awaitText("host note", "is not a host");
        QCOMPARE(driver.find<QLineEdit>("host")->text(), "a b");
    }
};

SUITE(NodeMapTest, "node_map")

} // namespace hpcdeck

#include "node_map_test.moc"
