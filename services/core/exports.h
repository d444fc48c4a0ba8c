#pragma once

#include "services/core/progress.h"

namespace hpcdeck {

// Before work whose result goes to these files, which share a folder that need not exist yet. Throws where
// they cannot be written, naming `field`, and asks before any is replaced.
void requireWritable(const QStringList& paths, const QString& field, Progress& progress);

} // namespace hpcdeck
