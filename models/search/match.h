#pragma once

#include "models/fleet/summary.h"
#include "models/tables/link.h"

namespace hpcdeck::search {

// All that the palette looks through. It is a copy, so any thread may read it.
struct Scope {
    struct Member {
        fleet::Summary summary;
        slurm::SharedSnapshot snapshot; // Null before its first answer.

        const QString& name() const { return summary.cluster.name; }
    };

    QList<Member> clusters;
    QString current; // The cluster that a command means where it names none.
    QHash<QString, QStringList> savedFilters;
};

// How well a match fits what was typed, from the best to the worst.
enum class Fit { Command, Name, StartOfCommand, StartOfName, Anywhere };

struct Match {
    tables::Link link;
    QString note;
    QString completion; // What to type for exactly this one.
    Fit fit = Fit::Anywhere;
};

} // namespace hpcdeck::search
