#include "models/forms/attach_form.h"

#include "models/actions/start_task.h"

namespace hpcdeck::forms {
namespace {

bool isAskedIn(AttachForm::Way way, const QString& id)
{
    static const QList<QStringList> asked{
        {"host", "identity_file", "ssh_config", "slurm_bin", "slurm_cluster", "actions"},
        {"vault_ref", "slurm_bin", "actions"},
        {"folder"}};
    return id == "name" || asked[way].contains(id);
}

} // namespace

QList<std::pair<QString, QString>> AttachForm::ways()
{
    return {{"By SSH", "Any Slurm cluster that ssh can reach. Your ssh_config, agent and jump hosts apply."},
            {"By Vault reference",
             "A cluster that someone else deployed with the hpc module. Its login is in Vault."},
            {"Adopt a folder",
             "One that plain tofu or a colleague deployed. hpcdeck can then change, renew and destroy it."}};
}

QList<FormRow> AttachForm::allRows()
{
    return {
        {.id = "name", .label = "Name", .help = "The cluster's name in hpcdeck."},
        {.id = "host",
         .label = "Host",
         .help = "As you would give it to ssh: an alias, or me@login.example.org:22."},
        {.id = "vault_ref",
         .label = "Vault reference",
         .help = "The user's entry, such as secret/PROVIDER/ACCOUNT/REQUESTER/USER."},
        {.id = "folder", .label = "Folder", .help = "Where tofu apply was run. Its state stays as it is."},
        {.id = "identity_file",
         .label = "Key file",
         .help = "Needed only if ssh does not find the key by itself."},
        {.id = "ssh_config", .label = "ssh_config file", .help = "Needed only if it is not your usual one."},
        {.id = "slurm_bin",
         .label = "Slurm's folder",
         .help = "Needed only if scontrol is not on a login shell's PATH."},
        {.id = "slurm_cluster",
         .label = "Slurm's cluster",
         .help = "Needed only if the login host serves several clusters, and you do not want your shell's "
                 "default."},
        {.kind = FormRow::Kind::Choice,
         .id = "actions",
         .label = "Actions",
         .help = "How hpcdeck runs actions such as drain and cancel.",
         .choices = {"direct", "sudo", "off"}}};
}

QList<FormRow> AttachForm::rows() const
{
    QList<FormRow> shown = allRows();
    shown.removeIf([this](const FormRow& row) { return !isAskedIn(way, row.id); });
    for (FormRow& row : shown) {
        row.text = texts.value(row.id, row.choices.value(0));
    }
    return shown;
}

QString AttachForm::value(const QString& id) const
{
    return isAskedIn(way, id) ? texts.value(id).trimmed() : QString();
}

bool AttachForm::isComplete() const
{
    return !value("name").isEmpty() && !(value("host") + value("vault_ref") + value("folder")).isEmpty();
}

tasks::Task* AttachForm::submit(fleet::Fleet& fleet) const
{
    if (way == ByFolder) {
        return actions::adopt(fleet, value("name"), value("folder"));
    }
    return actions::attach(fleet, {.name = value("name"),
                                   .destination = value("host"),
                                   .identityFile = value("identity_file"),
                                   .sshConfig = value("ssh_config"),
                                   .vaultRef = value("vault_ref"),
                                   .preferences = {.actions = texts.value("actions", "direct"),
                                                   .slurmBin = value("slurm_bin"),
                                                   .slurmCluster = value("slurm_cluster")}});
}

} // namespace hpcdeck::forms
