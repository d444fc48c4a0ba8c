#include "tests/support/thread_watch.h"

#include <QCoreApplication>
#include <QLoggingCategory>
#include <QThread>

#include <mutex>

namespace hpcdeck {
namespace {

std::mutex callsMutex;
QStringList uiCalls;
int otherCalls = 0;

void noteCall(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message)
{
    const std::scoped_lock lock(callsMutex);
    if (type != QtDebugMsg) {
        std::ignore = fprintf(stderr, "%s\n", qPrintable(message));
    } else if (QThread::currentThread() == QCoreApplication::instance()->thread()) {
        uiCalls << message;
    } else {
        ++otherCalls;
    }
}

} // namespace

ThreadWatch::ThreadWatch() : m_before(qInstallMessageHandler(noteCall))
{
    {
        const std::scoped_lock lock(callsMutex);
        uiCalls.clear();
        otherCalls = 0;
    }
    QLoggingCategory::setFilterRules(
        "hpcdeck.store=true\nhpcdeck.vault=true\nhpcdeck.ssh=true\nhpcdeck.process=true");
}

ThreadWatch::~ThreadWatch()
{
    QLoggingCategory::setFilterRules({});
    qInstallMessageHandler(m_before);
}

QStringList ThreadWatch::callsOnUiThread() const
{
    const std::scoped_lock lock(callsMutex);
    return uiCalls;
}

int ThreadWatch::callsElsewhere() const
{
    const std::scoped_lock lock(callsMutex);
    return otherCalls;
}

} // namespace hpcdeck
