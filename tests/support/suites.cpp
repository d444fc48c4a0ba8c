#include "tests/support/suites.h"

#include "tests/support/sandbox.h"

#include <QElapsedTimer>
#include <QMap>

#include <algorithm>
#include <csignal>

bool QTest::qCompare(const QStringList& actual, const QStringList& expected, const char* actualCode,
                     const char* expectedCode, const char* file, int line)
{
    return qCompare(QDebug::toString(actual), QDebug::toString(expected), actualCode, expectedCode, file,
                    line);
}

namespace hpcdeck {
namespace {

QMap<QString, std::function<QObject*()>>& suites()
{
    static QMap<QString, std::function<QObject*()>> all;
    return all;
}

} // namespace

bool addSuite(const char* name, QObject* (*make)()) noexcept
{
    suites().insert(name, make);
    return true;
}

int runSuite(int argc, char** argv)
{
    std::ignore = signal(SIGPIPE, SIG_IGN);
    // CTest has the real limit.
    qputenv("QTEST_FUNCTION_TIMEOUT", "3600000");
    if (argc == 2 && qstrcmp(argv[1], "--end-shared-home") == 0) {
        endSharedHome();
        return 0;
    }
    if (argc < 2 || !suites().contains(argv[1])) {
        qWarning("Name a suite: %s", qPrintable(suites().keys().join(", ")));
        return 2;
    }
    // Caught, so that the suite is destroyed, and takes its servers with it.
    try {
        const std::unique_ptr<QObject> suite(suites()[argv[1]]());
        return QTest::qExec(suite.get(), argc - 1, argv + 1);
    } catch (const std::exception& error) {
        qWarning("%s", error.what());
        return 1;
    }
}

Error errorOf(const std::function<void()>& work, const char* file, int line)
{
    try {
        work();
    } catch (const Error& error) {
        return error;
    }
    QTest::qFail("Nothing was thrown.", file, line);
    return {"Nothing was thrown.", {}, {}};
}

bool succeeds(const std::function<void()>& work)
{
    try {
        work();
    } catch (const Error&) {
        return false;
    }
    return true;
}

bool eventually(const std::function<bool()>& condition, int seconds)
{
    for (const QDeadlineTimer deadline(seconds * 1000LL); !deadline.hasExpired();) {
        QElapsedTimer clock;
        clock.start();
        if (condition()) {
            return true;
        }
        // A condition that runs commands is asked less often, or it would flood the controller.
        QTest::qWait(static_cast<int>(std::clamp<qint64>(3 * clock.elapsed(), 25, 1000)));
    }
    return false;
}

void waitUntil(const QString& what, const std::function<bool()>& condition, int seconds)
{
    if (!eventually(condition, seconds)) {
        throw Error(QString("Waited %1 s in vain until %2.").arg(seconds).arg(what), {}, {});
    }
}

QString fixture(const QString& name)
{
    return SOURCE_FOLDER "/tests/fixtures/" + name;
}

QString sharedFile(const QString& name)
{
    return SOURCE_FOLDER "/../shared/" + name;
}

} // namespace hpcdeck
