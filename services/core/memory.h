#pragma once

#include <functional>
#include <memory>

namespace hpcdeck {

// Has large blocks go back to the system as soon as they are freed. Left to itself, glibc learns to keep a
// refresh's megabytes of text in each thread's own heap.
void keepMemoryLean();

// Runs it at once, or on a pool's thread where this is the UI's.
void offUiThread(const std::function<void()>& work);

// For a value of very many parts: the UI thread is not held up where it is the last to let go of it.
template <typename Value>
std::shared_ptr<Value> sharedLarge(Value value)
{
    const auto free = [](Value* large) { offUiThread([large] { std::default_delete<Value>()(large); }); };
    return {std::make_unique<Value>(std::move(value)).release(), free};
}

} // namespace hpcdeck
