#include "services/core/log.h"
#include "services/core/memory.h"
#include "services/core/process.h"
#include "ui/desktop/main_window.h"
#include "ui/desktop/session/clipboard.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QMessageBox>

#include <csignal>

int main(int argc, char** argv)
{
    using namespace hpcdeck;
    forbidCoreDumps();
    keepMemoryLean();
    std::ignore = signal(SIGPIPE, SIG_IGN);
    // The archive's libraries know other places for these than the ones that distributions use.
    for (const auto& [variable, folder] : {std::pair{"FONTCONFIG_PATH", "/etc/fonts"},
                                           {"XKB_CONFIG_ROOT", "/usr/share/X11/xkb"},
                                           {"XLOCALEDIR", "/usr/share/X11/locale"}}) {
        if (!qEnvironmentVariableIsSet(variable) && QFileInfo::exists(folder)) {
            qputenv(variable, folder);
        }
    }
    setenv("FONTCONFIG_FILE", "fonts.conf", 0);
    const QApplication application(argc, argv);
    QApplication::setApplicationName("hpcdeck");
    QApplication::setApplicationVersion(HPCDECK_VERSION);
    QApplication::setDesktopFileName("hpcdeck");

    QCommandLineParser parser;
    parser.setApplicationDescription("The window of hpcdeck, an operator's console for HPC clusters.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("cluster", "Open on this cluster.", "[cluster]");
    const QCommandLineOption notice("notice", "Show this on the first-start page.", "text");
    const QCommandLineOption verbose("verbose", "Log each step, with no secret, to standard error.");
    QCommandLineOption hold("hold-clipboard");
    hold.setFlags(QCommandLineOption::HiddenFromHelp);
    parser.addOptions({notice, verbose, hold});
    parser.process(application);
    if (parser.isSet(verbose)) {
        logs::beVerbose();
    }
    if (parser.isSet(hold)) {
        return desktop::holdInputOnClipboard();
    }

    try {
        Services services;
        fleet::Fleet fleet(services);
        desktop::MainWindow window(fleet, parser.positionalArguments().value(0), parser.value(notice));
        window.show();
        const int exitCode = QApplication::exec();
        if (exitCode == restartExitCode) {
            restartProgram();
        }
        return exitCode;
    } catch (const Error& error) {
        QMessageBox box(QMessageBox::Critical, "hpcdeck", error.text());
        box.setTextFormat(Qt::PlainText);
        box.exec();
        return 1;
    }
}
