#include "services/core/log.h"

#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QCoreApplication>

#include <mutex>
#include <unistd.h>

namespace hpcdeck::logs {

Q_LOGGING_CATEGORY(process, "hpcdeck.process", QtWarningMsg)
Q_LOGGING_CATEGORY(ssh, "hpcdeck.ssh", QtWarningMsg)
Q_LOGGING_CATEGORY(vault, "hpcdeck.vault", QtWarningMsg)
Q_LOGGING_CATEGORY(tofu, "hpcdeck.tofu", QtWarningMsg)
Q_LOGGING_CATEGORY(slurm, "hpcdeck.slurm", QtWarningMsg)
Q_LOGGING_CATEGORY(store, "hpcdeck.store", QtWarningMsg)
Q_LOGGING_CATEGORY(deploy, "hpcdeck.deploy", QtWarningMsg)
Q_LOGGING_CATEGORY(monitor, "hpcdeck.monitor", QtWarningMsg)
Q_LOGGING_CATEGORY(tasks, "hpcdeck.tasks", QtWarningMsg)

namespace {

std::atomic_bool verbose = false;
std::mutex logMutex;

// Standard error is used without one.
Descriptor& logFile()
{
    static Descriptor file;
    return file;
}

// Qt's own handler would send it to the system's journal where standard error is no terminal.
void writeLine(QtMsgType /*type*/, const QMessageLogContext& context, const QString& message)
{
    const QString time = QTime::currentTime().toString(Qt::ISODateWithMs);
    const QByteArray line = (time + ' ' + context.category + ": " + printable(message) + '\n').toUtf8();
    const std::scoped_lock lock(logMutex);
    const int destination = logFile() ? logFile().get() : STDERR_FILENO;
    std::ignore = write(destination, line.constData(), static_cast<size_t>(line.size()));
}

void dropLine(QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& /*message*/) {}

void logTo(Descriptor file)
{
    const std::scoped_lock lock(logMutex);
    logFile() = std::move(file);
}

} // namespace

void beVerbose()
{
    verbose = true;
    QLoggingCategory::setFilterRules("hpcdeck.*=true");
    qInstallMessageHandler(writeLine);
}

bool isVerbose()
{
    return verbose;
}

OffScreen::OffScreen()
{
    if (verbose) {
        const QString started = QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss");
        const QString name =
            QString("console-%1-%2.log").arg(started).arg(QCoreApplication::applicationPid());
        m_path = makePrivateFolder(paths::state() + "/logs") + '/' + name;
        logTo(createLogFile(m_path));
    }
    m_before = qInstallMessageHandler(verbose ? writeLine : dropLine);
}

OffScreen::~OffScreen()
{
    qInstallMessageHandler(m_before);
    logTo(Descriptor());
    if (!m_path.isEmpty()) {
        std::ignore = fprintf(stderr, "The log is in %s\n", qPrintable(m_path));
    }
}

} // namespace hpcdeck::logs
