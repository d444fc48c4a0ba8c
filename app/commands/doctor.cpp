#include "app/commands/command.h"

#include "services/workflows/doctor.h"

namespace hpcdeck::commands {

void addDoctor(const Subcommand& root)
{
    root.add("doctor", "Check each prerequisite, and say how to fix it", "doctor")
        .reports()
        .runs([](Context& context) {
            return context.print(workflows::doctor(context.services()), {}) == Done ? Done : Failed;
        });
}

} // namespace hpcdeck::commands
