#include "models/fleet/wake_up.h"

#include <poll.h>
#include <sys/eventfd.h>

namespace hpcdeck::fleet {

WakeUp::WakeUp() : m_event(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void WakeUp::ring() const
{
    eventfd_write(m_event.get(), 1);
}

void WakeUp::clear() const
{
    eventfd_t rings = 0;
    eventfd_read(m_event.get(), &rings);
}

void WakeUp::wait(std::chrono::milliseconds longest) const
{
    pollfd event{m_event.get(), POLLIN, 0};
    poll(&event, 1, static_cast<int>(longest.count()));
}

} // namespace hpcdeck::fleet
