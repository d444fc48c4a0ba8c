#include "services/core/memory.h"

#include <QCoreApplication>
#include <QThreadPool>

#include <malloc.h>

namespace hpcdeck {

void keepMemoryLean()
{
    mallopt(M_MMAP_THRESHOLD, 512 << 10);
    mallopt(M_ARENA_MAX, 4);
}

void offUiThread(const std::function<void()>& work)
{
    if (qApp != nullptr && QThread::currentThread() == qApp->thread()) {
        QThreadPool::globalInstance()->start(work);
    } else {
        work();
    }
}

} // namespace hpcdeck
