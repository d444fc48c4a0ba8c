#pragma once

#include "app/commands/console.h"
#include "models/tables/table.h"
#include "services/catalog/catalog.h"
#include "services/core/finding.h"
#include "services/slurm/actions/impact.h"
#include "services/store/services.h"

namespace CLI {
class App;
}

namespace hpcdeck::commands {

enum ExitCode { Done = 0, Failed = 1, WrongInput = 2, FoundProblem = 3 };

// What a running command works with, and how it reports.
class Context {
public:
    Services& services();
    // That one, or with --all every one. Throws unless just one of the two is given.
    QList<Cluster> clustersNamed(const QString& name, bool all);

    void print(const QByteArray& text) const;
    // As JSON, CSV or text, as the flags say.
    void print(const tables::SharedTable& table, const QString& filter = {}) const;
    // As JSON, or as one line per field.
    void print(const QJsonObject& object) const;
    // Returns FoundProblem where any is one. `allClear` is said where there is none.
    int print(const QList<Finding>& findings, const QString& allClear) const;

    // What an action would do, as its review says it or as JSON.
    int printDryRun(const Question& review, const slurm::Impact& impact) const;

    Console console;
    bool json = false;
    bool csv = false;
    QStringList rest;

private:
    std::optional<Services> m_services;
};

// Declares one command. Each argument goes into a value that lives as long as the program.
class Subcommand {
public:
    Subcommand(CLI::App& app, Context& context) : m_app(&app), m_context(&context) {}

    Subcommand add(const QString& name, const QString& description, const QString& example = {}) const;

    // One that has been added.
    Subcommand below(const QString& name) const;

    // Names that start with a dash are options; others are positional, and required unless in brackets.
    const QString& text(const QString& names, const QString& help, const QString& fallback = {}) const;
    const QStringList& texts(const QString& names, const QString& help) const;
    const int& number(const QString& names, const QString& help, int least, int most) const;
    // A number of seconds, or a span such as 30m.
    const int& seconds(const QString& names, const QString& help, int least, int most) const;
    const bool& flag(const QString& names, const QString& help) const;
    // Whatever follows "--".
    const QStringList& rest(const QString& help) const;
    const QString& cluster(bool required = true) const
    {
        return text(required ? "NAME" : "[NAME]", "The cluster");
    }

    // Adds --json, and for a table --csv.
    const Subcommand& reports(bool table = true) const;
    const bool& dryRun() const
    {
        return flag("--dry-run", "Show what would happen and who is affected, but change nothing");
    }
    const QString& busyNodes() const
    {
        return text("--busy-nodes", "What to do about jobs on nodes that are removed or stopped: wait, "
                                    "requeue or kill. With --yes alone, it waits an hour and then gives up");
    }
    // Adds --yes and --consent.
    const Subcommand& asks() const;
    void runs(const std::function<int(Context&)>& body) const;
    // For a command that changes a cluster: it needs a terminal or --yes, unless `harmless` is set, and
    // Ctrl-C stops it gracefully.
    void changes(const std::function<int(Context&)>& body, const bool* harmless = nullptr) const;

private:
    CLI::App* m_app;
    Context* m_context;
};

// Carries a command's exit code out of the parser.
struct Exit {
    int code = Done;
};

void addAccount(const Subcommand& root);
void addAcknowledge(const Subcommand& root);
void addAdopt(const Subcommand& root);
void addAlert(const Subcommand& root);
void addAttach(const Subcommand& root);
void addAudit(const Subcommand& root);
void addBackupAndRestore(const Subcommand& root);
void addChange(const Subcommand& root);
void addCloud(const Subcommand& root);
void addCompletion(const Subcommand& root);
void addComponentLog(const Subcommand& root);
void addCopy(const Subcommand& root);
void addCost(const Subcommand& root);
void addCreate(const Subcommand& root);
void addDestroy(const Subcommand& root);
void addDetach(const Subcommand& root);
void addDoctor(const Subcommand& root);
void addDrift(const Subcommand& root);
void addGui(const Subcommand& root);
void addHandover(const Subcommand& root);
void addHealth(const Subcommand& root);
void addHome(const Subcommand& root);
void addJobPage(const Subcommand& root);
void addList(const Subcommand& root);
void addLog(const Subcommand& root);
void addModule(const Subcommand& root);
void addNodeReplace(const Subcommand& root);
void addRecover(const Subcommand& root);
void addReport(const Subcommand& root);
void addRestart(const Subcommand& root);
void addRoll(const Subcommand& root);
void addRun(const Subcommand& root);
void addRotate(const Subcommand& root);
void addSet(const Subcommand& root);
void addSetup(const Subcommand& root);
void addSetupLog(const Subcommand& root);
void addShow(const Subcommand& root);
void addSlurmActions(const Subcommand& root);
void addSlurmTables(const Subcommand& root);
void addSsh(const Subcommand& root);
void addStopAndStart(const Subcommand& root);
void addTofu(const Subcommand& root);
void addTui(const Subcommand& root);
void addUpgrade(const Subcommand& root);
void addUser(const Subcommand& root);
void addVault(const Subcommand& root);
void addWatch(const Subcommand& root);

// Shared by a few of them.
void addVerboseFlag(CLI::App& command);
QStringList consentNames();
QJsonObject describeCluster(const Cluster& cluster, bool inFull);
// What may follow these words, of which the last is being typed.
QStringList completionsFor(const CLI::App& root, const QStringList& words, Context& context);
QString manualPage(const CLI::App& root);
// Throws where there is no display to open it on.
QString windowProgram();
int openWindow();

} // namespace hpcdeck::commands
