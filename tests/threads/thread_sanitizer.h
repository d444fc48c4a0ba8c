#pragma once

#include <QCoreApplication>

namespace hpcdeck {

// Qt's libraries are not built for ThreadSanitizer, which so misses the order that they give to a queued call
// or a pool's job, and would report each as a race. This tells it of those orders, and of no others.
class OrderingApplication : public QCoreApplication {
public:
    using QCoreApplication::QCoreApplication;

    bool notify(QObject* receiver, QEvent* event) override;
};

} // namespace hpcdeck
