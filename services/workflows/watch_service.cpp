#include "services/workflows/watch_service.h"

#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/process.h"
#include <QCoreApplication>
#include <QDir>
#include <QStandardPaths>

namespace hpcdeck::workflows {
namespace {

constexpr auto watchUnit = "hpcdeck-watch.service";

QString unitsFolder()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/systemd/user";
}

QString unitWord(QString text)
{
    return '"' + text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%") +
           '"';
}

void systemctl(const QStringList& arguments, const Progress& progress)
{
    const QString advice =
        "Run `hpcdeck watch --once` from cron instead, or keep `hpcdeck watch` running in tmux.";
    if (findProgram("systemctl").isEmpty()) {
        throw Error("This machine has no systemd to run the watch.", {}, advice);
    }
    if (const Output output = run({"systemctl", QStringList("--user") + arguments}, progress); !output.ok()) {
        throw Error("systemd did not carry out " + arguments.first() + " for your account.",
                    output.complaint(), advice);
    }
}

} // namespace

bool isWatchServiceOn()
{
    return QFileInfo(unitsFolder() + "/default.target.wants/" + watchUnit).isSymLink();
}

void turnWatchServiceOn(Progress& progress)
{
    // It tells early whether this user has a systemd, before any file is written.
    systemctl({"show-environment"}, progress);
    const QString unit = unitsFolder() + '/' + watchUnit;
    QDir().mkpath(unit + ".d");
    // One that is there may have the operator's own edits.
    if (!QFile::exists(unit)) {
        writeFile(unit, readFile(QString(":/systemd/") + watchUnit));
    }
    const QString program = unitWord(QCoreApplication::applicationDirPath() + "/hpcdeck").replace('$', "$$");
    QStringList lines{"[Service]", "ExecStart=", "ExecStart=/usr/bin/env " + program + " watch"};
    if (const QString home = qEnvironmentVariable("HPCDECK_HOME"); !home.isEmpty()) {
        lines << "Environment=" + unitWord("HPCDECK_HOME=" + QFileInfo(home).absoluteFilePath());
    }
    writeFile(unit + ".d/hpcdeck.conf", lines.join('\n').toUtf8() + '\n');

    progress.step("Starting the service");
    systemctl({"daemon-reload"}, progress);
    systemctl({"enable", "--now", watchUnit}, progress);
    if (findProgram("loginctl").isEmpty() ||
        !run({"loginctl", {"--no-ask-password", "enable-linger"}}, progress).ok()) {
        progress.warn("The watch will stop when you log out. An administrator can prevent that with "
                      "`loginctl enable-linger` for your account.");
    }
}

void turnWatchServiceOff(Progress& progress)
{
    progress.step("Stopping the service");
    systemctl({"disable", "--now", watchUnit}, progress);
}

} // namespace hpcdeck::workflows
