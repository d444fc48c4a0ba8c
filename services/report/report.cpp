#include "services/report/report.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/jobs/elastic.h"
#include "services/jobs/period.h"
#include "services/jobs/usage_report.h"
#include "services/monitor/cost.h"
#include "services/report/facts.h"
#include <QRegularExpression>

namespace hpcdeck::report {
namespace {

// Its first day.
QDate monthFrom(const QString& typed)
{
    const QDate today = QDate::currentDate();
    const QDate present(today.year(), today.month(), 1);
    const QString text = typed.simplified().toLower().remove(QRegularExpression(R"([ -]month\z)"));
    if (text.isEmpty() || text == u"last" || text == u"this") {
        return present.addMonths(text == u"this" ? 0 : -1);
    }
    const QDate month = QDate::fromString(text, "yyyy-M");
    if (!month.isValid() || month.year() < 2000) {
        throw Error::input('"' + typed.left(40) + "\" is not a month.", {},
                           "Write it like 2027-03, or write this month or last month.", "month");
    }
    if (month > present) {
        throw Error::input(text + " has not begun yet.", {}, "Give this month, or an earlier one.", "month");
    }
    return month;
}

QString titleOfPeriod(const store::Span& period)
{
    const QDateTime from = QDateTime::fromSecsSinceEpoch(period.from);
    const QDateTime until = QDateTime::fromSecsSinceEpoch(period.until);
    if (from == from.date().startOfDay() && until == until.date().startOfDay()) {
        return from.toString("yyyy-MM-dd") + " to " + until.addDays(-1).toString("yyyy-MM-dd");
    }
    return from.toString("yyyy-MM-dd HH:mm") + " to " + until.toString("yyyy-MM-dd HH:mm");
}

QList<Cluster> presentClusters(const Request& request, const QList<store::ClusterFacts>& former,
                               Services& services)
{
    for (const QString& name : request.clusters) {
        const bool wasOne = std::ranges::count(former, name, &store::ClusterFacts::name) > 0;
        if (!wasOne && !cluster::can(services.store.cluster(name), cluster::Ability::Watch)) {
            throw Error::input(name + " runs no Slurm, so there is nothing to report.", {}, "Leave it out.");
        }
    }
    QList<Cluster> clusters = services.store.clusters();
    clusters.removeIf([&](const Cluster& cluster) {
        const bool isAsked = request.clusters.isEmpty() || request.clusters.contains(cluster.name);
        return !isAsked || !cluster::can(cluster, cluster::Ability::Watch);
    });
    return clusters;
}

Figures figuresOf(const jobs::Use& use, const store::ClusterFacts& facts)
{
    Figures figures{use};
    if (facts.perHour > 0) {
        figures.costs[facts.currency] = use.cost;
    }
    return figures;
}

std::function<double(const slurm::Run&)> pricesOf(const store::ClusterFacts& facts)
{
    const auto nodeCalled = [nodes = facts.nodes](const QString& name) {
        const auto found =
            std::ranges::find(nodes, store::PricedNode::prefixOf(name), &store::PricedNode::prefix);
        return found != nodes.end() ? std::optional(*found) : std::nullopt;
    };
    if (facts.nodes.isEmpty()) {
        return nullptr;
    }
    return [nodeCalled](const slurm::Run& run) { return jobs::pricePerHourOf(run, nodeCalled).value_or(0); };
}

// Adds clusters to a report.
class Tally {
public:
    explicit Tally(Report& report) : m_report(report) {}

    void addCluster(const store::ClusterFacts& facts, const jobs::Reader& reader)
    {
        // A cluster that has taken up a kept home has the jobs of the one before it too.
        qint64& countedUntil = m_countedUntil[facts.sizes.value(0, facts.life).from];
        const qint64 from = facts.sizes.isEmpty() ? 0 : countedUntil;
        countedUntil = facts.isGone() ? facts.life.until : countedUntil;

        const QString ended = QDateTime::fromSecsSinceEpoch(facts.life.until).toString("yyyy-MM-dd");
        Row row{facts.isGone() ? facts.name + " (destroyed " + ended + ')' : facts.name};
        for (const auto& [period, side] :
             {std::pair{m_report.period, &Row::now}, {m_report.before, &Row::before}}) {
            const store::Span own{std::max(period.from, from), period.until};
            if (own.from < own.until) {
                row.*side = addPeriod(own, side, facts, reader);
                (m_report.total.*side).add(row.*side);
            }
        }
        const auto isEmpty = [](const Figures& figures) {
            return figures.use.jobs == 0 && figures.capacity.cpuSeconds == 0;
        };
        if (!facts.isGone() || facts.life.from < m_report.period.until || !isEmpty(row.now) ||
            !isEmpty(row.before)) {
            m_report.clusters << row;
        }
        if (facts.sizes.isEmpty()) {
            m_report.notes << facts.name + ": Its capacity and its downtime are not known.";
        }
    }

    void noteFailure(const QString& cluster, const std::optional<Error>& failure)
    {
        if (failure && !m_report.failure) {
            m_report.failure = Error("The report lacks what " + cluster + " could not tell.",
                                     failure->cause(), failure->advice());
        }
    }

    void finish()
    {
        m_report.accounts = m_accounts.values();
        m_report.users = m_users.values();
        for (QList<Row>* rows : {&m_report.clusters, &m_report.accounts, &m_report.users}) {
            std::ranges::stable_sort(*rows, std::greater(), [](const Row& row) {
                return std::pair(std::max(row.now.use.cpuSeconds, row.now.use.totalCpuSeconds),
                                 row.before.use.cpuSeconds);
            });
        }
        m_report.total.name = "Total";
        m_report.overhead.name = "Idle nodes, head, storage and network";
        m_report.notes.removeDuplicates();
    }

private:
    Figures addPeriod(const store::Span& period, Figures Row::*side, const store::ClusterFacts& facts,
                      const jobs::Reader& reader)
    {
        jobs::UsageSums sums;
        for (const auto& [key, rows] :
             {std::pair{&slurm::Run::account, &m_accounts}, {&slurm::Run::user, &m_users}}) {
            const jobs::UsageReport usage =
                jobs::readUsage({.period = period, .key = key, .pricePerHour = pricesOf(facts)}, reader);
            for (const jobs::Use& use : usage.sums.rows) {
                Row& row = (*rows)[use.name];
                row.name = use.name.isEmpty() ? "(none)" : use.name;
                (row.*side).add(figuresOf(use, facts));
            }
            if (!usage.caveat().isEmpty()) {
                m_report.notes << facts.name + ": " + usage.caveat();
            }
            noteFailure(facts.name, usage.history.failure);
            sums = usage.sums;
        }
        addDays(sums.overTime, side, facts);

        Figures all{.use = sums.all, .capacity = capacityOf(facts, period)};
        if (all.capacity.cpuSeconds > 0) {
            all.cpuSecondsOfCapacity = all.use.cpuSeconds;
            all.gpuSecondsOfCapacity = all.use.gpuSeconds;
        }
        if (facts.perHour > 0) {
            all.costs[facts.currency] = std::max(all.capacity.cost, all.use.cost);
            (m_report.overhead.*side).costs[facts.currency] += all.costs[facts.currency] - all.use.cost;
        }
        return all;
    }

    void addDays(const QList<jobs::Use>& days, Figures Row::*side, const store::ClusterFacts& facts)
    {
        const auto dateOf = [](qint64 time) { return QDateTime::fromSecsSinceEpoch(time).date(); };
        const QDate first = dateOf((side == &Row::now ? m_report.period : m_report.before).from);
        for (const jobs::Use& day : days) {
            const qint64 index = first.daysTo(dateOf(day.span.from));
            while (m_report.days.size() <= index) {
                m_report.days << Row{
                    dateOf(m_report.period.from).addDays(m_report.days.size()).toString(Qt::ISODate)};
            }
            (m_report.days[index].*side).add({.use = day, .capacity = capacityOf(facts, day.span)});
        }
    }

    Report& m_report;
    QMap<QString, Row> m_accounts;
    QMap<QString, Row> m_users;
    QHash<qint64, qint64>
        m_countedUntil; // By the first event of an accounting database, which tells it from others.
};

} // namespace

void Figures::add(const Figures& other)
{
    use.add(other.use);
    for (auto it = other.costs.begin(); it != other.costs.end(); ++it) {
        costs[it.key()] += it.value();
    }
    capacity.cpuSeconds += other.capacity.cpuSeconds;
    capacity.gpuSeconds += other.capacity.gpuSeconds;
    capacity.downCpuSeconds += other.capacity.downCpuSeconds;
    cpuSecondsOfCapacity += other.cpuSecondsOfCapacity;
    gpuSecondsOfCapacity += other.gpuSecondsOfCapacity;
}

Report emptyReport(const Request& request)
{
    const bool isMonth = request.since.isEmpty() && request.until.isEmpty();
    if (!isMonth && (!request.month.isEmpty() || request.since.isEmpty())) {
        throw Error::input("That names no one period.", {},
                           "Give either --month, or --since with or without --until.", "month");
    }
    const qint64 now = QDateTime::currentSecsSinceEpoch();
    Report report;
    if (isMonth) {
        const QDate month = monthFrom(request.month);
        const auto startOf = [&](int months) {
            return month.addMonths(months).startOfDay().toSecsSinceEpoch();
        };
        report.period = {startOf(0), std::min(startOf(1), now)};
        report.before = {startOf(-1), startOf(0)};
        report.isComplete = startOf(1) <= now;
        report.title = QLocale::c().toString(month, "MMMM yyyy") + (report.isComplete ? "" : " so far");
        report.titleBefore = QLocale::c().toString(month.addMonths(-1), "MMMM yyyy");
        return report;
    }
    const store::Span asked = jobs::periodOf(request.since, request.until);
    report.period = {asked.from, std::min(asked.until, now)};
    report.before = {2 * asked.from - report.period.until, asked.from};
    report.title = titleOfPeriod(report.period);
    report.titleBefore = titleOfPeriod(report.before);
    return report;
}

Report makeReport(const Request& request, Services& services, Progress& progress)
{
    Report report = emptyReport(request);
    Tally tally{report};
    QList<store::ClusterFacts> former = store::formerClusters(services.store);
    const QList<Cluster> present = presentClusters(request, former, services);

    former.removeIf([&](const store::ClusterFacts& facts) {
        return !request.clusters.isEmpty() && !request.clusters.contains(facts.name);
    });
    for (const store::ClusterFacts& facts : std::as_const(former)) {
        if (facts.life.until > report.before.from) {
            tally.addCluster(facts, {Cluster{.name = facts.key()}, services, nullptr, progress});
        }
    }
    for (Cluster cluster : present) {
        progress.step("Reading " + cluster.name);
        const store::ListPrice& price = cluster.deployment.price;
        // An earlier release has not recorded the price of each group.
        if (price.running > 0 && price.groups.isEmpty()) {
            monitor::costOf(cluster, services, progress);
            cluster = services.store.cluster(cluster.name);
        }
        cluster::LateLogin login(cluster, services);
        const jobs::Reader reader{cluster, services, cluster.deployment.stopped ? nullptr : &login, progress};
        std::optional<Error> failure;
        const store::ClusterFacts facts = readFacts(report.before.from, reader, failure);
        tally.noteFailure(cluster.name, failure);
        tally.addCluster(facts, reader);
    }
    tally.finish();
    return report;
}

} // namespace hpcdeck::report
