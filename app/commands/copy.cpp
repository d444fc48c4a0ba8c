#include "app/commands/command.h"

#include "services/maintenance/copy.h"

#include <QLocale>

namespace hpcdeck::commands {

void addCopy(const Subcommand& root)
{
    const Subcommand command = root.add("copy", "Copy a file or a folder to or from the head or nodes",
                                        "copy lab fix.sh 'n[01-04]:/tmp/'");
    const QString& name = command.cluster();
    const QString& source =
        command.text("SOURCE", "The source: a local path, or NODES:PATH, where NODES is a host list or head");
    const QString& target =
        command.text("TARGET", "The destination, in the same form. One of the two must be local");
    command.asks().runs([&](Context& context) {
        Console::catchSignals();
        const qint64 bytes = maintenance::copy({name, source, target}, context.services(), context.console);
        Console::say("Copied " + QLocale::c().formattedDataSize(bytes, 1) + '.');
        return Done;
    });
}

} // namespace hpcdeck::commands
