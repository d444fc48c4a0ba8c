#include "app/commands/command_line.h"

#include "app/commands/command.h"
#include "services/core/text.h"
#include "ui/terminal/terminal_console.h"

#include <CLI/CLI.hpp>

#include <QScopeGuard>
#include <csignal>
#include <unistd.h>

namespace hpcdeck::commands {
namespace {

int reportUsage(const CLI::App& root, const CLI::ParseError& error)
{
    const CLI::App* command = &root;
    QString path = "hpcdeck";
    while (!command->get_subcommands().empty()) {
        command = command->get_subcommands().front();
        path += ' ' + QString::fromStdString(command->get_name());
    }
    QStringList known;
    for (const CLI::App* below : command->get_subcommands({})) {
        known << QString::fromStdString(below->get_name());
    }
    for (const CLI::Option* option : command->get_options()) {
        known << QString::fromStdString(option->get_name());
    }
    const std::vector<std::string> left = command->remaining();
    const QString unknown = left.empty() ? QString() : QString::fromStdString(left.front());
    const QString advice = "See `" + path + " --help`.";
    if (unknown.isEmpty()) {
        Console::say("Error: " + QString(error.what()) + ".\n" + advice);
    } else {
        Console::say("Error: " + path + " does not know \"" + unknown + "\".\n" + didYouMean(unknown, known) +
                     advice);
    }
    return WrongInput;
}

// How many of the words are ours. After `ssh`, `run` or `tofu`, what follows "--" is another program's, and
// must reach it exactly as it is.
qsizetype countOwnWords(const QStringList& words)
{
    const QString command = words.value(words.value(1) == "--verbose" ? 2 : 1);
    const bool passesOn = QStringList{"ssh", "run", "tofu"}.contains(command) && words.contains("--");
    return passesOn ? words.indexOf("--") : words.size();
}

} // namespace

int runCommandLine(int argc, char** argv)
{
    // A closed pipe must not end an operation halfway.
    std::ignore = signal(SIGPIPE, SIG_IGN);
    CLI::App app("An operator's console for HPC clusters. With no command it opens the window or, where "
                 "there is no display, the terminal console.",
                 "hpcdeck");
    app.set_version_flag("--version", "hpcdeck " HPCDECK_VERSION);
    addVerboseFlag(app);
    app.footer("Examples:\n  hpcdeck create lab --provider local\n  hpcdeck attach uni "
               "me@login.example.org\n  hpcdeck nodes uni state:drain\n\n"
               "`hpcdeck COMMAND --help` and `man hpcdeck` tell more.");
    const auto leaveNoTicker = qScopeGuard(Console::endStep);
    Context context;
    const Subcommand root(app, context);
    for (const auto add :
         {addCreate,       addAttach,      addAdopt,        addList,     addShow,         addSlurmTables,
          addHealth,       addAcknowledge, addWatch,        addAlert,    addSlurmActions, addJobPage,
          addComponentLog, addSetupLog,    addNodeReplace,  addRoll,     addRestart,      addSsh,
          addRun,          addCopy,        addRotate,       addHandover, addUser,         addAudit,
          addChange,       addUpgrade,     addStopAndStart, addDrift,    addRecover,      addDestroy,
          addHome,         addDetach,      addTofu,         addVault,    addAccount,      addCloud,
          addCost,         addReport,      addModule,       addSet,      addLog,          addBackupAndRestore,
          addDoctor,       addSetup,       addCompletion,   addTui,      addGui}) {
        add(root);
    }

    try {
        const QStringList words(argv, argv + argc);
        // These two are for the completion scripts and the build, and stay out of the help.
        if (argc > 2 && words[1] == "__complete") {
            const QStringList completions = completionsFor(app, words.mid(2), context);
            context.print((completions.join('\n') + '\n').toUtf8());
            return Done;
        }
        if (argc == 2 && words[1] == "__manual") {
            context.print(manualPage(app).toUtf8());
            return Done;
        }
        const qsizetype own = countOwnWords(words);
        context.rest = words.mid(own + 1);
        app.parse(static_cast<int>(own), argv);
        if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
            if (Console::hasTerminal() && isatty(STDOUT_FILENO) != 0) {
                return terminal::runTerminalConsole(context.services(), {}, {});
            }
            Console::say(QString::fromStdString(app.help()));
            return WrongInput;
        }
        return openWindow();
    } catch (const Exit& exit) {
        return exit.code;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return reportUsage(app, error);
    } catch (const Error& error) {
        Console::say(error.kind() == Error::Kind::Cancelled ? error.text() : "Error: " + error.text());
        return error.kind() == Error::Kind::Input ? WrongInput : Failed;
    }
}

} // namespace hpcdeck::commands
