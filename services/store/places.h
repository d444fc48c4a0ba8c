#pragma once

#include "services/store/cluster.h"

// A stored record names the folders in hpcdeck's home by relative paths, so that the home can be moved. One
// in memory has absolute paths.
namespace hpcdeck::store {

// Where hpcdeck keeps the deployment that it makes for a cluster.
QString ownFolderOf(const QString& cluster);

Cluster withRelativePaths(Cluster cluster);
// It also finds the folders of an older record, which has absolute paths into a home that may have moved.
Cluster withAbsolutePaths(Cluster cluster);

} // namespace hpcdeck::store
