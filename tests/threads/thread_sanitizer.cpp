#include "thread_sanitizer.h"

#include <QFutureInterface>
#include <QThreadPool>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

// The linker sends our calls of each of these Qt functions to its wrapper: see tests/CMakeLists.txt.
#define WRAP(Result, name, symbol, ...)                                                                      \
    Result real##name(__VA_ARGS__) asm("__real_" symbol);                                                    \
    Result wrapped##name(__VA_ARGS__) asm("__wrap_" symbol);                                                 \
    Result wrapped##name(__VA_ARGS__)

WRAP(bool, Invoke,
     "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv",
     QObject* receiver, void* slot, Qt::ConnectionType type, void* result)
{
    __tsan_release(receiver);
    return realInvoke(receiver, slot, type, result);
}

WRAP(void, StartFunction, "_ZN11QThreadPool5startESt8functionIFvvEEi", QThreadPool* pool,
     std::function<void()> work, int priority)
{
    // The job travels by a plain pointer, so that Qt has nothing of ours to copy or destroy.
    auto* job = new std::function<void()>(std::move(work));
    __tsan_release(job);
    const auto run = [ pool, job ]() __attribute__((no_sanitize("thread")))
    {
        __tsan_acquire(job);
        (*job)();
        delete job;
        __tsan_release(pool);
    };
    realStartFunction(pool, run, priority);
}

WRAP(void, StartRunnable, "_ZN11QThreadPool5startEP9QRunnablei", QThreadPool* pool, QRunnable* runnable,
     int priority)
{
    const auto run = [runnable] {
        const bool isOurs = runnable->autoDelete();
        runnable->run();
        if (isOurs) {
            delete runnable;
        }
    };
    wrappedStartFunction(pool, run, priority);
}

WRAP(bool, WaitForDone, "_ZN11QThreadPool11waitForDoneEi", QThreadPool* pool, int milliseconds)
{
    const bool done = realWaitForDone(pool, milliseconds);
    __tsan_acquire(pool);
    return done;
}

// The last to let go of a future destroys its result.
WRAP(bool, LetGo, "_ZNK20QFutureInterfaceBase6derefTEv", QFutureInterfaceBase* future)
{
    void* shared = &future->mutex();
    __tsan_release(shared);
    const bool isStillHeld = realLetGo(future);
    __tsan_acquire(shared);
    return isStillHeld;
}
#endif

namespace hpcdeck {

bool OrderingApplication::notify(QObject* receiver, QEvent* event)
{
#ifdef __SANITIZE_THREAD__
    __tsan_acquire(receiver);
#endif
    return QCoreApplication::notify(receiver, event);
}

} // namespace hpcdeck
