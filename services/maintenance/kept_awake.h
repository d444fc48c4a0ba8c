#pragma once

#include "services/maintenance/node_shells.h"

#include <QDeadlineTimer>

namespace hpcdeck::maintenance {

// Has the head wake elastic nodes, and keep them on while they are worked on. Should hpcdeck die, the head
// lets them go after a while.
class KeptAwake {
public:
    // `longestStep` is the most that may pass between two calls of `keep`.
    KeptAwake(const Cluster& cluster, NodeShells& shells, std::chrono::seconds longestStep);
    ~KeptAwake();
    KeptAwake(const KeptAwake&) = delete;
    KeptAwake& operator=(const KeptAwake&) = delete;

    // In place of those that it kept before. It passes over nodes that are not elastic.
    void keep(QStringList nodes);

private:
    QStringList m_elastic;
    NodeShells& m_shells;
    std::chrono::seconds m_longestStep;
    QString m_name;
    QStringList m_kept;
    QDeadlineTimer m_renewal;
};

// Those of the nodes that are elastic, and off or on their way.
QStringList sleepingOf(QStringList nodes, const Cluster& cluster, const slurm::Snapshot& now);
// What a review says of waking them, and its choice not to.
void offerToWake(const QStringList& sleeping, Question& review);
constexpr auto leaveAsleep = "l";

} // namespace hpcdeck::maintenance
