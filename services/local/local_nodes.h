#pragma once

#include "services/core/process.h"
#include "services/core/progress.h"
#include "services/store/cluster.h"

namespace hpcdeck::local {

// The processes and disks of a local cluster, through its module's launcher. For any other cluster there are
// none: nothing is stopped or lost, and acting does nothing.
class LocalNodes {
public:
    explicit LocalNodes(const Cluster& cluster);

    // Nobody can get in: the network, the SSH port or the head is not running.
    bool isStopped() const;
    // Not those that the head has switched off.
    QStringList stoppedNodes() const;
    // Why its nodes may be running where `sweepAll` would not find them; empty where there is no doubt.
    QString orphanWarning() const;
    // Those whose files are gone, so that only replacing them helps: "network", "forward", or a node.
    QStringList lostParts() const;
    // "Debian 12": that of its image, or of the one that a new cluster gets.
    QString system() const;

    void buildImage(Progress& progress) const;
    // Throws where apt cannot find one of them.
    void fetchPackages(const QStringList& packages, Progress& progress) const;
    // Starts all that exists, on its old disks.
    void start(Progress& progress) const;
    void stop(Progress& progress) const;
    // Shuts it down, and moves its /home to that folder.
    void keepHome(const QString& folder, Progress& progress) const;
    // Makes a folder that was kept its /home, before the first boot.
    void takeHome(const QString& folder) const;
    // Removes the nodes that the plan no longer has, whether or not the state knew them.
    void sweepExtraNodes(Progress& progress) const;
    void sweepAll(Progress& progress) const;

private:
    bool isRunning(const QString& part) const;
    // The process that its files name is alive, and holds the lock of another copy of them.
    bool runsFromAnotherFolder() const;
    Command launcher(const QStringList& arguments) const;
    void launch(const QStringList& arguments, const Progress& progress) const;

    store::Deployment m_deployment;
};

} // namespace hpcdeck::local
