#include "services/workflows/plain_tofu.h"

#include "services/deploy/outputs.h"
#include "services/workflows/exit_code.h"

#include <QRegularExpression>

namespace hpcdeck::workflows {
namespace {

struct TofuArguments {
    QStringList all;

    // The subcommand and its operands.
    QStringList words() const { return all.filter(QRegularExpression("^[^-]")); }
    bool hasFlag(const QString& pattern) const
    {
        return !all.filter(QRegularExpression("^--?(" + pattern + ")(=|$)")).isEmpty();
    }

    // Such as "apply" or "state list". Any further argument may hold a secret.
    QString subcommand() const
    {
        const bool hasTwoWords = QStringList{"state", "workspace", "providers"}.contains(words().value(0));
        return words().mid(0, hasTwoWords ? 2 : 1).join(' ');
    }

    bool changesState() const
    {
        static const QStringList changing{"apply",   "destroy",  "import",   "refresh",   "taint",
                                          "untaint", "state mv", "state rm", "state push"};
        return changing.contains(subcommand());
    }

    // These are for repairing a deployment by hand, so they run on it as it is.
    bool isRepair() const
    {
        static const QStringList repairs{"",           "init",      "fmt", "version", "force-unlock",
                                         "state pull", "state push"};
        return repairs.contains(subcommand());
    }
};

// With a name, -json or -raw, `tofu output` ignores what is marked sensitive.
bool printsSecretOutput(const TofuArguments& arguments, deploy::Operation& operation)
{
    const QStringList names = arguments.words().mid(1);
    if (names.isEmpty() && !arguments.hasFlag("json|json-into|raw")) {
        return false;
    }
    if (arguments.hasFlag("state|chdir")) {
        return true;
    }
    const QJsonObject outputs = operation.tofu()->outputs(operation.progress);
    const QStringList secret = deploy::secretOutputNames(outputs, operation.folder().notSecret());
    if (names.size() == 1 && outputs.contains(names.first())) {
        return secret.contains(names.first());
    }
    return !secret.isEmpty();
}

bool printsSecrets(const TofuArguments& arguments, deploy::Operation& operation)
{
    const QString subcommand = arguments.subcommand();
    // In the console, nonsensitive() shows any value.
    if (arguments.hasFlag("show-sensitive") || subcommand == "state pull" || subcommand == "console") {
        return true;
    }
    if (subcommand == "show" || subcommand == "state show") {
        return arguments.hasFlag("json|json-into|raw");
    }
    return subcommand == "output" && printsSecretOutput(arguments, operation);
}

} // namespace

int runTofu(const QString& name, const QStringList& arguments, bool maySeeSecrets, Services& services,
            Progress& progress)
{
    const TofuArguments given{arguments};
    ExitCode exitCode;
    const auto work = [&](deploy::Operation& operation) {
        if (!given.isRepair()) {
            operation.repairState();
            operation.ensureInitialised();
        }
        // A pipe may end on a screen or in a log just as well.
        if (!maySeeSecrets && printsSecrets(given, operation)) {
            throw Error::input("That would print the cluster's password and private keys, or another secret.",
                               "Plain `output`, `show` and `state show` mask them.",
                               "To print them all the same, add --consent show-secrets before the `--`.");
        }
        if (given.changesState()) {
            operation.announceApply();
        }
        const int planHasChanges = given.hasFlag("detailed-exitcode") ? 2 : 0;
        exitCode.set(operation.tofu()->pass(arguments), planHasChanges);
    };
    const QString detail = given.subcommand() + (maySeeSecrets ? ", with show-secrets" : "");
    const store::JournalEntry entry{.cluster = name, .operation = "tofu", .detail = detail};
    return exitCode.after([&] { deploy::Operation::run(entry, services, progress, work); });
}

} // namespace hpcdeck::workflows
