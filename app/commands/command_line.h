#pragma once

namespace hpcdeck {

// Runs the command that the arguments name, and returns its exit code.
int runCommandLine(int argc, char** argv);

} // namespace hpcdeck
