#include "services/slurm/runs/run.h"

namespace hpcdeck::slurm {

const QStringList& endStates()
{
    static const QStringList states{"COMPLETED",     "FAILED",    "CANCELLED", "TIMEOUT",
                                    "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "PREEMPTED",
                                    "DEADLINE",      "REQUEUED",  "RESIZING"};
    return states;
}

bool Run::hasEnded() const
{
    return wasOnlySeen || (end > 0 && endStates().contains(state));
}

bool Run::hasFailed() const
{
    static const QStringList states{"FAILED",    "TIMEOUT",   "OUT_OF_MEMORY",
                                    "NODE_FAIL", "BOOT_FAIL", "DEADLINE"};
    return states.contains(state);
}

std::optional<qint64> Run::waited() const
{
    if (start == 0) {
        return std::nullopt;
    }
    return std::max<qint64>(start - std::max(eligible, submitted), 0);
}

std::optional<double> Run::cpuShare() const
{
    if (used.cpuSeconds < 0 || elapsed == 0 || cpus == 0) {
        return std::nullopt;
    }
    return used.cpuSeconds / (static_cast<double>(elapsed) * cpus);
}

std::optional<double> Run::memoryShare() const
{
    if (used.memoryKb < 0 || memoryMb == 0) {
        return std::nullopt;
    }
    return static_cast<double>(used.memoryKb) / 1024 / static_cast<double>(memoryMb);
}

} // namespace hpcdeck::slurm
