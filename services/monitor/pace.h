#pragma once

#include <QTime>

#include <chrono>
#include <cstddef>

namespace hpcdeck::monitor {

// How closely a cluster is being looked at.
enum class Attention {
    InUse,
    Untouched, // On screen, but nobody has touched a key for a while.
    Elsewhere, // The console shows something else.
    Hidden,    // Nobody can see the console.
};

struct Pace {
    Attention attention = Attention::Elsewhere;
    std::chrono::seconds inUse{3}; // The cluster's own setting.
    std::chrono::milliseconds lastTook{0};
    int failures = 0; // In a row.
};

// For a cluster that is not on screen, among that many. One of a large fleet gets no more than a hidden one.
Attention attentionOffScreen(std::ptrdiff_t clusters);

std::chrono::milliseconds pauseBeforeRefresh(const Pace& pace);
// Slurm dates its changes by whole seconds, and sends everything once more to one who last asked within the
// second of a change. So this moves a refresh to the start of the nearest second, where that is rare.
std::chrono::milliseconds pauseToWholeSecond(std::chrono::milliseconds pause, const QTime& now);
// How long the link may be quiet before it is tried.
std::chrono::milliseconds quietBeforeEcho(Attention attention);

} // namespace hpcdeck::monitor
