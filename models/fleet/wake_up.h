#pragma once

#include "services/core/files.h"

#include <chrono>

namespace hpcdeck::fleet {

// Ends another thread's wait. Unlike a condition variable, it can be waited for together with a socket.
class WakeUp {
public:
    WakeUp();

    void ring() const;
    void clear() const;
    // Returns at once where it has rung since it was last cleared.
    void wait(std::chrono::milliseconds longest) const;
    int descriptor() const { return m_event.get(); }

private:
    Descriptor m_event;
};

} // namespace hpcdeck::fleet
