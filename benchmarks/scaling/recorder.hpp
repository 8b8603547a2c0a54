// Turns one call of the library into a Schedule with measured times.
#pragma once

#include <functional>

#include "scaling/schedule.hpp"

namespace tephra::bench {

enum class Spans {
  overlapping,  // as the call runs anyway, so an operation's time includes sharing its card
  alone,        // one operation at a time, without the launch and the timing events' own cost
};

// `call` must submit from the calling thread only, and have finished when it returns.
Schedule record(int devices, Spans spans, const std::function<void()>& call);

}  // namespace tephra::bench
