#include "models/actions/backup_tasks.h"

#include "models/actions/launch.h"
#include "models/actions/start_task.h"
#include "services/backup/standing.h"
#include "services/core/process.h"
#include "services/core/text.h"
#include "services/workflows/backup.h"
#include <QCoreApplication>
#include <QFileInfo>

namespace hpcdeck::actions {
namespace {

FormField passphraseField(const QString& help)
{
    return {.name = "passphrase",
            .label = "Passphrase",
            .help = help,
            .kind = FormField::Kind::Secret,
            .required = true};
}

} // namespace

tasks::Task* backUp(fleet::Fleet& fleet)
{
    const QList<FormField> fields{{.name = "file",
                                   .label = "File",
                                   .help = "Choose a different disk from the one that hpcdeck is on.",
                                   .kind = FormField::Kind::NewFile,
                                   .value = "~/hpcdeck.tar.gz.gpg",
                                   .required = true},
                                  passphraseField("Without it, nobody can open the backup."),
                                  {.name = "again",
                                   .label = "Passphrase again",
                                   .kind = FormField::Kind::SecretAgain,
                                   .required = true},
                                  {.name = "keep",
                                   .label = "Keep it up to date",
                                   .help = "The passphrase is then stored in Vault.",
                                   .kind = FormField::Kind::Switch,
                                   .value = "true"}};
    const auto check = [](const FormValues& values) {
        const QFileInfo file(typedPath(values["file"]));
        if (!QFileInfo(file.path()).isWritable()) {
            throw Error::input("You cannot write in the folder " + file.path() + '.', {},
                               "Choose another folder.", "file");
        }
        QStringList sentences{"The backup has your clusters' records and state, and the embedded Vault. It "
                              "does not have the files on the clusters."};
        if (!values["keep"].isEmpty()) {
            sentences << backup::latestBeside(file.fileName()) + " is rewritten beside it after each change.";
        }
        return FormImpact{sentences};
    };
    return launchForm(fleet, wholeFleet, {":backup"},
                      {.title = "Back up hpcdeck", .verb = "Back up", .form = {fields, check}},
                      [](const Answer& filled, Services& services, Progress& progress) {
                          const QString path = typedPath(filled.values["file"]);
                          workflows::backUp(path, filled.values["keep"].isEmpty(), filled.secret, services,
                                            progress);
                          return Result{"The backup is in " + path + '.'};
                      });
}

tasks::Task* restore(fleet::Fleet& fleet)
{
    const FormField file{.name = "file",
                         .label = "Backup",
                         .help = "The file that ends in .latest is the newest.",
                         .kind = FormField::Kind::File,
                         .required = true};
    const auto check = [](const FormValues& values) {
        if (!QFileInfo(typedPath(values["file"])).isFile()) {
            throw Error::input("There is no such file.", {}, {}, "file");
        }
        workflows::requireEmptyHome();
        return FormImpact{{"hpcdeck restarts with the clusters of the backup."},
                          {"Stop using hpcdeck on the old machine, which has its own copy of their state."}};
    };
    const auto work = [](const Answer& filled, Services&, Progress& progress) {
        const QStringList names =
            workflows::restore(typedPath(filled.values["file"]), filled.secret, progress);
        return Result{"Restored " + counted(names.size(), "cluster") + ". Restart hpcdeck now."};
    };
    tasks::Task* task = launchForm(
        fleet, wholeFleet, {":backup"},
        {.title = "Restore a backup", .verb = "Restore", .form = {{file, passphraseField({})}, check}}, work);
    // This process still has the empty store open. A warning has to be read first.
    QObject::connect(task, &tasks::Task::finished, task, [task] {
        if (!task->error() && task->warnings().isEmpty()) {
            QCoreApplication::exit(restartExitCode);
        }
    });
    return task;
}

} // namespace hpcdeck::actions
