#include "services/slurm/queries/head.h"

#include "services/core/error.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace hpcdeck::slurm::queries {
namespace {

// A test job would tell more, but would use up a job id each time.
constexpr auto headScript = R"sh(
state=$(sed -n 's/^StateSaveLocation=//p' /etc/slurm/slurm.conf | tail -n 1)
disk() { stat -f -c "disk $1 %S %b %f %a %c %d" "$2"; }
disk home /home || exit
sed 's/^/revision /' /var/lib/hpcdeck/revision 2>/dev/null
ls /etc/hpc/behind 2>/dev/null | sed 's/^/behind /'
[ ! -e /etc/hpc/power/config.json ] || echo "power $(date +%s) $(cat /run/hpc-power/status.json 2>/dev/null)"
[ -n "$state" ] && disk state "$state" || exit 0
sudo -n -u slurm sh -c 'cd "$0" && echo >hpcdeck.probe; rm -f hpcdeck.probe' "$state" 2>&1 |
  sed -n '/^sudo:/d; s/.*: /fault /p'
)sh";

constexpr auto jobRoomScript = R"sh(
most=$(scontrol show config | sed -n 's/^MaxJobCount *= //p')
echo "$(squeue -a -h -r -t all -o %i | wc -l) ${most:-0}"
)sh";

// Without a status, it has been silent since 1970.
PowerSaving parsePowerSaving(const QJsonObject& status, qint64 now)
{
    const auto amount = [&](const char* key) {
        return status[key].isDouble() ? std::optional(status[key].toDouble()) : std::nullopt;
    };
    const auto time = [&](const char* key) { return std::max<qint64>(status[key].toInteger(), 0); };
    const qint64 at = time("at");
    PowerSaving power{.silentFor = now - at,
                      .cloudSilentFor = at - time("heard_cloud_at"),
                      .cloudFault = status["cloud_fault"].toString(),
                      .currency = status["currency"].toString(),
                      .budget = amount("budget"),
                      .spent = status["spent"].toDouble(),
                      .saved = status["saved"].toDouble(),
                      .forecast = amount("forecast"),
                      .nodeHours = status["node_hours"].toDouble(),
                      .perHour = amount("per_hour")};
    const QJsonObject troubles = status["troubles"].toObject();
    for (const QString& node : troubles.keys()) {
        power.troubles[node] = troubles[node].toString();
    }
    const QJsonObject groups = status["groups"].toObject();
    for (const QString& name : groups.keys()) {
        power.groups[name] = {groups[name]["per_hour"].toDouble(), groups[name]["start_seconds"].toInt()};
    }
    return power;
}

//     disk home 4096 1265554 1186448 1169000 327680 298114
//     revision 12
//     behind simpl-compute-2
//     power 1798757905 {"at": 1798757903, …}
//     fault No space left on device
QList<Head> parseHead(const Reply& reply)
{
    static const QRegularExpression disk(
        R"(\Adisk (home|state) (\d{1,7}) (\d{1,11}) (\d{1,11}) (\d{1,11}) (\d{1,15}) (\d{1,15})\z)");
    Head head;
    for (const QString& line : QString::fromUtf8(reply.text).split('\n')) {
        if (const QRegularExpressionMatch match = disk.match(line); match.hasMatch()) {
            const auto number = [&](int index) { return match.captured(index).toLongLong(); };
            const auto megabytes = [&](qint64 blocks) { return blocks * number(2) / (1 << 20); };
            head.disks << Disk{match.captured(1), megabytes(number(3) - number(4)), megabytes(number(5)),
                               number(6) - number(7), number(7)};
        } else if (line.startsWith("revision ")) {
            head.revision = line.section(' ', 1).toLongLong();
        } else if (line.startsWith("behind ")) {
            head.outdatedNodes << line.section(' ', 1);
        } else if (line.startsWith("power ")) {
            const QJsonObject status = QJsonDocument::fromJson(line.section(' ', 2).toUtf8()).object();
            head.power = parsePowerSaving(status, line.section(' ', 1, 1).toUInt());
        } else if (line.startsWith("fault ") && head.stateFault.isEmpty()) {
            head.stateFault = line.section(' ', 1);
        }
    }
    if (head.disks.isEmpty()) {
        throw Error("The sizes of the head's disks cannot be read.", {},
                    "Run `stat -f /home` on the head to see what it prints.");
    }
    return {head};
}

QList<JobRoom> parseJobRoom(const Reply& reply)
{
    const QByteArrayList numbers = reply.text.toByteArray().simplified().split(' ');
    return {{numbers.value(0).toUInt(), numbers.value(1).toUInt()}};
}

} // namespace

const QueryOf<Head>& head()
{
    static const QueryOf<Head> query(
        {.name = "disks", .program = "sh", .options = {"-c", headScript}, .pace = std::chrono::seconds(30)},
        parseHead);
    return query;
}

const QueryOf<JobRoom>& jobRoom()
{
    static const QueryOf<JobRoom> query({.name = "job counts",
                                         .program = "sh",
                                         .options = {"-c", jobRoomScript},
                                         .pace = std::chrono::minutes(3)},
                                        parseJobRoom);
    return query;
}

std::optional<PowerSaving> powerSavingIn(const Snapshot& snapshot)
{
    return snapshot.rows(head()).value(0).power;
}

} // namespace hpcdeck::slurm::queries
