#pragma once

#include <QString>

namespace hpcdeck {

// Opens the real window on the attached cluster "big", in a process of its own, and prints one line of
// figures. `task` is "start", "stalls" or "memory".
int probeWindow(int argc, char** argv, const QString& task);

} // namespace hpcdeck
