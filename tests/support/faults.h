#pragma once

#include "services/store/cluster.h"

namespace hpcdeck {

// Stops every sshd of a local cluster's node, as `kill -STOP` does there, for as long as it lives.
class PausedSshd {
public:
    PausedSshd(const Cluster& cluster, const QString& node);
    PausedSshd(const PausedSshd&) = delete;
    PausedSshd& operator=(const PausedSshd&) = delete;
    ~PausedSshd();

private:
    QList<int> m_pids;
};

// Kills the `tofu` that runs in the cluster's folder. False where none does.
bool killTofuOf(const Cluster& cluster);

} // namespace hpcdeck
