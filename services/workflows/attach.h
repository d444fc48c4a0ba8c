#pragma once

#include "services/cluster/login.h"

namespace hpcdeck::workflows {

struct AttachRequest {
    QString name;
    QString destination; // [USER@]HOST, as for ssh.
    int port = 0;
    QString identityFile;
    QString sshConfig;
    QString hostKey;  // A SHA256: fingerprint to expect.
    QString vaultRef; // In place of a destination: the consumer's entry of a cluster deployed to the hpc
                      // contract.
    store::Preferences preferences;
    bool isThisMachine = false; // In place of a destination: the Slurm whose commands are here.
};

// Logs in, and remembers the cluster once Slurm has answered. What the operator types on the way goes into
// `keyring`.
slurm::Slurm attach(const AttachRequest& request, Services& services, Progress& progress,
                    ssh::Keyring& keyring);

// "uni is attached.", and which of Slurm's clusters it is, where one is named.
QString attachedNote(const Cluster& cluster);

// Forgets an attached or adopted cluster, and changes nothing on it.
void detach(const QString& name, Services& services);

} // namespace hpcdeck::workflows
