#include "services/core/memory.h"

#include <malloc.h>

namespace hpcdeck {

void keepMemoryLean()
{
    mallopt(M_MMAP_THRESHOLD, 512 << 10);
    mallopt(M_ARENA_MAX, 4);
}

} // namespace hpcdeck
