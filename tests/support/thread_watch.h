#pragma once

#include <QStringList>

namespace hpcdeck {

// While it lives it tells, from the debug log, which threads use the store, Vault, SSH or a program.
class ThreadWatch {
public:
    ThreadWatch();
    ThreadWatch(const ThreadWatch&) = delete;
    ThreadWatch& operator=(const ThreadWatch&) = delete;
    ~ThreadWatch();

    QStringList callsOnUiThread() const;
    int callsElsewhere() const;

private:
    QtMessageHandler m_before;
};

} // namespace hpcdeck
