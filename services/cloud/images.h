#pragma once

#include "services/store/cluster_spec.h"

// Which images suit a cluster, by the system that their names tell.
namespace hpcdeck::cloud {

// "Debian 13" or "Ubuntu 24.04"; empty for any other family.
QString systemOf(const QString& image);

// Whether it has apt, and a Slurm whose nodes can register themselves.
bool canRunCluster(const QString& image);
// Throws for an image that cannot, or whose Slurm does not suit the head's or the volume's. What `before` has
// already is not judged again.
void requireSuitableImages(const store::ClusterSpec& spec, const store::ClusterSpec& before);
// Throws where the Slurm of `image` cannot read the state that the Slurm of `earlier` has left.
void requireCanFollow(const QString& image, const QString& earlier);

} // namespace hpcdeck::cloud
