#include "services/report/capacity.h"
#include <map>

namespace hpcdeck::report {
namespace {

// What holds at one time.
struct Level {
    qint64 lives = 0;
    qint64 cpus = 0;
    qint64 gpus = 0;
    qint64 downCpus = 0;
    qint64 stops = 0;
    qint64 ledgers = 0;

    void add(const Level& other, qint64 sign)
    {
        for (qint64 Level::*part :
             {&Level::lives, &Level::cpus, &Level::gpus, &Level::downCpus, &Level::stops, &Level::ledgers}) {
            this->*part += sign * other.*part;
        }
    }
};

// Only the last price is known. The nodes' part of it follows the size that the cluster had.
double listPriceAt(const Level& level, const store::ClusterFacts& facts)
{
    if (level.stops > 0) {
        return facts.perHourStopped;
    }
    if (level.cpus == 0 || facts.pricedCpus == 0) {
        return facts.perHour;
    }
    return facts.perHour + facts.perHourOfNodes *
                               (static_cast<double>(level.cpus) / static_cast<double>(facts.pricedCpus) - 1);
}

} // namespace

Capacity capacityOf(const store::ClusterFacts& facts, const store::Span& period)
{
    // Between two times of this map nothing changes.
    std::map<qint64, Level> changes{{period.from, {}}, {period.until, {}}};
    const auto note = [&](const QList<store::Stretch>& stretches,
                          const std::function<Level(const store::Stretch&)>& levelOf) {
        for (const store::Stretch& stretch : stretches) {
            changes[std::clamp(stretch.from, period.from, period.until)].add(levelOf(stretch), 1);
            changes[std::clamp(stretch.until, period.from, period.until)].add(levelOf(stretch), -1);
        }
    };
    using store::Stretch;
    note({facts.life}, [](const Stretch&) { return Level{.lives = 1}; });
    note(facts.sizes, [](const Stretch& size) { return Level{.cpus = size.cpus, .gpus = size.gpus}; });
    note(facts.outages, [](const Stretch& outage) { return Level{.downCpus = outage.cpus}; });
    note(facts.stops, [](const Stretch&) { return Level{.stops = 1}; });
    note(facts.spending, [](const Stretch&) { return Level{.ledgers = 1}; });

    Capacity capacity;
    Level level;
    for (auto change = changes.begin(); std::next(change) != changes.end(); ++change) {
        level.add(change->second, 1);
        const auto seconds = static_cast<double>(std::next(change)->first - change->first);
        if (level.stops == 0 && change->first < facts.life.until) {
            capacity.cpuSeconds += seconds * static_cast<double>(level.cpus);
            capacity.gpuSeconds += seconds * static_cast<double>(level.gpus);
            capacity.downCpuSeconds += seconds * static_cast<double>(std::min(level.downCpus, level.cpus));
        }
        if (level.lives > 0 && level.ledgers == 0) {
            capacity.cost += seconds / 3600 * listPriceAt(level, facts);
        }
    }
    for (const Stretch& day : facts.spending) {
        const qint64 within = std::min(day.until, period.until) - std::max(day.from, period.from);
        capacity.cost += day.amount * static_cast<double>(std::max<qint64>(within, 0)) /
                         static_cast<double>(day.until - day.from);
    }
    return capacity;
}

} // namespace hpcdeck::report
