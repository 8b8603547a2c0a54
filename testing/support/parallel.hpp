// A parallel loop on short-lived threads: none is left spinning while a routine is timed.
#pragma once

#include <functional>

#include "core/view.hpp"

namespace tephra::support {

// Calls `body`, which must not throw, on ranges that partition [0, count). `cost` is the number of
// entries that one index stands for; little work stays on the calling thread.
void parallel_for(Index count, Index cost, const std::function<void(Range)>& body);

}  // namespace tephra::support
