#include "app/commands/command_line.h"

#include "app/commands/command.h"
#include "services/core/text.h"
#include "ui/terminal/terminal_console.h"

#include <CLI/CLI.hpp>

#include <QScopeGuard>
#include <csignal>
#include <unistd.h>

namespace hpcdeck {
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
    const QString stray = left.empty() ? QString() : QString::fromStdString(left.front());
    Console::say("Error: " + (stray.isEmpty() ? QString(error.what()) : path + " does not know \"" + stray + '"') + ".\n" +
                 (stray.isEmpty() ? QString() : didYouMean(stray, known)) + "See `" + path + " --help`.");
    return WrongInput;
}

} // namespace

int runCommandLine(int argc, char** argv)
{
    // A closed pipe must not end an operation halfway.
    std::ignore = signal(SIGPIPE, SIG_IGN);
    CLI::App app(
        "An operator's console for HPC clusters. With no command it opens the window or, where there is no display, the terminal console.",
        "hpcdeck");
    app.set_version_flag("--version", "hpcdeck " HPCDECK_VERSION);
    app.footer(
        "Examples:\n  hpcdeck create lab --provider local\n  hpcdeck attach uni me@login.example.org\n  hpcdeck nodes uni state:drain\n\n"
        "`hpcdeck COMMAND --help` and `man hpcdeck` tell more.");
    const auto leaveNoTicker = qScopeGuard(Console::endStep);
    Context context;
    const Subcommand root(app, context);
    for (const auto add :
         {addCreate,  addAttach, addAdopt,    addList,   addShow,   addSlurmTables, addHealth,     addNode,   addPartition, addJob,
          addSsh,     addRotate, addHandover, addChange, addDrift,  addRecover,     addDestroy,    addDetach, addTofu,      addVault,
          addAccount, addModule, addSet,      addLog,    addDoctor, addSetup,       addCompletion, addTui,    addGui}) {
        add(root);
    }

    try {
        // These two are for the completion scripts and the build, and stay out of the help.
        if (argc > 2 && qstrcmp(argv[1], "__complete") == 0) {
            context.print((completionsFor(app, QStringList(argv + 2, argv + argc), context).join('\n') + '\n').toUtf8());
            return Done;
        }
        if (argc == 2 && qstrcmp(argv[1], "__manual") == 0) {
            context.print(manualPage(app).toUtf8());
            return Done;
        }
        // What follows "--" is another program's, and must reach it exactly as it is.
        char** const dashes = std::find_if(argv, argv + argc, [](const char* word) { return qstrcmp(word, "--") == 0; });
        const bool passesOn = dashes != argv + argc && (qstrcmp(argv[1], "ssh") == 0 || qstrcmp(argv[1], "tofu") == 0);
        if (passesOn) {
            std::transform(dashes + 1, argv + argc, std::back_inserter(context.rest),
                           [](const char* word) { return QString::fromLocal8Bit(word); });
        }
        app.parse(passesOn ? static_cast<int>(dashes - argv) : argc, argv);
        if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
            if (Console::hasTerminal() && isatty(STDOUT_FILENO) != 0) {
                return runTerminalConsole(context.services(), {}, {});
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

} // namespace hpcdeck
