#pragma once

#include "services/core/process.h"

#include <functional>

namespace hpcdeck {

class Sandbox;

// Seconds.
double timeOf(const std::function<void()>& work);
// The median seconds of each command. They take turns, so that a busy moment of the machine falls on all of
// them.
QList<double> race(const QList<Command>& commands, int rounds);
// What the threads that it has now have used so far.
double processorMs(int process);
// Lets a new key in as the cluster's admin, and returns the path of an ssh_config with it. So hpcdeck and its
// peers log in the same way.
QString sshConfigFor(Sandbox& box, const QString& cluster);

void report(const QString& what, const QString& figures);
QString seconds(double value);
QString ratio(double ours, double peers);

} // namespace hpcdeck
