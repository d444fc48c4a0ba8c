#pragma once

#include "services/cloud/project.h"
#include "services/kubernetes/kubectl.h"
#include "services/store/services.h"

// What the traits of a catalog entry mean for one cluster.
namespace hpcdeck::deploy {

// What a trait's placeholders stand for: the cluster's inputs, by their paths.
QJsonObject placeholdersOf(const Cluster& cluster);
// With its placeholders filled in.
QJsonValue traitOf(const Cluster& cluster, const QString& key);

// The account's, in the place that the inputs choose. Null where hpcdeck does not speak that cloud's API.
std::unique_ptr<cloud::Project> projectIn(const QString& cloud, const Cluster& cluster, Services& services,
                                          Progress& progress);
// That of the cloud in which the entry marks its resources with the deployment's id; null where it marks
// none.
std::unique_ptr<cloud::Project> markedProjectOf(const Cluster& cluster, Services& services,
                                                Progress& progress);
// For its namespace. Throws where it does not run in Kubernetes.
kubernetes::Kubectl kubectlFor(const Cluster& cluster, Services& services, const Progress& progress);
QString releaseOf(const Cluster& cluster);

} // namespace hpcdeck::deploy
