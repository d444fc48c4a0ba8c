#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"

namespace hpcdeck::slurm::queries {
namespace {

QList<Reservation> parseReservations(const Reply& reply)
{
    QList<Reservation> reservations;
    for (const QByteArrayView record : splitRecords(reply.text, "ReservationName")) {
        const Fields fields(record);
        reservations << Reservation{.name = textOf(fields["ReservationName"]),
                                    .state = textOf(fields["State"]),
                                    .start = slurmTime(fields["StartTime"]),
                                    .end = slurmTime(fields["EndTime"]),
                                    .nodeList = textOf(fields["Nodes"]),
                                    .nodes = countOf(fields["NodeCnt"]),
                                    .users = textOf(fields["Users"]),
                                    .accounts = textOf(fields["Accounts"]),
                                    .flags = textOf(fields["Flags"]),
                                    .record = record};
    }
    return reservations;
}

} // namespace

const QueryOf<Reservation>& reservations()
{
    static const QueryOf<Reservation> query({.name = "reservations",
                                             .program = "scontrol",
                                             .request = {"show", "reservation"},
                                             .restingPace = std::chrono::seconds(30),
                                             .canBeKept = true,
                                             .essential = true},
                                            parseReservations);
    return query;
}

} // namespace hpcdeck::slurm::queries
