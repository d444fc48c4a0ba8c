#pragma once

namespace hpcdeck {

// 100,000 ended jobs in a real slurmdbd, and the end of a large log.
void benchHistory();

} // namespace hpcdeck
