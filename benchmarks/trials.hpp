// The sizes at which the cases are timed, who runs each, and how often.
#pragma once

#include "cases.hpp"

namespace tephra::bench {

enum class Contender {
  tephra,     // the case's own calls
  tephra_dt,  // geqrf_gpu, which also fills dT
  hybrid,     // as tephra, with MAGMA_PANEL=cpu
  plain,      // as tephra, with MAGMA_KERNELS=plain
  baseline,   // as tephra, for a case from baseline_of
  cusolver,   // cuBLAS for GEMM and for most batches
  jacobi,     // cuSOLVER's syevjBatched
  lapack,     // on the CPU; BLAS for GEMM

  // From a matrix in host memory to its factors there.
  host_pageable,  // the host-matrix entry points
  host_pinned,
  host_capped,    // as host_pinned, with MAGMA_DEVICE_MEMORY at a quarter of the matrix
  host_cusolver,  // cudaMemcpy, cuSOLVER and cudaMemcpy, from pageable memory
};

struct Trial {
  Case task;
  Contender contender = Contender::tephra;

  // The case's name, a slash and the contender's.
  std::string name() const;

  // Both follow from the size alone, never from a measured time.
  int repetitions() const;
  bool warms_up() const;
};

// Trials that share an input are adjacent. `gpu_bytes` is the free memory of the card that Tephra
// runs on, and 0 where it runs on the host.
std::vector<Trial> plan_trials(Index gpu_bytes);

}  // namespace tephra::bench
