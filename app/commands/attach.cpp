#include "app/commands/command.h"

#include "services/workflows/attach.h"

namespace hpcdeck::commands {

void addAttach(const Subcommand& root)
{
    const Subcommand command =
        root.add("attach", "Connect to an existing Slurm cluster, over SSH or on this machine",
                 "attach uni me@login.example.org");
    const QString& name = command.text("NAME", "The name to give it");
    const QString& host = command.text("[HOST]", "[USER@]HOST, as for ssh");
    const int& port = command.number("-p,--port", "The SSH port", 1, 65535);
    const QString& identity = command.text("-i,--identity", "The private key file to log in with");
    const QString& config = command.text("-F,--ssh-config", "An ssh_config file");
    const QString& hostKey = command.text("--host-key", "The fingerprint to expect, as SHA256:...");
    const QString& reference =
        command.text("--vault-ref",
                     "Take the host and login from this Vault entry of an hpc deployment, in place of HOST");
    const QString& slurmBin =
        command.text("--slurm-bin", "The folder that holds scontrol, if a login shell does not find it");
    const QString& slurmCluster = command.text(
        "--slurm-cluster",
        "The Slurm cluster to ask, where the host serves several. The default is the login's SLURM_CLUSTERS");
    const bool& local =
        command.flag("--local", "Watch the Slurm of this machine with no SSH, in place of HOST");
    const bool& openSsh = command.flag("--openssh", "Always connect through the system's ssh");
    const bool& sudo = command.flag("--sudo", "Run actions through sudo -n");
    const bool& readOnly = command.flag("--read-only", "Turn actions off");
    command.asks().runs([&](Context& context) {
        ssh::Keyring keyring;
        store::Preferences preferences{
            .slurmBin = slurmBin, .sshClient = openSsh ? "openssh" : "auto", .slurmCluster = slurmCluster};
        if (readOnly) {
            preferences.actions = "off";
        } else if (sudo) {
            preferences.actions = "sudo";
        }
        workflows::attach({name, host, port, identity, config, hostKey, reference, preferences, local},
                          context.services(), context.console, keyring);
        Console::say(workflows::attachedNote(context.services().store.cluster(name)));
        return Done;
    });
}

} // namespace hpcdeck::commands
