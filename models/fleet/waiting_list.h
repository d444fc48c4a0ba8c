#pragma once

#include <deque>
#include <memory>
#include <mutex>

namespace hpcdeck::fleet {

// Work that other threads have left for a watch's thread, in the order in which it came.
template <typename Item>
class WaitingList {
public:
    void add(const std::shared_ptr<Item>& item)
    {
        const std::scoped_lock lock(m_mutex);
        m_items.push_back(item);
    }

    // True where it had not been taken, and now never will be.
    bool withdraw(const std::shared_ptr<Item>& item)
    {
        const std::scoped_lock lock(m_mutex);
        return std::erase(m_items, item) > 0;
    }

    bool isEmpty() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_items.empty();
    }

    // Null where there is none.
    std::shared_ptr<Item> takeNext()
    {
        const std::scoped_lock lock(m_mutex);
        if (m_items.empty()) {
            return nullptr;
        }
        std::shared_ptr<Item> next = m_items.front();
        m_items.pop_front();
        return next;
    }

private:
    mutable std::mutex m_mutex;
    std::deque<std::shared_ptr<Item>> m_items;
};

} // namespace hpcdeck::fleet
