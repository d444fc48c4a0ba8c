#include "app/commands/command.h"

#include "services/core/files.h"
#include "services/core/process.h"
#include <QCoreApplication>

namespace hpcdeck::commands {

void addSetup(const Subcommand& root)
{
    root.add("setup", "Install OpenTofu, Vault and the local providers for you, where they are missing",
             "setup")
        .runs([](Context&) {
            const QString script =
                "set -euo pipefail\n" + readText(":/scripts/tools.sh") + "install_tools\nmirror_providers\n";
            Command bash{"/bin/bash", {"-c", script}};
            // The archive has a micromamba beside this program.
            bash.environment.insert("PATH", qEnvironmentVariable("PATH") + ':' +
                                                QCoreApplication::applicationDirPath());
            if (runInTerminal(bash) != 0) {
                return Failed;
            }
            Console::say("The tools are installed. Run `hpcdeck doctor` to check everything else.");
            return Done;
        });
}

} // namespace hpcdeck::commands
