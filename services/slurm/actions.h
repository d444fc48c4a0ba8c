#pragma once

#include <QStringList>

namespace hpcdeck {

// One thing to do to a cluster through Slurm. Each maker throws where its input is wrong.
struct Action {
    QString name;  // For the journal: "node drain".
    QString title; // For people: "Drain 3 nodes".
    QStringList words;

    // `verb` is drain, down, resume or reboot. The first two need a reason.
    static Action onNodes(const QString& verb, const QStringList& nodes, const QString& reason = {});
    // `state` is up, down, drain or inactive.
    static Action onPartition(const QString& partition, const QString& state);
    // `verb` is cancel, hold, release or requeue.
    static Action onJobs(const QString& verb, const QStringList& ids);

    static bool needsReason(const QString& verb) { return verb == "drain" || verb == "down"; }
};

} // namespace hpcdeck
