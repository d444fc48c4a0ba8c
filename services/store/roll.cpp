#include "services/store/roll.h"

#include "services/core/files.h"
#include "services/core/paths.h"

namespace hpcdeck::store {

QString rollLockOf(const QString& cluster)
{
    return makePrivateFolder(paths::state() + "/rolls") + '/' + cluster;
}

} // namespace hpcdeck::store
