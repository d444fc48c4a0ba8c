#pragma once

namespace hpcdeck {

// Has large blocks go back to the system as soon as they are freed. Left to itself, glibc learns to keep a
// refresh's megabytes of text in each thread's own heap.
void keepMemoryLean();

} // namespace hpcdeck
