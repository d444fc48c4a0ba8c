#pragma once

#include "models/tables/table.h"
#include "services/slurm/snapshot.h"

namespace hpcdeck::details {

// Spans of time, each on a line of its own, along one axis.
struct Timeline {
    struct Lane {
        QString label;
        QDateTime start;
        QDateTime end;
        tables::Tone tone = tables::Tone::Busy;
    };

    QDateTime start;
    QDateTime end;
    QList<Lane> lanes;
    bool startsNow = true; // Or else it lies in the past, and only its ends are labelled.

    // From 0 to 1, for any time.
    double placeOf(const QDateTime& time) const;
    // For that place on the axis, with its zone.
    QString labelAt(double place) const;
    // The places of round times on the axis, at most that many.
    QList<double> ticks(int most) const;
};

// The reservations from now on, the soonest first. Below the chosen one are the running jobs that overlap it.
Timeline timelineOfReservations(const slurm::Snapshot& snapshot, const QString& chosen);
QList<const slurm::Job*> jobsOverlapping(const slurm::Reservation& reservation,
                                         const slurm::Snapshot& snapshot);

} // namespace hpcdeck::details
