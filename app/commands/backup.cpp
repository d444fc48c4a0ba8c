#include "app/commands/command.h"

#include "services/backup/standing.h"
#include "services/core/text.h"
#include "services/workflows/backup.h"

namespace hpcdeck::commands {
namespace {

constexpr auto passphraseVariable = "HPCDECK_BACKUP_PASSPHRASE";

Secret passphraseOfBackup(bool isNew)
{
    std::optional<Secret> given;
    if (!qEnvironmentVariableIsEmpty(passphraseVariable)) {
        given = Secret(qgetenv(passphraseVariable));
        // The embedded Vault and other children have no use for it.
        qunsetenv(passphraseVariable);
    } else if (Console::hasTerminal()) {
        given = Console::readHidden("Passphrase:");
        if (isNew && given && !given->isEmpty() && given != Console::readHidden("The same again:")) {
            throw Error::input("The two passphrases differ.", {}, "Try again.");
        }
    }
    // gpg takes only its first line.
    if (!given || given->isEmpty() || given->reveal().contains('\n')) {
        throw Error::input("The backup's passphrase must be a single line.", {},
                           QString("Type it when asked, or set ") + passphraseVariable + '.');
    }
    return std::move(*given);
}

} // namespace

void addBackupAndRestore(const Subcommand& root)
{
    const Subcommand backup =
        root.add("backup", "Write the store, the deployments and the embedded Vault to one encrypted file",
                 "backup hpcdeck.tar.gz.gpg");
    const QString& target = backup.text("[FILE]", "The file to write. gpg and tar open it");
    const bool& once = backup.flag(
        "--once", "Write one backup only: do not store the passphrase in Vault or update FILE.latest");
    const bool& stop = backup.flag("--stop", "Stop updating the backup after each operation");
    backup.asks().runs([&](Context& context) {
        if (target.isEmpty() != stop) {
            throw Error::input("Give either a file or --stop.", {},
                               "Run it like `hpcdeck backup hpcdeck.tar.gz.gpg`.");
        }
        if (stop) {
            backup::stop(context.services());
            Console::say("Automatic backups are now off. The existing files are kept.");
            return Done;
        }
        const Secret passphrase = passphraseOfBackup(true);
        Console::catchSignals();
        workflows::backUp(target, once, passphrase, context.services(), context.console);
        Console::say("The backup is in " + target + ". Without its passphrase nothing can open it.");
        if (!once) {
            Console::say(backup::latestBeside(target) + " is written again after each change.");
        }
        return Done;
    });

    const Subcommand restore =
        root.add("restore", "Restore a backup into an empty hpcdeck home", "restore hpcdeck.tar.gz.gpg");
    const QString& source = restore.text("FILE", "What `hpcdeck backup` wrote");
    restore.asks().runs([&](Context& context) {
        workflows::requireEmptyHome();
        const Secret passphrase = passphraseOfBackup(false);
        Console::catchSignals();
        const QStringList names = workflows::restore(source, passphrase, context.console);
        Console::say("Restored " + counted(names.size(), "cluster") +
                     ". Use only this home from now on: the old one has its own copy of their state.");
        Console::say("Automatic backups are off until you run `hpcdeck backup`.");
        return Done;
    });
}

} // namespace hpcdeck::commands
