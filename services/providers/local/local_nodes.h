#pragma once

#include "services/core/finding.h"
#include "services/core/progress.h"
#include "services/store/cluster.h"

namespace hpcdeck::providers {

// The processes and disks of a local cluster, through its module's launcher.
class LocalNodes {
public:
    explicit LocalNodes(const Cluster& cluster);

    // One finding for each thing that a local cluster needs of this machine.
    static QList<Finding> prerequisites();
    static bool hasImage();
    static void buildImage(Progress& progress);

    // Nobody can get in: the network, the SSH port or the head is not running.
    bool isStopped() const;
    QStringList stoppedNodes() const;
    // The process that its files name is alive, and holds the lock of another copy of them.
    bool runsFromAnotherFolder() const;
    // The addresses of the resources whose files are gone, so that only replacing them helps.
    QStringList lostResources() const;

    // Starts all that exists, on its old disks.
    void start(Progress& progress) const;
    void stop(Progress& progress) const;
    // Removes the nodes that the plan no longer has, whether or not the state knew them.
    void sweepExtraNodes(Progress& progress) const;
    void sweepAll(Progress& progress) const;

private:
    bool isRunning(const QString& part) const;
    void launch(const QStringList& arguments, const Progress& progress) const;

    store::Deployment m_deployment;
};

} // namespace hpcdeck::providers
