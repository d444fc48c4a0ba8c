#pragma once

#include <QString>

namespace hpcdeck {

// Opening a form of 94 inputs, and checking an edit, against OpenTofu reading that module.
// HPCDECK_BENCH_MODULE names another module.
void benchForm();
// Does the former in a process of its own, and prints the seconds of each.
int probeForm(int argc, char** argv, const QString& module);

} // namespace hpcdeck
