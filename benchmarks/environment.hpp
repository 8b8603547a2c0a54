// The hardware, libraries and settings of a run. Both need magma_init first.
#pragma once

#include "core/scalar.hpp"

namespace tephra::bench {

// Adds them to Google Benchmark's context, and so to its JSON.
void record_environment();

// Of the card that Tephra runs on; 0 on the host back end.
Index free_gpu_bytes();

}  // namespace tephra::bench
