#include "models/tasks/background.h"

#include <QCoreApplication>

namespace hpcdeck::tasks {

QThreadPool* serialPool()
{
    static QThreadPool pool;
    pool.setMaxThreadCount(1);
    return &pool;
}

QThreadPool* quietPool()
{
    static QThreadPool pool;
    pool.setMaxThreadCount(4);
    return &pool;
}

QThreadPool* waitingPool()
{
    static QThreadPool* const pool = [] {
        auto* made = new QThreadPool(QCoreApplication::instance());
        made->setMaxThreadCount(16);
        return made;
    }();
    return pool;
}

} // namespace hpcdeck::tasks
