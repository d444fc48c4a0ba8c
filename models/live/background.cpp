#include "models/live/background.h"

#include <QCoreApplication>

namespace hpcdeck {

QThreadPool* waitingPool()
{
    static QThreadPool* const pool = [] {
        auto* made = new QThreadPool(QCoreApplication::instance());
        made->setMaxThreadCount(16);
        return made;
    }();
    return pool;
}

} // namespace hpcdeck
