#include "app/commands/command.h"

#include <CLI/CLI.hpp>

namespace hpcdeck::commands {
namespace {

constexpr auto manualStart = R"roff(.TH HPCDECK 1 "" "hpcdeck )roff" HPCDECK_VERSION R"roff(" "User Commands"
.ad l
.SH NAME
hpcdeck \- an operator's console for HPC clusters
.SH SYNOPSIS
.B hpcdeck
.RI [ COMMAND " [" ARGUMENTS ]]
.SH DESCRIPTION
)roff";

constexpr auto manualRules = R"roff(
.PP
Results go to standard output, and progress and errors to standard error.
A command that changes a cluster asks first.
.PP
With \fB\-\-verbose\fR, before or after its name, any command logs each step to standard error.
The log holds no secret.
The terminal console writes it to a private file, and tells its path on exit.
.SH COMMANDS
)roff";

constexpr auto manualEnd = R"roff(.SH ENVIRONMENT
.TP
.B HPCDECK_HOME
Replaces the folders for data and state.
.TP
.BR VAULT_ADDR ", " VAULT_TOKEN ", " VAULT_NAMESPACE ", " VAULT_CACERT
As for \fBvault\fR. With no address here or in the settings, an embedded Vault is used.
.TP
.B NO_COLOR
Turns off the colours of the terminal console.
.SH FILES
.TP
.I ~/.local/share/hpcdeck
The store, the catalog, deployments and the embedded Vault. Back it up.
.TP
.I ~/.local/state/hpcdeck
Locks, logs, event files and the disks of local nodes.
.TP
.I ~/.cache/hpcdeck
Tools, providers, fetched modules and node images.
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Failed, or declined.
.TP
.B 2
Wrong usage or input. Nothing has changed.
.TP
.B 3
A check ran, and found a problem.
.SH SEE ALSO
.BR ssh (1),
.BR scontrol (1),
and the manual in
.IR /usr/share/doc/hpcdeck .
)roff";

QString roff(const std::string& text)
{
    return "\\&" + QString::fromStdString(text)
                       .replace('\\', "\\e")
                       .replace('-', "\\-")
                       .replace('\'', "\\(aq")
                       .replace('`', "\\(ga")
                       .replace('\n', "\n.br\n\\&");
}

QString sectionsOf(const CLI::App& command, const std::string& path)
{
    QString sections;
    for (const CLI::App* below : command.get_subcommands({})) {
        sections += sectionsOf(*below, path + ' ' + below->get_name());
    }
    if (!sections.isEmpty()) {
        return sections;
    }
    std::string usage = path;
    QString options;
    const auto isItsOwn = [&](const CLI::Option* option) {
        return option != command.get_help_ptr() && option->get_name() != "--verbose";
    };
    for (const CLI::Option* option : command.get_options(isItsOwn)) {
        const std::string name = option->get_name(false, !option->get_positional());
        if (option->get_positional()) {
            usage += option->get_required() ? ' ' + name : " [" + name + ']';
        }
        options += ".TP\n\\fB" + roff(name) + "\\fR";
        if (option->nonpositional() && option->get_items_expected_min() > 0) {
            options += " \\fIVALUE\\fR";
        }
        options += '\n' + roff(option->get_description()) + '\n';
    }
    return ".SS " + roff(usage) + '\n' + roff(command.get_description()) + ".\n" + options + ".PP\n" +
           roff(command.get_footer()) + '\n';
}

} // namespace

QString manualPage(const CLI::App& root)
{
    return manualStart + roff(root.get_description()) + manualRules + sectionsOf(root, "hpcdeck") + manualEnd;
}

} // namespace hpcdeck::commands
