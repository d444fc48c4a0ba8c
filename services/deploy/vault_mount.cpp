#include "services/deploy/vault_mount.h"

namespace hpcdeck::deploy {

QList<Finding> findingsAboutMount(vault::Vault& vault)
{
    const vault::MountRules rules = vault.rulesAt(spareEntry);
    const QString setting = "`vault write " + rules.mount + "config ";
    QList<Finding> findings;
    if (rules.requiresCheckAndSet) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = rules.mount,
                            .message = "Vault's mount has cas_required, so the hpc module cannot write to it",
                            .advice = "Turn that off with " + setting + "cas_required=false`.",
                            .kind = "cas-required"};
    }
    if (rules.deletesOldEntries) {
        findings << Finding{.severity = Severity::Warning,
                            .subject = rules.mount,
                            .message = "Vault's mount has delete_version_after, so a cluster's state and "
                                       "credentials become unreadable at that age",
                            .advice = "Turn that off with " + setting + "delete_version_after=0s`.",
                            .kind = "entries-expire"};
    }
    return findings;
}

} // namespace hpcdeck::deploy
