#pragma once

#include "services/core/process.h"

#include <functional>

namespace hpcdeck {

// Seconds.
double timeOf(const std::function<void()>& work);
// The median seconds of each command. They take turns, so that a busy moment of the machine falls on all of
// them.
QList<double> race(const QList<Command>& commands, int rounds);
// What the threads that it has now have used so far.
double processorMs(int process);
void report(const QString& what, const QString& figures);
QString seconds(double value);
QString ratio(double ours, double peers);

} // namespace hpcdeck
