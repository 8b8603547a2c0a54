// How the failures of CUDA and cuBLAS look.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>

namespace tephra::test {

// Unless it is cudaSuccess, every wrapped call that a dead context refuses returns this, and cuBLAS
// returns its own status, which does not tell the cause.
inline std::atomic<cudaError_t> sticky_error = cudaSuccess;

// Apart from that, so that a sticky error also reaches the calls that follow a pointer's check.
inline std::atomic<cudaError_t> pointer_query_error = cudaSuccess;

}  // namespace tephra::test
