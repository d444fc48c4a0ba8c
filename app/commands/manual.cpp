#include "app/commands/command.h"

#include <CLI/CLI.hpp>

namespace hpcdeck {
namespace {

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
Locks, event files and the disks of local nodes.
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
    for (const CLI::Option* option : command.get_options([&](const CLI::Option* other) { return other != command.get_help_ptr(); })) {
        const std::string name = option->get_name(false, !option->get_positional());
        usage += !option->get_positional() ? "" : option->get_required() ? ' ' + name : " [" + name + ']';
        const bool takesValue = option->nonpositional() && option->get_items_expected_min() > 0;
        options += ".TP\n\\fB" + roff(name) + "\\fR" + (takesValue ? " \\fIVALUE\\fR" : "") + '\n' + roff(option->get_description()) + '\n';
    }
    return ".SS " + roff(usage) + '\n' + roff(command.get_description()) + ".\n" + options + ".PP\n" + roff(command.get_footer()) + '\n';
}

} // namespace

QString manualPage(const CLI::App& root)
{
    return ".TH HPCDECK 1 \"\" \"hpcdeck " HPCDECK_VERSION
           "\" \"User Commands\"\n.ad l\n.SH NAME\nhpcdeck \\- an operator's console for HPC clusters\n"
           ".SH SYNOPSIS\n.B hpcdeck\n.RI [ COMMAND \" [\" ARGUMENTS ]]\n.SH DESCRIPTION\n" +
           roff(root.get_description()) +
           "\n.PP\nResults go to standard output, and progress and errors to standard error. A command that changes a cluster asks first.\n"
           ".SH COMMANDS\n" +
           sectionsOf(root, "hpcdeck") + manualEnd;
}

} // namespace hpcdeck
