#include "services/monitor/pace.h"

#include <algorithm>

namespace hpcdeck::monitor {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

milliseconds shortestPause(Attention attention)
{
    switch (attention) {
    case Attention::InUse: break;
    case Attention::Untouched: return 15s;
    case Attention::Elsewhere: return 30s;
    case Attention::Hidden: return 60s;
    }
    return 2s;
}

} // namespace

Attention attentionOffScreen(std::ptrdiff_t clusters)
{
    constexpr std::ptrdiff_t largestSmallFleet = 50;
    return clusters > largestSmallFleet ? Attention::Hidden : Attention::Elsewhere;
}

milliseconds pauseBeforeRefresh(const Pace& pace)
{
    if (pace.failures > 0) {
        const milliseconds backOff = std::min<milliseconds>(1s * (1 << std::min(pace.failures - 1, 6)), 1min);
        return std::clamp<milliseconds>(pace.lastTook, backOff, 1min);
    }
    // A busy controller answers slowly, and spends at most a fifth of its time on us.
    const milliseconds forController = std::min<milliseconds>(pace.lastTook * 4, 2min);
    return std::max<milliseconds>({forController, pace.inUse, shortestPause(pace.attention)});
}

milliseconds pauseToWholeSecond(milliseconds pause, const QTime& now)
{
    constexpr milliseconds forClocksThatDiffer = 20ms;
    const milliseconds intoSecond(now.msec());
    return std::chrono::round<std::chrono::seconds>(intoSecond + pause) - intoSecond + forClocksThatDiffer;
}

milliseconds quietBeforeEcho(Attention attention)
{
    // Off screen, the next refresh usually comes first, and tries the link as well.
    return attention <= Attention::Untouched ? 3s : 75s;
}

} // namespace hpcdeck::monitor
