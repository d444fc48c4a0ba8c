#include "models/details/timeline.h"

#include "services/slurm/actions/impact.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::details {

double Timeline::placeOf(const QDateTime& time) const
{
    const auto whole = static_cast<double>(std::max<qint64>(start.secsTo(end), 1));
    return std::clamp(static_cast<double>(start.secsTo(time)) / whole, 0.0, 1.0);
}

QString Timeline::labelAt(double place) const
{
    if (startsNow && place == 0) {
        return "now";
    }
    const auto seconds = qRound64(place * static_cast<double>(start.secsTo(end)));
    return start.addSecs(seconds).toLocalTime().toString(startsNow ? "MMM d HH:mm t" : "MMM d HH:mm:ss");
}

QList<double> Timeline::ticks(int most) const
{
    if (!startsNow) {
        return {1};
    }
    constexpr qint64 day = 86'400;
    const qint64 least = start.secsTo(end) / most + 1;
    qint64 step = (least + day - 1) / day * day;
    for (const qint64 minutes : {720, 360, 180, 60, 30}) {
        step = minutes * 60 >= least ? minutes * 60 : step;
    }
    QList<double> places;
    for (QDateTime time = start.toLocalTime().date().startOfDay(); time <= end;) {
        if (time > start) {
            places << placeOf(time);
        }
        time = step < day ? time.addSecs(step) : time.addDays(step / day);
    }
    return places;
}

QList<const slurm::Job*> jobsOverlapping(const slurm::Reservation& reservation,
                                         const slurm::Snapshot& snapshot)
{
    QList<const slurm::Job*> jobs = slurm::jobsOn(slurm::hostsIn(reservation.nodeList), snapshot);
    jobs.removeIf([&](const slurm::Job* job) { return job->end.isValid() && job->end <= reservation.start; });
    return jobs;
}

Timeline timelineOfReservations(const slurm::Snapshot& snapshot, const QString& chosen)
{
    constexpr qsizetype mostReservations = 6;
    constexpr qsizetype mostJobs = 3;
    constexpr int longestDays = 30;
    QList<slurm::Reservation> reservations = snapshot.reservations;
    std::stable_sort(
        reservations.begin(), reservations.end(),
        [&](const slurm::Reservation& a, const slurm::Reservation& b) { return a.start < b.start; });
    const QDateTime& now = snapshot.clusterTime;
    Timeline timeline{now, now.addSecs(3600)};
    for (qsizetype index = 0; index < reservations.size(); ++index) {
        const slurm::Reservation& one = reservations.at(index);
        if (index >= mostReservations && one.name != chosen) {
            continue;
        }
        timeline.lanes << Timeline::Lane{one.name, one.start, one.end,
                                         one.flags.contains("MAINT") ? tables::Tone::Warning
                                                                     : tables::Tone::Busy};
        // One with no end in sight would squeeze the others.
        timeline.end =
            std::max(timeline.end, one.start.daysTo(one.end) > longestDays ? one.start.addDays(1) : one.end);
        for (const slurm::Job* job : one.name == chosen ? jobsOverlapping(one, snapshot).mid(0, mostJobs)
                                                        : QList<const slurm::Job*>()) {
            timeline.lanes << Timeline::Lane{"  job " + job->id + " of " + job->user, job->start, job->end,
                                             tables::Tone::Muted};
        }
    }
    return timeline;
}

} // namespace hpcdeck::details
