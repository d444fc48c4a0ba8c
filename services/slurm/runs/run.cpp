#include "services/slurm/runs/run.h"

#include "services/slurm/values.h"

#include <QVarLengthArray>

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

Measured useOfSteps(const QList<Step>& steps)
{
    // Times are whole seconds, and a step that starts in the second of another's end is taken to follow it.
    enum class Event { End, Instant, Start };
    QVarLengthArray<std::tuple<qint64, Event, qint64>, 16> events;
    Measured used;
    for (const Step& step : steps) {
        if (step.used.cpuSeconds >= 0) {
            used.cpuSeconds = std::max(used.cpuSeconds, 0.0) + step.used.cpuSeconds;
        }
        if (step.used.memoryKb < 0) {
            continue;
        }
        const bool isInstant = step.end != 0 && step.end <= step.start;
        events.emplace_back(step.start, isInstant ? Event::Instant : Event::Start, step.used.memoryKb);
        if (step.end != 0 && !isInstant) {
            events.emplace_back(step.end, Event::End, -step.used.memoryKb);
        }
    }

    std::sort(events.begin(), events.end());
    qint64 held = 0;
    for (const auto& [time, event, change] : events) {
        used.memoryKb = std::max(used.memoryKb, held + change);
        held += event == Event::Instant ? 0 : change;
    }
    return used;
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
    return wasOnlySeen || (end > 0 && (endStates().contains(state) || state == u"CLUSTER_STOPPED"));
}

bool Run::hasFailed() const
{
    static const QStringList states{"FAILED",    "TIMEOUT",   "OUT_OF_MEMORY",
                                    "NODE_FAIL", "BOOT_FAIL", "DEADLINE"};
    return states.contains(state);
}

bool Run::mayHaveNextRun() const
{
    static const QStringList states{"RESIZING",  "REQUEUED",  "NODE_FAIL",
                                    "BOOT_FAIL", "PREEMPTED", "CLUSTER_STOPPED"};
    return states.contains(state);
}

bool Run::hasReachedLimit() const
{
    // A job's clock may start a moment before the start that is recorded.
    constexpr qint64 toleratedSeconds = 5;
    return limit > 0 && beforeResize + elapsed + toleratedSeconds >= limit;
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
