#include "models/details/cluster_details.h"

#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/slurm/queries/head.h"

namespace hpcdeck::details {
namespace {

std::optional<double> shareOf(qint64 part, qint64 whole)
{
    if (whole == 0) {
        return std::nullopt;
    }
    return static_cast<double>(part) / static_cast<double>(whole);
}

Figure allocationFigure(const QString& title, qint64 part, qint64 whole)
{
    const QString percent = whole == 0 ? QString("–") : QString("%1%").arg(part * 100 / whole);
    return {title, percent, {grouped(part) + " of " + grouped(whole)}, shareOf(part, whole)};
}

Figure serviceFigure(const QList<slurm::Node>& nodes)
{
    QMap<slurm::Condition, int> conditions;
    qsizetype good = 0;
    for (const slurm::Node& node : nodes) {
        ++conditions[node.condition];
        good += node.isInService() ? 1 : 0;
    }
    QStringList notes;
    for (auto it = conditions.cbegin(); it != conditions.cend(); ++it) {
        notes << grouped(it.value()) + ' ' + slurm::nameOf(it.key());
    }
    return {"Nodes in service", grouped(good) + " of " + grouped(nodes.size()), notes,
            shareOf(good, nodes.size())};
}

Figure memoryFigure(const QList<slurm::Node>& nodes)
{
    qint64 allocated = 0;
    qint64 whole = 0;
    for (const slurm::Node& node : nodes) {
        allocated += node.memoryAllocatedMb.value_or(0);
        whole += node.memoryMb.value_or(0);
    }
    Figure figure = allocationFigure("Memory allocated", allocated, whole);
    figure.notes = {megabytes(allocated) + " of " + megabytes(whole)};
    // Slurm gives a node 1 MB where nobody has told it better.
    figure.applies = whole > nodes.size();
    figure.link = {.title = "Who uses the memory", .view = "jobs", .filter = "state:running"};
    return figure;
}

Figure diskFigure(const slurm::Snapshot& snapshot)
{
    const QList<slurm::queries::Disk> disks = snapshot.rows(slurm::queries::head()).value(0).disks;
    const auto found = std::ranges::find(disks, "home", &slurm::queries::Disk::use);
    const slurm::queries::Disk home = found == disks.end() ? slurm::queries::Disk() : *found;
    Figure figure = allocationFigure("/home used", home.usedMb, home.usedMb + home.freeMb);
    figure.notes = {megabytes(home.freeMb) + " free"};
    figure.applies = found != disks.end();
    figure.link = {.title = "Show the users", .view = "users"};
    return figure;
}

Figure spendingFigure(const slurm::queries::PowerSaving& month)
{
    const auto money = [&](double amount) { return deploy::moneyText(amount, month.currency); };
    Figure figure{"Spent this month", money(month.spent)};
    figure.applies = month.budget || month.spent + month.saved > 0;
    if (month.budget) {
        figure.notes << "of " + money(*month.budget);
        figure.share = std::min(month.spent / *month.budget, 1.0);
    }
    if (month.forecast) {
        figure.notes << "heading for " + money(*month.forecast);
    }
    figure.notes << "saved " + money(month.saved);
    figure.link = {.title = "Show the nodes that are on and off", .view = "nodes"};
    return figure;
}

} // namespace

QList<Figure> figuresOf(const slurm::Snapshot& snapshot)
{
    const slurm::Usage& now = snapshot.usage;
    Figure nodes = serviceFigure(snapshot.nodes);
    nodes.link = {.title = "Show nodes", .view = "nodes"};
    Figure cpus = allocationFigure("CPUs allocated", now.cpusAllocated, now.cpus);
    cpus.link = {.title = "Who uses the CPUs", .view = "jobs", .filter = "state:running"};
    Figure gpus = allocationFigure("GPUs allocated", now.gpusAllocated, now.gpus);
    gpus.applies = now.gpus > 0;
    gpus.link = gpuUsersOf({});
    Figure jobs{"Jobs", grouped(now.running) + " running", {grouped(now.pending) + " pending"}};
    jobs.link = {.title = "Why jobs wait", .view = "jobs", .filter = "state:pending"};
    if (snapshot.isPartial(slurm::queries::jobs())) {
        jobs.notes << "yours only";
    }
    return {nodes,
            cpus,
            memoryFigure(snapshot.nodes),
            gpus,
            diskFigure(snapshot),
            jobs,
            spendingFigure(slurm::queries::powerSavingIn(snapshot).value_or(slurm::queries::PowerSaving()))};
}

QList<Figure> topUsersOf(const slurm::Snapshot& snapshot)
{
    struct Use {
        QString user;
        qint64 cpus = 0;
        qint64 gpus = 0;
        qint64 jobs = 0;
    };
    QMap<QString, Use> byUser;
    for (const slurm::Job& job : snapshot.jobs) {
        if (job.state == u"RUNNING") {
            Use& use = byUser[job.user];
            use = {job.user, use.cpus + job.cpus, use.gpus + job.gpus, use.jobs + 1};
        }
    }
    QList<Use> uses = byUser.values();
    std::ranges::stable_sort(uses, std::greater(), &Use::cpus);
    QList<Figure> figures;
    for (const Use& use : uses.mid(0, mostTopUsers)) {
        figures << Figure{.title = use.user,
                          .value = counted(use.cpus, "CPU") +
                                   (use.gpus > 0 ? ", " + counted(use.gpus, "GPU") : ""),
                          .notes = {counted(use.jobs, "job")},
                          .share = shareOf(use.cpus, snapshot.usage.cpus),
                          .link = {.title = use.user, .view = "jobs", .filter = "user:" + use.user}};
    }
    return figures;
}

tables::Link gpuUsersOf(const QString& cluster)
{
    return {
        .title = "Who uses the GPUs", .cluster = cluster, .view = "jobs", .filter = "state:running gpus>0"};
}

QString verdictOf(const fleet::Summary& summary)
{
    if (summary.isHealthy()) {
        return "Nothing is wrong";
    }
    const QString health = summary.health().text;
    return health.left(1).toUpper() + health.mid(1);
}

QString placeOf(const Cluster& cluster)
{
    const store::Access& access = cluster.access;
    const QString port = access.port > 0 ? ':' + QString::number(access.port) : QString();
    QStringList parts = cluster::originOf(cluster) << access.host + port;
    if (!cluster.preferences.slurmCluster.isEmpty()) {
        parts << "cluster " + cluster.preferences.slurmCluster;
    }
    parts << fleet::costOf({{cluster}});
    parts.removeAll(QString());
    return parts.join("  ·  ");
}

QString ageOf(const fleet::Watch* watch)
{
    if (watch == nullptr || !watch->view()) {
        return {};
    }
    const monitor::View& view = *watch->view();
    const qint64 seconds =
        std::max<qint64>(0, view.snapshot->usage.time.secsTo(QDateTime::currentDateTimeUtc()));
    if (view.isRemembered) {
        return "as seen " + duration(seconds) + " ago";
    }
    return seconds < 5 ? "updated just now" : "updated " + duration(seconds) + " ago";
}

QString stalenessOf(const fleet::Summary& summary, const fleet::Watch* watch)
{
    if (summary.isResting()) {
        return summary.can(cluster::Ability::ListComponents)
                   ? "It is stopped. Its data is kept until you start it."
                   : "It is stopped. /home and the queue are kept until you start it.";
    }
    const auto isSilence = [](const Finding& finding) {
        return finding.kind == "unreachable" || finding.kind == "controller";
    };
    // An operation may be the cause, and then there is no such finding.
    const bool isOwnDoing =
        summary.status == cluster::Status::Busy && std::ranges::none_of(summary.findings, isSilence);
    if (watch == nullptr || summary.needsAnswer || isOwnDoing) {
        return {};
    }
    const std::optional<Error>& failure = watch->failure();
    if (!failure) {
        return {};
    }
    if (summary.cluster.isSettingUp() && !watch->hasGivenUp()) {
        return "The cluster is still installing its software. Its data appears here once Slurm is running.";
    }
    QStringList sentences;
    if (const monitor::SharedView& view = watch->view()) {
        const QDateTime time = view->snapshot->usage.time.toLocalTime();
        const bool isToday = time.date() == QDate::currentDate();
        sentences << "Out of date: last updated at " +
                         (isToday ? time.toString("HH:mm:ss") : localTime(time)) + '.';
    }
    sentences << failure->cause().left(400);
    sentences << (watch->hasGivenUp() ? failure->advice() : "hpcdeck keeps trying.");
    return sentences.join(' ');
}

} // namespace hpcdeck::details
