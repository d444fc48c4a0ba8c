#include "app/commands/command.h"

#include "app/commands/input_flags.h"
#include "models/tables/catalog_tables.h"
#include "services/catalog/values.h"
#include "services/core/text.h"
#include "services/deploy/secret_inputs.h"

#include <QDir>

namespace hpcdeck::commands {
namespace {

constexpr auto sourceHelp = "A module of the catalog, a folder, or a git URL as URL//FOLDER?ref=REF";

void addModuleAdd(const Subcommand& module)
{
    const Subcommand add = module.add("add", "Keep a copy of a module in the catalog",
                                      "module add mine 'https://git.example.org/hpc.git//slurm?ref=v2'");
    const QString& name = add.text("NAME", "The name to give it");
    const QString& text =
        add.text("SOURCE", "A folder, an entry's JSON file, or a git URL as URL//FOLDER?ref=REF");
    const QString& ref = add.text("--ref", "A branch, tag or commit");
    const QString& folder = add.text("--folder", "The module's folder in the repository");
    const bool& replace =
        add.flag("--replace", "Replace the module of that name; clusters keep the version that they have");
    add.reports(false).runs([&](Context& context) {
        catalog::Source source =
            catalog::Source::parse(ref.isEmpty() || text.startsWith("git::") ? text : "git::" + text);
        if (!ref.isEmpty()) {
            source.ref = ref;
        }
        if (!folder.isEmpty()) {
            source.folder = source.folder.isEmpty() ? folder : source.folder + '/' + folder;
        }
        const catalog::Module added = catalog::add(name, source, replace, context.console);
        const QString commit = added.entry["source"]["commit"].toString();
        Console::say(name + " is in the catalog, with " + counted(added.inputs.size(), "input") +
                     (commit.isEmpty() ? "." : ", at " + commit + '.'));
        if (context.json) {
            context.print(QJsonObject{{"name", name}, {"commit", orNull(commit)}});
        }
        return Done;
    });
}

void addModuleCheck(const Subcommand& module)
{
    const Subcommand check = module.add("check", "Check values against the module's own types and rules",
                                        "module check ./mine --var-file prod.tfvars");
    const QString& source = check.text("SOURCE", sourceHelp);
    const QString& preset = check.text("--preset", "Start from one of the module's presets");
    const InputFlags inputs(check);
    check.reports().runs([&, inputs](Context& context) {
        catalog::Module checked = catalog::module(source, {}, context.console);
        QList<catalog::Problem> problems;
        try {
            const QJsonObject values =
                catalog::withSupplied(checked, inputs.gather(checked, context.console, preset), "cluster");
            checked.notSecret << inputs.notSecret;
            const auto resolve = [&](const QString& reference) {
                return deploy::secretBehind(context.services().vault(), reference);
            };
            problems = catalog::checkValues(checked, values, context.console, {true, resolve});
        } catch (const Error& error) {
            if (error.field().isEmpty()) {
                throw;
            }
            problems = {{error.field(), error.text()}};
        }
        problems.isEmpty() && !context.json ? Console::say("The values are valid.")
                                            : context.print(tables::problemsTable(problems));
        return problems.isEmpty() ? Done : WrongInput;
    });
}

void addModuleLint(const Subcommand& module)
{
    const Subcommand lint = module.add("lint", "Check a module against the authoring guidelines",
                                       "module lint ./mine --disable license-header");
    const QString& source = lint.text("SOURCE", sourceHelp);
    const QStringList& disabled =
        lint.texts("--disable", "A rule to leave out: " + catalog::lintRules().join(", "));
    lint.reports().runs([&](Context& context) {
        const catalog::Module linted = catalog::module(source, {}, context.console);
        QList<catalog::LintFinding> findings;
        for (const catalog::Part& part : linted.parts) {
            for (catalog::LintFinding finding :
                 catalog::lintModule(linted.root + '/' + part.folder, disabled)) {
                finding.file = linted.parts.size() > 1 ? QDir::cleanPath(part.folder + '/' + finding.file)
                                                       : finding.file;
                findings << finding;
            }
        }
        findings.isEmpty() && !context.json ? Console::say("The module passes every rule.")
                                            : context.print(tables::lintTable(findings));
        return findings.isEmpty() ? Done : FoundProblem;
    });
}

} // namespace

void addModule(const Subcommand& root)
{
    const Subcommand module = root.add(
        "module", "Add, inspect and lint the modules that clusters are made from", "module inputs hpc/local");
    module.add("list", "List the catalog", "module list").reports().runs([](Context& context) {
        context.print(tables::catalogTable(catalog::items()));
        return Done;
    });
    addModuleAdd(module);

    const Subcommand remove =
        module.add("remove", "Remove a module that you added to the catalog; clusters keep their copies",
                   "module remove mine");
    const QString& name = remove.text("NAME", "Its name");
    remove.runs([&](Context&) {
        catalog::remove(name);
        return Done;
    });

    const Subcommand inputs = module.add("inputs", "List a module's inputs", "module inputs magic-castle");
    const QString& source = inputs.text("SOURCE", sourceHelp);
    inputs.reports().runs([&](Context& context) {
        context.print(tables::inputsTable(catalog::module(source, {}, context.console)));
        return Done;
    });
    addModuleCheck(module);
    addModuleLint(module);
}

} // namespace hpcdeck::commands
