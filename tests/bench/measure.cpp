#include "measure.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/sandbox.h"

#include <QDir>
#include <QElapsedTimer>

namespace hpcdeck {

double timeOf(const std::function<void()>& work)
{
    QElapsedTimer clock;
    clock.start();
    work();
    return static_cast<double>(clock.nsecsElapsed()) / 1e9;
}

QList<double> race(const QList<Command>& commands, int rounds)
{
    QList<QList<double>> times(commands.size());
    for (int round = 0; round < rounds; ++round) {
        for (qsizetype index = 0; index < commands.size(); ++index) {
            times[index] << timeOf([&] { must(commands[index]); });
        }
    }
    QList<double> medians;
    for (QList<double>& own : times) {
        std::sort(own.begin(), own.end());
        medians << own[own.size() / 2];
    }
    return medians;
}

double processorMs(int process)
{
    double total = 0;
    const QString threads = QString("/proc/%1/task/").arg(process);
    for (const QString& thread : QDir(threads).entryList({"[0-9]*"}, QDir::Dirs)) {
        QFile figures(threads + thread + "/schedstat");
        total += figures.open(QFile::ReadOnly) ? figures.readAll().split(' ').first().toDouble() / 1e6 : 0;
    }
    return total;
}

QString sshConfigFor(Sandbox& box, const QString& cluster)
{
    asRoot(cluster,
           "echo " + shellQuote(readText(box.newKey("key") + ".pub")) + " >>/etc/ssh/admin_keys/simpladmin");
    const store::Access head = box.cluster(cluster).access;
    box.write("known", QString("[127.0.0.1]:%1 %2\n").arg(head.port).arg(head.headKey).toUtf8());
    return box.write("config", QString("HostName 127.0.0.1\nPort %1\nUser simpladmin\nIdentityFile "
                                       "\"%2/key\"\nUserKnownHostsFile \"%2/known\"\n")
                                   .arg(head.port)
                                   .arg(box.path())
                                   .toUtf8());
}

void report(const QString& what, const QString& figures)
{
    std::ignore = printf("%-44s %s\n", qPrintable(what), qPrintable(figures));
    std::ignore = fflush(stdout);
}

QString seconds(double value)
{
    return QString::number(value, 'f', value < 10 ? 2 : 0) + " s";
}

QString ratio(double ours, double peers)
{
    return ours * 10 < peers ? QString("1/%1").arg(qRound(peers / ours))
                             : QString::number(ours / peers, 'f', 2) + " x";
}

} // namespace hpcdeck
