#include "services/report/facts.h"

#include "services/cloud/price_list.h"
#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/jobs/usage_report.h"
#include "services/slurm/values.h"
#include <QJsonDocument>

namespace hpcdeck::report {
namespace {

using store::Stretch;

// The cluster's own events are its sizes, and the times when its controller was away.
constexpr auto eventsScript = R"sh(
case $(scontrol show config) in *accounting_storage/slurmdbd*) ;; ?*) exit 0 ;; *) exit 1 ;; esac
show() {
  sacctmgr -n -P show event "$@" ${SLURM_CLUSTERS:+"cluster=$SLURM_CLUSTERS"} \
    format=Start,End,TRES,StateRaw,NodeName
}
show event=cluster start=2000-01-01 && show event=node "start=$0"
)sh";

constexpr auto ledgerScript = R"sh(
file=/var/lib/hpc-system/power/state.json
sudo -n sh -c "[ ! -e $file ] || cat $file"
)sh";

QString textOf(const char* script, const QStringList& arguments, const jobs::Reader& reader)
{
    const slurm::QueryOf<QString> query(
        {.program = "sh", .options = QStringList{"-c", script} + arguments},
        [](const slurm::Reply& reply) { return QStringList(QString::fromUtf8(reply.text)); });
    return reader.read(query).first();
}

QList<Stretch> stopsOf(const Cluster& cluster, Services& services)
{
    QList<Stretch> stops;
    for (const store::Database::Row& row :
         services.database.query("SELECT operation, started / 1000, finished / 1000 FROM journal WHERE "
                                 "cluster = ? AND started >= ? AND"
                                 " (operation = 'stop' AND result = 'done' OR operation IN ('start', "
                                 "'recover') AND result = 'done') ORDER BY id",
                                 {cluster.name, cluster.created.toMSecsSinceEpoch()})) {
        const bool isStopped = !stops.isEmpty() && stops.last().until == Stretch::forever;
        if (row[0] == "stop" && !isStopped) {
            stops << Stretch{row[2].toLongLong()};
        } else if (row[0] != "stop" && isStopped) {
            stops.last().until = row[1].toLongLong();
        }
    }
    return stops;
}

// By the days of UTC.
QList<Stretch> spendingIn(const QString& ledger, qint64 created)
{
    constexpr qint64 day = 86'400;
    QList<Stretch> days;
    for (const QJsonValue month : QJsonDocument::fromJson(ledger.toUtf8())["months"].toObject()) {
        const QJsonObject amounts = month["days"].toObject();
        for (const QString& date : amounts.keys()) {
            const qint64 start = QDate::fromString(date, Qt::ISODate).startOfDay(Qt::UTC).toSecsSinceEpoch();
            days << Stretch{.from = std::max(start, created),
                            .until = std::min(start + day, QDateTime::currentSecsSinceEpoch()),
                            .amount = amounts[date].toDouble()};
        }
    }
    days.removeIf([](const Stretch& one) { return one.from >= one.until; });
    return days;
}

void addPrices(store::ClusterFacts& facts, const jobs::Reader& reader)
{
    const Cluster& cluster = reader.cluster;
    const store::ClusterSpec& spec = cluster.deployment.spec;
    const store::ListPrice price =
        cluster::isLocal(cluster) ? cloud::PriceList().totalFor(spec) : cluster.deployment.price;
    if (price.running <= 0) {
        return;
    }
    facts.currency = price.currency;
    facts.perHour = price.running;
    facts.perHourStopped = price.stopped;
    facts.perHourOfNodes = 0;
    facts.pricedCpus = 0;

    // Each node's text is needed for as long as the node is.
    const QByteArray text = textOf("scontrol -a -d show nodes", {}, reader).toUtf8();
    for (const slurm::Node& node : std::any_cast<QList<slurm::Node>>(slurm::queries::nodes().parse({text}))) {
        const QString group = node.group().isEmpty() ? "compute" : node.group();
        const store::PricedNode priced = store::PricedNode::of(node, price.groups[group].toDouble());
        facts.perHourOfNodes += priced.perHour;
        facts.pricedCpus += priced.cpus;
        facts.nodes.removeIf([&](const store::PricedNode& other) { return other.prefix == priced.prefix; });
        facts.nodes << priced;
    }
    if (cluster::can(cluster, cluster::Ability::KeepHome)) {
        facts.spending = spendingIn(textOf(ledgerScript, {}, reader), facts.life.from);
    }
}

} // namespace

void addEvents(store::ClusterFacts& facts, const QString& text)
{
    // Of Slurm's raw node states. A node that is off, or not there yet, is not out of order.
    constexpr qint64 baseState = 0xf;
    constexpr qint64 future = 6;
    constexpr qint64 poweredDown = 0x1000;
    facts.sizes.clear();
    facts.outages.clear();
    for (const QString& line : text.split('\n', Qt::SkipEmptyParts)) {
        const QStringList fields = line.split('|');
        const QDateTime start = slurm::slurmTime(fields.first().toStdString());
        const QDateTime end = slurm::slurmTime(fields.value(1).toStdString());
        const QString resources = fields.value(2);
        const qint64 state = fields.value(3).toLongLong();
        if (!start.isValid()) {
            continue;
        }
        const Stretch event{start.toSecsSinceEpoch(),
                            end.isValid() ? end.toSecsSinceEpoch() : Stretch::forever,
                            (',' + resources).section(",cpu=", 1).section(',', 0, 0).toInt(),
                            slurm::gpusInTres(resources.toStdString()).value_or(0)};
        if (fields.value(4).isEmpty() && state == 0) {
            facts.sizes << event;
        } else if ((state & baseState) != future && (state & poweredDown) == 0) {
            facts.outages << event;
        }
    }
    std::ranges::sort(facts.sizes, {}, &Stretch::from);
}

store::ClusterFacts readFacts(qint64 from, const jobs::Reader& reader, std::optional<Error>& failure)
{
    const Cluster& cluster = reader.cluster;
    store::ClusterFacts facts =
        store::keptFacts(reader.services.store, cluster.name).value_or(store::ClusterFacts{cluster.name});
    facts.life.from = cluster.created.toSecsSinceEpoch();
    facts.stops = stopsOf(cluster, reader.services);
    try {
        if (reader.slurm != nullptr) {
            addEvents(facts,
                      textOf(eventsScript,
                             {QDateTime::fromSecsSinceEpoch(from, Qt::UTC).toString("yyyy-MM-ddTHH:mm:ss")},
                             reader));
            addPrices(facts, reader);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        failure = failure.value_or(error);
    }
    return facts;
}

void keepForReports(const Cluster& cluster, Services& services, Progress& progress)
{
    if (!cluster::can(cluster, cluster::Ability::Watch) || cluster.access.host.isEmpty() ||
        cluster.pending.work == store::Work::Destroy) {
        return;
    }
    progress.step("Saving its history for reports");
    const bool isUp = !cluster.deployment.stopped && !local::LocalNodes(cluster).isStopped();
    cluster::LateLogin login(cluster, services);
    Progress unasked;
    const jobs::Reader reader{cluster, services, isUp ? &login : nullptr, unasked};

    std::optional<Error> failure;
    const store::ClusterFacts facts = readFacts(cluster.created.toSecsSinceEpoch(), reader, failure);
    store::keepFacts(services.store, facts);
    try {
        if (isUp && !failure) {
            const qint64 from = std::min(facts.life.from, facts.sizes.value(0, facts.life).from);
            const jobs::History history = jobs::updateHistory(
                {from, QDateTime::currentSecsSinceEpoch() + 300}, std::numeric_limits<qint64>::max(), reader);
            failure = history.failure;
            jobs::storeRunningAsEnded(history, reader);
        }
    } catch (const Error& error) {
        failure = error;
    }
    if (failure) {
        progress.warn("Reports will have only what hpcdeck had already read of its history. " +
                      failure->summary());
    }
}

} // namespace hpcdeck::report
