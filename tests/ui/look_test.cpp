#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "ui/desktop/widgets/chart.h"
#include "ui/desktop/widgets/table_view.h"
#include "window_driver.h"

#include <QApplication>
#include <QScrollBar>

namespace hpcdeck {

class LookTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    // As WCAG 2 defines it.
    static double contrastOf(const QColor& first, const QColor& second)
    {
        const auto luminance = [](const QColor& colour) {
            const auto linear = [](double part) {
                return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
            };
            return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) +
                   0.0722 * linear(colour.blueF());
        };
        const double ratio = (luminance(first) + 0.05) / (luminance(second) + 0.05);
        return std::max(ratio, 1 / ratio);
    }

private Q_SLOTS:
    void everyInkMeetsWcagAaOnEveryPaper()
    {
        QCOMPARE(qRound(contrastOf(Qt::black, Qt::white)), 21);
        using enum tables::Tone;
        for (const char* theme : {"light", "dark"}) {
            desktop::applyTheme(theme);
            const QPalette palette = QApplication::palette();
            QList<QColor> inks{palette.placeholderText().color(), palette.link().color()};
            for (const tables::Tone tone : {Plain, Muted, Good, Busy, Warning, Bad}) {
                inks << desktop::colourOf(tone);
            }
            for (const QColor& ink : std::as_const(inks)) {
                for (const auto paper :
                     {QPalette::Window, QPalette::Base, QPalette::AlternateBase, QPalette::Highlight}) {
                    const QString pair = ink.name() + " on " + palette.color(paper).name();
                    QVERIFY2(contrastOf(ink, palette.color(paper)) >= 4.5, qPrintable(pair));
                }
            }
        }
    }

    void aReasonIsNotCutWhileThereIsRoom()
    {
        const QByteArray reason = "The second power supply has failed";
        desktop::TableView table("nodes");
        table.resize(2000, 300);
        table.show();
        table.rows().setTable(
            tableCalled("nodes", snapshotOf(nodeText("n1", {"State=IDLE+DRAIN", "Reason=" + reason}))));
        QVERIFY(eventually([&] { return table.rows().rowCount() == 1; }));
        const int last = table.rows().columnCount() - 1;
        const int needed = table.fontMetrics().horizontalAdvance(reason) + desktop::apart;
        // What the other columns take where all is roomy. The reason gets its room from their gaps and bars.
        const int others = table.columnViewportPosition(last);
        table.resize(others + needed - 100, 300);
        QVERIFY(eventually([&] { return table.columnViewportPosition(last) < others; }));
        QVERIFY(table.columnWidth(last) >= needed);
        QVERIFY(table.columnViewportPosition(last) + needed <= table.viewport()->width());
    }

    void aChartTellsTheValueUnderThePointer()
    {
        desktop::Chart chart("CPUs");
        chart.setSeries({{.name = "allocated", .points = {{0, 1200}, {300, 40}, {600, 7}}}}, 2000);
        chart.show();
        VERIFY_HAS(chart.accessibleDescription(), "7 allocated");
        QTest::mouseMove(chart.windowHandle(), {40, 80});
        QVERIFY(eventually([&] { return chart.accessibleDescription().startsWith("1,200 allocated at"); }));
    }

    void theWizardKeepsItsChoicesAcrossAVisitToSettings()
    {
        WindowDriver driver(m_box.services());
        driver.click("Try it locally");
        driver.type("name", "kept");
        driver.click("Next");
        driver.type("compute_node_count", "7");
        for (const char* wayBack : {"Go back", "New cluster"}) {
            driver.go(":settings");
            driver.find<QWidget>("theme");
            driver.click(wayBack);
            QCOMPARE(driver.find<QLineEdit>("compute_node_count")->text(), "7");
        }
        driver.click("Back");
        QCOMPARE(driver.find<QLineEdit>("name")->text(), "kept");
    }
};

SUITE(LookTest, "look")

} // namespace hpcdeck

#include "look_test.moc"
