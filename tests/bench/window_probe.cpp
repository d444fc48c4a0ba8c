#include "window_probe.h"

#include "services/core/files.h"
#include "services/core/memory.h"
#include "tests/support/suites.h"
#include "ui/desktop/cluster/cluster_page.h"
#include "ui/desktop/cluster/node_map.h"
#include "ui/desktop/main_window.h"
#include "ui/desktop/widgets/table_view.h"

#include <QApplication>
#include <QLineEdit>
#include <QRegularExpression>

namespace hpcdeck {
namespace {

// Notes the longest time that one event has held the UI thread.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override
    {
        if (QThread::currentThread() != thread()) {
            return QApplication::notify(receiver, event);
        }
        QElapsedTimer clock;
        clock.start();
        const bool handled = QApplication::notify(receiver, event);
        m_longest = std::max(m_longest, clock.nsecsElapsed());
        return handled;
    }

    double takeLongestMs() { return static_cast<double>(std::exchange(m_longest, 0)) / 1e6; }

private:
    qint64 m_longest = 0;
};

int residentMb()
{
    return QRegularExpression(R"(VmRSS:\s*(\d+))").match(readFile("/proc/self/status")).captured(1).toInt() / 1024;
}

void spinUntil(const std::function<bool()>& condition)
{
    while (!condition()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

} // namespace

int probeWindow(int argc, char** argv, const QString& task)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    TimedApplication application(argc, argv);
    keepMemoryLean();
    Services services;
    Fleet fleet(services);
    MainWindow window(fleet, "big");
    window.show();
    spinUntil([&] { return window.findChild<ClusterPage*>() != nullptr && window.findChild<ClusterPage*>()->isVisible(); });
    window.findChild<ClusterPage*>()->showTab("Nodes");
    const auto& map = *static_cast<NodeMap*>(window.findChild<QWidget*>("node map"));
    auto& table = *static_cast<TableView*>(window.findChild<QWidget*>("nodes table"));
    spinUntil([&] { return map.paintedCells() > 0; });

    const auto refresh = [&](int times) {
        for (Watch& watch = *fleet.watch("big"); times > 0; --times) {
            const Snapshot* before = watch.view()->snapshot.get();
            watch.refreshNow();
            spinUntil([&] { return watch.view()->snapshot.get() != before && table.rows().isSettled(); });
        }
    };
    const auto settle = [&] {
        spinUntil([&] { return table.rows().isSettled(); });
        QTest::qWait(50);
    };
    QString figures = QString::number(QDateTime::currentMSecsSinceEpoch()) + ' ' + QString::number(residentMb());
    if (task == "stalls") {
        refresh(1);
        application.takeLongestMs();
        refresh(10);
        figures = QString("refresh %1 ms").arg(application.takeLongestMs(), 0, 'f', 1);
        for (const char* filter : {"c0", "c01", "state:drain", "c[00001-05000]", ""}) {
            QTimer::singleShot(0, [&] { window.findChild<QLineEdit*>("node filter")->setText(filter); });
            QTest::qWait(20);
            settle();
        }
        figures += QString(", filter %1 ms").arg(application.takeLongestMs(), 0, 'f', 1);
        for (int column = 0; column < table.rows().columnCount(); ++column) {
            QTimer::singleShot(0, [&] { table.sortByColumn(column, Qt::DescendingOrder); });
            QTest::qWait(20);
            settle();
        }
        figures += QString(", sort %1 ms").arg(application.takeLongestMs(), 0, 'f', 1);
        if (const QString file = qEnvironmentVariable("HPCDECK_SCREENSHOTS"); !file.isEmpty()) {
            table.sortByColumn(-1, Qt::AscendingOrder);
            settle();
            window.grab().save(makePrivateFolder(file) + "/map.png");
        }
    } else if (task == "memory") {
        QStringList samples;
        for (int done = 250; done <= 1000; done += 250) {
            refresh(250);
            samples << QString("%1 MB after %2").arg(residentMb()).arg(done);
        }
        figures = samples.join(", ");
    }
    return puts(qPrintable(figures)) < 0 ? 1 : 0;
}

} // namespace hpcdeck
