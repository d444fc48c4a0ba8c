#pragma once

#include "services/core/progress.h"

#include <atomic>
#include <memory>

namespace hpcdeck::forms {

// Ends a fetch that nobody waits for any more.
class Abandonable : public Progress {
public:
    explicit Abandonable(std::shared_ptr<std::atomic_bool> abandoned) : m_abandoned(std::move(abandoned)) {}
    bool cancelled() const override { return *m_abandoned; }

private:
    std::shared_ptr<std::atomic_bool> m_abandoned;
};

} // namespace hpcdeck::forms
