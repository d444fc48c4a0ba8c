#pragma once

namespace hpcdeck::commands {

// Runs the command that the arguments name, and returns its exit code.
int runCommandLine(int argc, char** argv);

} // namespace hpcdeck::commands
