#pragma once

#include "services/slurm/slurm.h"
#include "services/workflows/services.h"

// Getting into a cluster. Keys and passwords come from Vault, and stay in memory.
namespace hpcdeck {

enum class Role { Consumer, Admin };

// The head as its deployment published it, with its pinned host key and no credentials yet.
Endpoint headOf(const Cluster& cluster);
// The way to the head in that role. A cluster that is attached by host has only the operator's own login.
Route routeTo(const Cluster& cluster, Role role, Services& with);
// A compute node as the head reaches it, for the admin who is logged in at `head`.
Endpoint nodeBehind(const Endpoint& head, const Cluster& cluster, const QString& node);

// Connects as the admin where that is possible, and stores any host key that the operator accepts on the way.
Slurm connectTo(const Cluster& cluster, Services& with, Progress& progress, Keyring& keyring);
Slurm connectTo(const Cluster& cluster, Services& with, Progress& progress);
void keepHostKeys(const Cluster& cluster, const Keyring& keyring, Services& with);

// Whether the server takes these credentials. Throws where it cannot be asked, or is not who it should be.
bool logsIn(const Endpoint& head, const Cluster& cluster, Progress& progress);

struct ShellRequest {
    QString cluster;
    Role role = Role::Consumer;
    QString node;
    QString command;
    bool withTerminal = false;
};

// Joins our terminal to a shell or command on the head or a node, and returns its exit code.
int openShell(const ShellRequest& request, Services& with, Progress& progress);

} // namespace hpcdeck
