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

int residentMb(const QString& figure = "VmRSS")
{
    return QRegularExpression(figure + R"(:\s*(\d+))")
               .match(readFile("/proc/self/status"))
               .captured(1)
               .toInt() /
           1024;
}

void spinUntil(const std::function<bool()>& condition)
{
    while (!condition()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

// A window on the cluster "big", at one of its tables.
class Probe {
public:
    Probe(TimedApplication& application, fleet::Fleet& fleet, const QString& view)
        : m_application(application), m_fleet(fleet), m_window(fleet, "big")
    {
        m_window.show();
        const auto page = [this] { return m_window.findChild<desktop::ClusterPage*>(); };
        spinUntil([&] { return page() != nullptr && page()->isVisible(); });
        page()->reveal({.view = view, .options = {{"since", "30d"}}});
        m_table = static_cast<desktop::TableView*>(m_window.findChild<QWidget*>(view + " table"));
    }

    // The clock at the first map and at the fresh one, and the megabytes then.
    QString start()
    {
        const auto& map = *static_cast<desktop::NodeMap*>(m_window.findChild<QWidget*>("node map"));
        spinUntil([&] { return map.paintedCells() > 0; });
        const qint64 first = QDateTime::currentMSecsSinceEpoch();
        awaitFirstRefresh();
        m_window.repaint();
        return QString("%1 %2 %3").arg(first).arg(QDateTime::currentMSecsSinceEpoch()).arg(residentMb());
    }

    QString stalls(const QString& noun, const QStringList& filters, int fewestRows = 1)
    {
        awaitFirstRefresh();
        spinUntil([&] { return m_table->rows().rowCount() >= fewestRows; });
        refresh(1);
        m_application.takeLongestMs();
        refresh(10);
        QString figures = QString("refresh %1 ms").arg(m_application.takeLongestMs(), 0, 'f', 1);
        for (const QString& filter : filters) {
            inEventLoop([&] { m_window.findChild<QLineEdit*>(noun + " filter")->setText(filter); });
        }
        figures += QString(", filter %1 ms").arg(m_application.takeLongestMs(), 0, 'f', 1);
        for (int column = 0; column < m_table->rows().columnCount(); ++column) {
            inEventLoop([&] { m_table->sortByColumn(column, Qt::DescendingOrder); });
        }
        figures +=
            QString(", sort %1 ms; %2 MB").arg(m_application.takeLongestMs(), 0, 'f', 1).arg(residentMb());
        if (const QString folder = qEnvironmentVariable("HPCDECK_SCREENSHOTS"); !folder.isEmpty()) {
            inEventLoop([&] { m_table->sortByColumn(-1, Qt::AscendingOrder); });
            m_window.grab().save(makePrivateFolder(folder) + '/' + noun + "s.png");
        }
        return figures;
    }

    QString memory()
    {
        awaitFirstRefresh();
        QStringList samples;
        for (int done = 250; done <= 1000; done += 250) {
            refresh(250);
            samples << QString("%1 MB after %2").arg(residentMb()).arg(done);
        }
        return samples.join(", ");
    }

private:
    void awaitFirstRefresh()
    {
        spinUntil([this] { return m_fleet.view("big") && m_table->rows().isSettled(); });
    }

    void refresh(int times)
    {
        for (fleet::Watch& watch = *m_fleet.watch("big"); times > 0; --times) {
            const slurm::Snapshot* before = watch.view()->snapshot.get();
            watch.refreshNow();
            spinUntil([&] { return watch.view()->snapshot.get() != before && m_table->rows().isSettled(); });
        }
    }

    // So that it is timed, with all that follows from it.
    void inEventLoop(const std::function<void()>& work)
    {
        QTimer::singleShot(0, work);
        QTest::qWait(20);
        spinUntil([this] { return m_table->rows().isSettled(); });
        QTest::qWait(50);
    }

    TimedApplication& m_application;
    fleet::Fleet& m_fleet;
    desktop::MainWindow m_window;
    desktop::TableView* m_table = nullptr;
};

QString probeFleet(fleet::Fleet& fleet)
{
    desktop::MainWindow window(fleet);
    window.show();
    spinUntil([&] {
        const QList<fleet::Summary> all = fleet.summaries();
        return !all.isEmpty() && std::all_of(all.begin(), all.end(), std::mem_fn(&fleet::Summary::isHealthy));
    });
    const std::clock_t before = std::clock();
    // From the first round of refreshes until the third after it has ended.
    const std::chrono::seconds span(190);
    QEventLoop idle;
    QTimer::singleShot(span, Qt::PreciseTimer, &idle, &QEventLoop::quit);
    idle.exec();
    const double share = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / span.count();
    return QString("%1% of a core, %2 MB").arg(share * 100, 0, 'f', 2).arg(residentMb());
}

QString figuresOf(const QString& task, TimedApplication& application, fleet::Fleet& fleet)
{
    if (task == "fleet") {
        return probeFleet(fleet);
    }
    if (task == "jobs") {
        return Probe(application, fleet, "jobs").stalls("job", {"1", "12", "state:pending", "user:root", ""});
    }
    if (task == "shares") {
        return Probe(application, fleet, task).stalls("association", {"u1", "account:a7", ""}, 5000);
    }
    if (task == "users") {
        return Probe(application, fleet, task).stalls("user", {"u1", "account:a7", ""}, 1000);
    }
    if (task == "history") {
        const QStringList filters{"run-1", "state:failed", "user:simpladmin time>1h", ""};
        const QString figures = Probe(application, fleet, "history").stalls("run", filters, 100'000);
        return figures + QString(", and %1 MB at the most").arg(residentMb("VmHWM"));
    }
    Probe probe(application, fleet, "nodes");
    if (task == "stalls") {
        return probe.stalls("node", {"c0", "c01", "state:drain", "c[00001-05000]", ""});
    }
    return task == "memory" ? probe.memory() : probe.start();
}

} // namespace

int probeWindow(int argc, char** argv, const QString& task)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    TimedApplication application(argc, argv);
    keepMemoryLean();
    Services services;
    fleet::Fleet fleet(services);
    return puts(qPrintable(figuresOf(task, application, fleet))) < 0 ? 1 : 0;
}

} // namespace hpcdeck
