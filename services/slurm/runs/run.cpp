#include "services/slurm/runs/run.h"

#include "services/slurm/values.h"

namespace hpcdeck::slurm {

Exit Exit::in(std::string_view text)
{
    if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
        return {countOf(text.substr(0, colon)), countOf(text.substr(colon + 1))};
    }
    const int status = countOf(text);
    const int signal = status % 128;
    return signal != 0 ? Exit{0, signal} : Exit{status / 256 % 256, 0};
}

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
