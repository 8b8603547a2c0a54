// What is timed: the cases, who runs each, and how often.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/scalar.hpp"

namespace tephra::bench {

enum class Routine { gemm, lu, qr, qr_illcond, chol_lower, chol_upper, copy };

inline constexpr std::array kFactorizations{Routine::lu, Routine::qr, Routine::chol_lower,
                                            Routine::chol_upper};

const char* name_of(Routine routine);

// What is done with the factors. `inverse` is getrf and getri; `getri` is for batches.
enum class Solve { none, gesv, gels, inverse, getrs, potrs, potri, ormqr, orgqr, getri };

const char* name_of(Solve solve);

enum class Contender {
  tephra,     // the _gpu entry points, with geqrf2_gpu for QR
  tephra_dt,  // geqrf_gpu, which also fills dT
  hybrid,     // as tephra, with MAGMA_PANEL=cpu
  cusolver,   // cuBLAS for GEMM and for most batches
  lapack,     // on the CPU; BLAS for GEMM

  // From a matrix in host memory to its factors there.
  host_pageable,  // the host-matrix entry points
  host_pinned,
  host_capped,    // as host_pinned, with MAGMA_DEVICE_MEMORY at a quarter of the matrix
  host_cusolver,  // cudaMemcpy, cuSOLVER and cudaMemcpy, from pageable memory
};

// The leading dimension is always m, so an odd m gives an odd one. m >= n.
struct Case {
  Routine routine = Routine::lu;
  char precision = 'd';
  Index m = 0;
  Index n = 0;
  Solve solve = Solve::none;  // in double precision only
  Index columns = 0;          // of its result
  Index members = 0;          // of a batch; 0 outside the batched trials

  bool operator==(const Case&) const = default;
  bool is_qr() const { return routine == Routine::qr || routine == Routine::qr_illcond; }
  bool is_cholesky() const {
    return routine == Routine::chol_lower || routine == Routine::chol_upper;
  }
  Uplo triangle() const { return routine == Routine::chol_lower ? Uplo::lower : Uplo::upper; }
  bool has_driver() const { return solve == Solve::gesv || solve == Solve::gels; }
  bool times_factorization() const {
    return solve == Solve::none || has_driver() || solve == Solve::inverse;
  }
  double flops() const;
  Index bytes() const;
};

struct Trial {
  Case task;
  Contender contender = Contender::tephra;

  // Such as lu/d/4096x4096/tephra, solve/getrs/d/4096x4096x1024/tephra or
  // batched/lu/d/8x100000/tephra.
  std::string name() const;

  // Both follow from the size alone, never from a measured time.
  int repetitions() const;
  bool warms_up() const;
};

// Every solver at one order.
std::vector<Case> solve_cases(Index n);

// Trials that share an input are adjacent. `gpu_bytes` is the free memory of the card that Tephra
// runs on, and 0 where it runs on the host.
std::vector<Trial> plan_trials(Index gpu_bytes);

}  // namespace tephra::bench
