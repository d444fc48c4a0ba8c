#include "services/jobs/usage.h"

#include <QDateTime>
#include <QHash>

namespace hpcdeck::jobs {
namespace {

// Between the two nearest times for which it is known, a run is taken to have run evenly.
double timeRunAt(qint64 time, const QMap<qint64, qint64>& known)
{
    const auto next = known.upperBound(time);
    if (next == known.begin() || next == known.end()) {
        return static_cast<double>(next == known.begin() ? 0 : known.last());
    }
    const auto last = std::prev(next);
    const double share =
        static_cast<double>(time - last.key()) / static_cast<double>(next.key() - last.key());
    return static_cast<double>(last.value()) + share * static_cast<double>(next.value() - last.value());
}

void addSeconds(Use& use, const slurm::Run& run, double seconds)
{
    use.cpuSeconds += seconds * run.cpus;
    use.gpuSeconds += seconds * run.gpus;
    use.failedCpuSeconds += run.hasFailed() ? seconds * run.cpus : 0;
    // The steps of a job that still runs have not been measured in full.
    if (const std::optional<double> share = run.end > 0 ? run.cpuShare() : std::nullopt) {
        use.measuredCpuSeconds += seconds * run.cpus;
        use.idleCpuSeconds += seconds * run.cpus * std::max(1 - *share, 0.0);
    }
    if (const std::optional<double> share = run.end > 0 ? run.memoryShare() : std::nullopt) {
        use.measuredMemory += seconds * static_cast<double>(run.memoryMb);
        use.idleMemory += seconds * static_cast<double>(run.memoryMb) * std::max(1 - *share, 0.0);
    }
}

// With their names and spans.
QList<Use> stretchesOf(Stretch stretch, const store::Span& period)
{
    QDateTime time = QDateTime::fromSecsSinceEpoch(period.from);
    if (stretch == Stretch::Hour) {
        time = time.addSecs(-60 * time.time().minute() - time.time().second());
    } else {
        time = time.date().addDays(stretch == Stretch::Week ? 1 - time.date().dayOfWeek() : 0).startOfDay();
    }

    QList<Use> stretches;
    while (time.toSecsSinceEpoch() < period.until) {
        const QString name = time.toString(stretch == Stretch::Hour ? "yyyy-MM-dd HH:mm" : "yyyy-MM-dd");
        const qint64 from = std::max(time.toSecsSinceEpoch(), period.from);
        time = stretch == Stretch::Hour ? time.addSecs(3600)
                                        : time.date().addDays(stretch == Stretch::Week ? 7 : 1).startOfDay();
        stretches << Use{name, {from, std::min(time.toSecsSinceEpoch(), period.until)}};
    }
    return stretches;
}

} // namespace

std::optional<double> Use::cpuShare() const
{
    return measuredCpuSeconds > 0 ? std::optional(1 - idleCpuSeconds / measuredCpuSeconds) : std::nullopt;
}

std::optional<double> Use::memoryShare() const
{
    return measuredMemory > 0 ? std::optional(1 - idleMemory / measuredMemory) : std::nullopt;
}

std::optional<qint64> Use::wait(double quantile) const
{
    qint64 shorter = qRound64(quantile * static_cast<double>(starts - 1));
    for (auto it = waits.begin(); it != waits.end(); ++it) {
        shorter -= it.value();
        if (shorter < 0) {
            return it.key();
        }
    }
    return std::nullopt;
}

void Use::add(const Use& other)
{
    for (qint64 Use::*count : {&Use::jobs, &Use::failedRuns, &Use::starts}) {
        this->*count += other.*count;
    }
    for (double Use::*amount : {&Use::cpuSeconds, &Use::gpuSeconds, &Use::failedCpuSeconds, &Use::cost,
                                &Use::measuredCpuSeconds, &Use::idleCpuSeconds, &Use::measuredMemory,
                                &Use::idleMemory, &Use::totalCpuSeconds, &Use::totalGpuSeconds}) {
        this->*amount += other.*amount;
    }
    for (auto it = other.waits.begin(); it != other.waits.end(); ++it) {
        waits[it.key()] += it.value();
    }
}

UsageTally::UsageTally(const UsageQuestion& question, qint64 now)
    : m_question(question),
      m_now(now), m_sums{.all = {.span = question.period},
                         .rows = question.key == nullptr ? stretchesOf(Stretch::Day, question.period)
                                                         : QList<Use>(),
                         .overTime = stretchesOf(question.stretch, question.period)}
{
}

void UsageTally::forEachUseOf(const slurm::Run& run, const std::function<void(Use&)>& visit)
{
    // A run of no length belongs where it starts.
    const qint64 end = std::max(endOf(run), run.start + 1);
    if (run.start >= m_question.period.until || end <= m_question.period.from) {
        return;
    }
    visit(m_sums.all);
    if (m_question.key != nullptr) {
        Use& row = m_byName[run.*m_question.key];
        row.span = m_question.period;
        visit(row);
    }
    for (QList<Use>* stretches : {&m_sums.rows, &m_sums.overTime}) {
        auto use = std::partition_point(stretches->begin(), stretches->end(),
                                        [&](const Use& one) { return one.span.until <= run.start; });
        for (; use != stretches->end() && use->span.from < end; ++use) {
            visit(*use);
        }
    }
}

QList<qint64> UsageTally::bordersWithin(const slurm::Run& run) const
{
    QList<qint64> borders{m_question.period.until, m_question.period.from};
    for (const Use& day : m_sums.rows.mid(1)) {
        borders << day.span.from;
    }
    borders.removeIf([&](qint64 time) { return time <= run.start || time >= endOf(run); });
    return borders;
}

void UsageTally::add(const slurm::Run& run)
{
    if (run.start == 0) {
        return;
    }
    const bool followsResize = m_resized.remove(run.id) || run.beforeResize > 0;
    if (run.state == u"RESIZING") {
        m_resized << run.id;
    }
    const bool mayGoOn = run.mayHaveNextRun();
    forEachUseOf(run, [&](Use& use) {
        use.jobs += use.jobsThatMayGoOn.remove(run.id) ? 0 : 1;
        if (mayGoOn) {
            use.jobsThatMayGoOn << run.id;
        }
        use.failedRuns += run.hasFailed() && run.end <= use.span.until ? 1 : 0;
        if (run.start >= use.span.from && !followsResize) {
            ++use.starts;
            ++use.waits[run.waited().value_or(0)];
        }
    });

    const bool wasSuspended = run.elapsed < endOf(run) - run.start;
    if (wasSuspended && !bordersWithin(run).isEmpty()) {
        m_suspended << run;
    } else {
        addTimeOf(run, {});
    }
}

void UsageTally::addTimeOf(const slurm::Run& run, QMap<qint64, qint64> timeRun)
{
    const qint64 end = std::max(endOf(run), run.start);
    timeRun[run.start] = 0;
    timeRun[end] = std::min(run.elapsed, end - run.start);
    const double perHour = m_question.pricePerHour ? m_question.pricePerHour(run) : 0;
    forEachUseOf(run, [&](Use& use) {
        const double seconds = timeRunAt(use.span.until, timeRun) - timeRunAt(use.span.from, timeRun);
        addSeconds(use, run, seconds);
        use.cost += perHour * seconds / 3600;
    });
}

UsageSums UsageTally::finish(const Suspensions& suspensions)
{
    QMap<qint64, QList<slurm::Run>> byBorder;
    for (const slurm::Run& run : std::as_const(m_suspended)) {
        for (const qint64 border : bordersWithin(run)) {
            byBorder[border] << run;
        }
    }
    QHash<QString, QMap<qint64, qint64>> timesRun;
    for (auto border = byBorder.cbegin(); border != byBorder.cend(); ++border) {
        const QHash<QString, qint64> suspended = suspensions(border.value(), border.key());
        for (const slurm::Run& run : border.value()) {
            // A suspension that still lasts is not told, but the run's elapsed time stands still during it.
            if (suspended.contains(run.key())) {
                timesRun[run.key()][border.key()] =
                    std::clamp<qint64>(border.key() - run.start - suspended[run.key()], 0, run.elapsed);
            }
        }
    }
    for (const slurm::Run& run : std::exchange(m_suspended, {})) {
        addTimeOf(run, timesRun.value(run.key()));
    }

    UsageSums sums = m_sums;
    for (auto it = m_byName.cbegin(); it != m_byName.cend(); ++it) {
        sums.rows.emplace_back(it.value()).name = it.key();
    }
    if (m_question.key != nullptr) {
        std::sort(sums.rows.begin(), sums.rows.end(), [](const Use& a, const Use& b) {
            return std::tie(b.cpuSeconds, a.name) < std::tie(a.cpuSeconds, b.name);
        });
    }
    return sums;
}

void addSubAccounts(QList<Use>& accounts, const slurm::queries::Parents& parents)
{
    QHash<QString, qsizetype> places;
    for (qsizetype place = 0; place < accounts.size(); ++place) {
        places[accounts[place].name] = place;
    }
    for (const Use& own : QList(accounts)) {
        for (const QString& name : slurm::queries::withAccountsAbove(own.name, parents)) {
            // The root would only repeat the sum of all.
            if (!places.contains(name) && name == u"root") {
                continue;
            }
            if (!places.contains(name)) {
                places[name] = accounts.size();
                accounts << Use{name, own.span};
            }
            Use& account = accounts[places[name]];
            account.parent = parents.value(name);
            account.totalCpuSeconds += own.cpuSeconds;
            account.totalGpuSeconds += own.gpuSeconds;
        }
    }
}

} // namespace hpcdeck::jobs
