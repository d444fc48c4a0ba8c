#pragma once

#include <QList>

namespace hpcdeck {

// A loopback port that nobody listens on and that is not `reserved`. It lies below the range that the kernel
// hands out by itself, so that it is still free when its server starts again.
int freeLoopbackPort(const QList<int>& reserved = {});

bool isLoopbackPortFree(int port);

} // namespace hpcdeck
