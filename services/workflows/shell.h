#pragma once

#include "services/cluster/login.h"

namespace hpcdeck::workflows {

struct ShellRequest {
    QString cluster;
    cluster::Role role = cluster::Role::Consumer;
    QString node;
    QString command;
    bool withTerminal = false;
};

// Joins our terminal to a shell or command on the head or a node, and returns its exit code.
int openShell(const ShellRequest& request, Services& services, Progress& progress);

// What the journal may say of a command: the name of its first program. All else may hold a secret.
QString journalNameOf(const QString& command);

} // namespace hpcdeck::workflows
