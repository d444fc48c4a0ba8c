#pragma once

#include "services/core/error.h"

#include <QJsonObject>
#include <QList>
#include <optional>

namespace hpcdeck::slurm {

// What an action did to one node, partition or job, as Slurm showed it before and after.
struct Outcome {
    enum class Result {
        Changed,
        AlreadySo,
        Unchanged,
        Unseen,    // Slurm does not show it to this account, or has no such thing.
        LeftAlone, // By an undo, as someone has changed it since.
    };

    QString target;
    Result result = Result::Unseen;
    QString state; // Afterwards, in a few words.
    // What an undo would have to know of it.
    QJsonObject before;
    QJsonObject after;
};

// As scripts get it: "changed", "already", "unchanged", "unseen", "left".
QString nameOf(Outcome::Result result);
Outcome::Result resultOf(bool wasSo, bool isSo);

// All that became of an action.
struct Report {
    QString title;
    QString noun;
    QList<Outcome> outcomes;
    std::optional<Error> refusal; // Slurm's own, which may be about what was so already.

    // "2 nodes changed: n[1-2] (drained). 1 node was already so: n3 (drained)."
    QString text() const;
    // Empty where all is as it was asked to be.
    std::optional<Error> failure() const;
};

} // namespace hpcdeck::slurm
