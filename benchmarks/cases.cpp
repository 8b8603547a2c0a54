#include "cases.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "batched/batch_cases.hpp"
#include "core/error.hpp"
#include "tephra_calls.hpp"

namespace tephra::bench {
namespace {

constexpr Index largest_on_cpu = 8192;
constexpr Index largest_gemm_on_cpu = 2048;
constexpr Index smallest_capped = 16384;

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  // GEMM goes first, which also brings an idle card's clocks up.
  for (const char precision : {'d', 's', 'c', 'z'}) {
    for (const Index n : {2048, 8192}) cases.push_back({Routine::gemm, precision, n, n});
  }
  for (const Routine routine : kFactorizations) {
    for (const Index n :
         {16, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 5001, 8192, 12345, 16384, 32768}) {
      cases.push_back({routine, 'd', n, n});
    }
    for (const char precision : {'s', 'c', 'z'}) {
      for (const Index n : {4096, 16384}) cases.push_back({routine, precision, n, n});
    }
  }
  cases.push_back({Routine::qr, 'd', 131072, 512});
  cases.push_back({Routine::qr, 'd', 1048576, 64});
  cases.push_back({Routine::qr_illcond, 'd', 4096, 4096});
  cases.push_back({Routine::qr_illcond, 'd', 131072, 512});
  return cases;
}

bool suits_cpu(const Case& task) {
  return task.m <= (task.routine == Routine::gemm ? largest_gemm_on_cpu : largest_on_cpu);
}

// The input, the working copy and cuSOLVER's workspace, with room to spare.
bool suits_device(const Case& task, Index gpu_bytes) {
  return gpu_bytes > 0 ? 4 * task.bytes() <= gpu_bytes : suits_cpu(task);
}

void plan_host_matrix_trials(Index gpu_bytes, std::vector<Trial>& trials) {
  const Index host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const Routine routine : kFactorizations) {
    for (const Index n : {64, 128, 256, 512, 1024, 4096, 16384, 32768}) {
      const Case task{routine, 'd', n, n};
      // The host holds a pinned and a pageable copy.
      if (!suits_device(task, gpu_bytes) || 3 * task.bytes() > host_bytes) continue;
      if (gpu_bytes > 0) trials.push_back({task, Contender::host_cusolver});
      trials.push_back({task, Contender::host_pageable});
      trials.push_back({task, Contender::host_pinned});
      if (n >= smallest_capped) trials.push_back({task, Contender::host_capped});
    }
  }
}

void plan_solve_trials(Index gpu_bytes, std::vector<Trial>& trials) {
  for (const Index n : {48, 4096, 16384}) {
    for (const Case& task : solve_cases(n)) {
      if (!suits_device(task, gpu_bytes)) continue;
      if (gpu_bytes > 0) trials.push_back({task, Contender::cusolver});
      trials.push_back({task, Contender::tephra});
    }
  }
}

bool stays_on_card(Contender contender) {
  return contender == Contender::tephra || contender == Contender::tephra_dt ||
         contender == Contender::cusolver;
}

// Large hybrid runs take seconds each, so only double precision has them.
bool suits_hybrid(const Case& task) {
  return task.routine != Routine::qr_illcond && (task.precision == 'd' || suits_cpu(task));
}

double flops_of(const catalogue::Call& call) { return call.routine().flops(call); }

std::string solve_name(const Case& task) {
  std::string name = name_of(task.solve);
  if (!task.is_cholesky()) return name;
  return name + (task.triangle() == Uplo::lower ? "_lower" : "_upper");
}

// A solve can be as short as one pass over the factors, and then needs many calls to settle.
int solve_repetitions(const Case& task) {
  if (task.m < 1024) return 15;
  const double seconds = task.flops() / 4e13 + static_cast<double>(task.bytes()) / 2e12;
  if (seconds > 0.3) return 3;
  if (seconds > 0.05) return 5;
  if (seconds > 2e-3) return 15;
  return seconds > 5e-4 ? 41 : 101;
}

// Rough seconds on a data-centre GPU with 16 CPU cores: arithmetic, plus the traffic.
double nominal_seconds(const Trial& trial) {
  const double flops = trial.task.flops();
  if (trial.contender == Contender::lapack) return flops / 3e11;
  const double per_entry = stays_on_card(trial.contender) ? 1e-10 : 1e-9;
  return flops / 4e13 + per_entry * static_cast<double>(trial.task.m * trial.task.n);
}

}  // namespace

double Case::flops() const {
  if (routine == Routine::copy) return 0;
  if (routine == Routine::gemm) return flops_of(catalogue::call_of("gemm", precision, n, n));
  double each = solve != Solve::none ? flops_of(solve_of(*this)) : 0;
  if (times_factorization() && !has_driver()) each += flops_of(factorization_of(*this, ""));
  return each * static_cast<double>(std::max<Index>(members, 1));
}

Index Case::bytes() const {
  const Index entries = m * n * std::max<Index>(members, 1);
  if (precision == 's') return 4 * entries;
  return (precision == 'z' ? 16 : 8) * entries;
}

const char* name_of(Routine routine) {
  static constexpr std::array names{"gemm",       "lu",         "qr",  "qr_illcond",
                                    "chol_lower", "chol_upper", "copy"};
  return names.at(static_cast<std::size_t>(routine));
}

const char* name_of(Solve solve) {
  static constexpr std::array names{"",      "gesv",  "gels",  "inverse", "getrs",
                                    "potrs", "potri", "ormqr", "orgqr",   "getri"};
  return names.at(static_cast<std::size_t>(solve));
}

std::string Trial::name() const {
  static constexpr std::array contenders{"tephra",      "tephra_dt",   "hybrid",
                                         "cusolver",    "lapack",      "host_pageable",
                                         "host_pinned", "host_capped", "host_cusolver"};
  const char* who = contenders.at(static_cast<std::size_t>(contender));
  if (task.members > 0 && contender == Contender::cusolver) who = "nvidia";
  if (task.routine == Routine::gemm) who = contender == Contender::cusolver ? "cublas" : "blas";
  if (task.routine == Routine::copy) who = "memcpy";
  if (task.members > 0) {
    return concat("batched/", task.solve == Solve::none ? name_of(task.routine) : solve_name(task),
                  '/', task.precision, '/', task.n, 'x', task.members, '/', who);
  }
  if (task.solve != Solve::none) {
    return concat("solve/", solve_name(task), '/', task.precision, '/', task.m, 'x', task.n, 'x',
                  task.columns, '/', who);
  }
  return concat(name_of(task.routine), '/', task.precision, '/', task.m, 'x', task.n, '/', who);
}

int Trial::repetitions() const {
  if (task.members > 0) return batch_repetitions(*this);
  if (task.solve != Solve::none) return solve_repetitions(task);
  const double seconds = nominal_seconds(*this);
  // A card at its power limit swings by several percent, so its own trials are repeated more.
  const bool on_card = stays_on_card(contender);
  if (seconds > 0.5) return on_card ? 3 : 1;
  if (seconds > 5e-3) return on_card && task.precision == 'd' ? 7 : 3;
  if (seconds > 5e-4) return 7;
  return 15;
}

// LAPACK keeps nothing between calls, so a long run of it has nothing to warm.
bool Trial::warms_up() const { return contender != Contender::lapack || repetitions() > 1; }

std::vector<Case> solve_cases(Index n) {
  std::vector<Case> cases{{Routine::lu, 'd', n, n, Solve::gesv, 1},
                          {Routine::qr, 'd', 2 * n, n, Solve::gels, 1},
                          {Routine::lu, 'd', n, n, Solve::inverse, n},
                          {Routine::chol_lower, 'd', n, n, Solve::potri, n},
                          {Routine::chol_upper, 'd', n, n, Solve::potri, n},
                          {Routine::qr, 'd', n, n, Solve::orgqr, n}};
  for (const Index columns : {Index{1}, std::min<Index>(1024, n / 4)}) {
    cases.push_back({Routine::lu, 'd', n, n, Solve::getrs, columns});
    cases.push_back({Routine::chol_lower, 'd', n, n, Solve::potrs, columns});
    cases.push_back({Routine::chol_upper, 'd', n, n, Solve::potrs, columns});
    cases.push_back({Routine::qr, 'd', n, n, Solve::ormqr, columns});
    cases.push_back({Routine::qr, 'd', n, columns, Solve::orgqr, columns});
  }
  return cases;
}

std::vector<Trial> plan_trials(Index gpu_bytes) {
  const std::vector<Case> cases = all_cases();
  const bool on_gpu = gpu_bytes > 0;
  std::vector<Trial> trials;
  for (const Case& task : cases) {
    if (!suits_device(task, gpu_bytes)) continue;
    if (on_gpu) trials.push_back({task, Contender::cusolver});
    if (task.routine == Routine::gemm) continue;
    trials.push_back({task, Contender::tephra});
    if (task.routine == Routine::qr && task.precision == 'd') {
      trials.push_back({task, Contender::tephra_dt});
    }
    if (suits_hybrid(task)) trials.push_back({task, Contender::hybrid});
  }
  plan_solve_trials(gpu_bytes, trials);
  plan_host_matrix_trials(gpu_bytes, trials);
  std::ranges::copy(plan_batch_trials(gpu_bytes), std::back_inserter(trials));
  // LAPACK goes last, so that the card is never left idle before a short trial.
  for (const Case& task : cases) {
    if (suits_cpu(task)) trials.push_back({task, Contender::lapack});
  }
  return trials;
}

}  // namespace tephra::bench
