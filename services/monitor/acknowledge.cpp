#include "services/monitor/acknowledge.h"

#include "services/core/moment.h"
#include "services/core/paths.h"
#include "services/slurm/health.h"

#include <QRegularExpression>

namespace hpcdeck::monitor {
namespace {

QDateTime endOf(const QJsonValue& acknowledgement)
{
    return QDateTime::fromString(acknowledgement["until"].toString(), Qt::ISODate);
}

} // namespace

QDateTime acknowledge(const Acknowledgement& given, Services& with)
{
    constexpr qsizetype longestNote = 500;
    with.store.cluster(given.cluster);
    if (!given.kind.contains(QRegularExpression(R"(\A[a-z][a-z-]{0,39}\z)"))) {
        throw Error::input('"' + given.kind.left(60) + "\" is no kind of finding.", {},
                           "`hpcdeck health " + given.cluster +
                               " --json` has the kind of each, such as drained.");
    }
    if (given.note.size() > longestNote) {
        throw Error::input("The note is too long.", {}, "Keep it to 500 characters.");
    }
    QDateTime end = futureMoment(given.until.isEmpty() ? "7d" : given.until);
    const QString note = given.note.simplified();
    const auto save = [&](Cluster& stored) {
        stored.preferences.acknowledged[given.kind] =
            QJsonObject{{"until", end.toString(Qt::ISODate)}, {"note", note}, {"by", paths::user().name}};
    };
    const QString detail = given.kind + " until " + zonedTime(end) + (note.isEmpty() ? "" : ": " + note);
    with.journal.act({.cluster = given.cluster, .operation = "acknowledge", .detail = detail},
                     [&] { with.store.update(given.cluster, save); });
    return end;
}

void withdrawAcknowledgement(const QString& cluster, const QString& kind, Services& with)
{
    if (!with.store.cluster(cluster).preferences.acknowledged.contains(kind)) {
        throw Error::input("No finding of the kind \"" + kind.left(60) + "\" is acknowledged on " + cluster +
                               '.',
                           {}, "`hpcdeck health " + cluster + "` marks those that are.");
    }
    with.journal.act({.cluster = cluster, .operation = "acknowledge", .detail = kind + " no longer"}, [&] {
        with.store.update(cluster, [&](Cluster& stored) { stored.preferences.acknowledged.remove(kind); });
    });
}

void applyAcknowledgements(QList<Finding>& findings, const Cluster& cluster)
{
    for (Finding& finding : findings) {
        finding.isStanding = true;
        const QJsonValue given = cluster.preferences.acknowledged[finding.kind];
        finding.acknowledged.clear();
        if (given.isObject() && endOf(given) > QDateTime::currentDateTimeUtc()) {
            const QString note = given["note"].toString();
            finding.acknowledged = "Acknowledged by " + given["by"].toString() + " until " +
                                   zonedTime(endOf(given)) + (note.isEmpty() ? "." : ": " + note);
        }
    }
    slurm::sortByUrgency(findings);
}

} // namespace hpcdeck::monitor
