#include "trials.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"

namespace tephra::bench {
namespace {

constexpr Index largest_on_cpu = 8192;
constexpr Index largest_gemm_on_cpu = 2048;
constexpr Index smallest_capped = 16384;

struct BatchSize {
  Index n;
  Index members;
};

constexpr std::array<BatchSize, 7> kMainSizes{
    {{8, 100000}, {16, 100000}, {32, 100000}, {64, 10000}, {128, 4000}, {256, 1000}, {512, 500}}};
// A batched kernel may give way to another after each of these orders.
constexpr std::array<BatchSize, 12> kLimits{{{8, 100000},
                                             {16, 100000},
                                             {24, 100000},
                                             {32, 100000},
                                             {40, 20000},
                                             {48, 20000},
                                             {56, 20000},
                                             {64, 10000},
                                             {72, 10000},
                                             {112, 4000},
                                             {128, 4000},
                                             {256, 1000}}};
constexpr std::array kSolveSizes{kMainSizes[0], kMainSizes[2], kMainSizes[4], kMainSizes[6]};
constexpr std::array<BatchSize, 9> kEigenSizes{{{3, 100000},
                                                {8, 100000},
                                                {16, 20000},
                                                {32, 10000},
                                                {33, 10000},
                                                {64, 2000},
                                                {128, 500},
                                                {256, 200},
                                                {512, 64}}};

constexpr std::array<BatchSize, 6> kJacobiSizes{
    {{3, 100000}, {8, 100000}, {12, 20000}, {16, 20000}, {24, 10000}, {32, 10000}}};

std::vector<Case> factorization_cases() {
  std::vector<Case> cases;
  // GEMM goes first, which also brings an idle card's clocks up.
  for (const char precision : {'d', 's', 'c', 'z'}) {
    for (const Index n : {2048, 8192}) cases.push_back(case_of("gemm", precision, {n, n}));
  }
  for (const char* routine : kFactorizations) {
    for (const Index n :
         {16, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 5001, 8192, 12345, 16384, 32768}) {
      cases.push_back(case_of(routine, 'd', {n, n}));
    }
    for (const char precision : {'s', 'c', 'z'}) {
      for (const Index n : {4096, 16384}) cases.push_back(case_of(routine, precision, {n, n}));
    }
  }
  for (const Sizes tall : {Sizes{1000003, 10}, Sizes{250000, 32}, Sizes{500000, 100},
                           Sizes{200000, 400}, Sizes{100001, 1000}})
    cases.push_back(case_of("lu", 'd', tall));
  cases.push_back(case_of("qr", 'd', {131072, 512}));
  cases.push_back(case_of("qr", 'd', {1048576, 64}));
  cases.push_back(case_of("qr_illcond", 'd', {4096, 4096}));
  cases.push_back(case_of("qr_illcond", 'd', {131072, 512}));
  return cases;
}

bool suits_cpu(const Case& task) {
  return task.m <= (task.calls("gemm") ? largest_gemm_on_cpu : largest_on_cpu);
}

// Large hybrid runs take seconds each, so only double precision has them.
bool suits_hybrid(const Case& task) {
  return task.routine != "qr_illcond" && (task.precision == 'd' || suits_cpu(task));
}

class Plan {
 public:
  explicit Plan(Index gpu_bytes) : gpu_bytes_(gpu_bytes), on_gpu_(gpu_bytes > 0) {
    const std::vector<Case> cases = factorization_cases();
    for (const Case& task : cases) add_factorization(task);
    add_solvers();
    add_host_matrices();
    add_batches();
    add_eigensolvers();
    add_svd();
    add_geev();
    add_systems();
    add_varying_batches();
    // LAPACK goes last, so that the card is never left idle before a short trial.
    for (const Case& task : cases) {
      if (suits_cpu(task)) trials.push_back({task, Contender::lapack});
    }
  }

  std::vector<Trial> trials;

 private:
  // The input, the working copy and cuSOLVER's workspace, with room to spare.
  bool fits(const Case& task) const {
    if (task.members > 0) return !on_gpu_ || 5 * task.bytes() <= gpu_bytes_;
    return on_gpu_ ? 4 * task.bytes() <= gpu_bytes_ : suits_cpu(task);
  }

  void add(const Case& task, std::initializer_list<Contender> contenders) {
    for (const Contender contender : contenders) {
      const bool is_nvidias = contender == Contender::cusolver || contender == Contender::jacobi ||
                              contender == Contender::host_cusolver;
      if (!fits(task) || (is_nvidias && !on_gpu_)) continue;
      trials.push_back({contender == Contender::baseline ? baseline_of(task) : task, contender});
    }
  }

  void add_factorization(const Case& task) {
    add(task, {Contender::cusolver});
    if (task.calls("gemm")) return;
    add(task, {Contender::tephra});
    if (task.routine == "qr" && task.precision == 'd') add(task, {Contender::tephra_dt});
    if (on_gpu_ && catalogue::real_type(task.precision) == 's') add(task, {Contender::plain});
    if (suits_hybrid(task)) add(task, {Contender::hybrid});
  }

  void add_solvers() {
    for (const Index n : {48, 4096, 16384}) {
      for (const Case& task : solve_cases(n)) add(task, {Contender::cusolver, Contender::tephra});
    }
    // cuSOLVER has no condition estimates. Their check inverts the matrix on the CPU.
    for (const Index n : {48, 1024, 4096}) {
      for (const char* routine : {"solve/gecon", "solve/pocon", "solve/trcon"}) {
        add(case_of(routine, 'd', {n, n, 1}), {Contender::tephra, Contender::lapack});
      }
    }
  }

  void add_host_matrices() {
    for (const char* routine : kFactorizations) {
      for (const Index n : {64, 128, 256, 512, 1024, 4096, 16384, 32768}) {
        const Case task = case_of(routine, 'd', {n, n});
        if (3 * task.bytes() > host_bytes_) continue;  // it holds a pinned and a pageable copy
        add(task, {Contender::host_cusolver, Contender::host_pageable, Contender::host_pinned});
        if (n >= smallest_capped) add(task, {Contender::host_capped});
      }
    }
  }

  // Without a GPU the batches are a thousand times shorter.
  Case batch_of(const std::string& routine, char precision, BatchSize size,
                Index columns = 0) const {
    const Index members = on_gpu_ ? size.members : std::max<Index>(size.members / 1000, 3);
    return case_of(routine, precision, {size.n, size.n, columns, members});
  }

  void add_batch(const std::string& routine, char precision, BatchSize size, Index columns = 0) {
    add(batch_of("batched/" + routine, precision, size, columns),
        {Contender::cusolver, Contender::tephra});
  }

  void add_batches() {
    // The bounds go first, which also brings an idle card's clocks up.
    const Contender peer = on_gpu_ ? Contender::cusolver : Contender::lapack;
    const Index n = on_gpu_ ? 4096 : 256;
    for (const char precision : {'d', 's', 'c', 'z'}) {
      add(case_of("batched/gemm", precision, {n, n, 0, 1}), {peer});
    }
    add(case_of("batched/copy", 'd', {256, 256, 0, on_gpu_ ? 4000 : 40}), {peer});

    for (const char* routine : kFactorizations) {
      for (const BatchSize size : kMainSizes) add_batch(routine, 'd', size);
    }
    for (const BatchSize size : kSolveSizes) {
      add_batch("getrs", 'd', size, 1);
      add_batch("potrs_lower", 'd', size, 1);
    }
    for (const BatchSize size : kMainSizes) add_batch("getri", 'd', size);
    for (const auto [limit, members] : kLimits) {
      for (const Index order : {limit, limit + 1}) {
        if (std::ranges::count(kMainSizes, order, &BatchSize::n) > 0) continue;
        add_batch("getri", 'd', {order, members});
        for (const char* routine : {"batched/lu", "batched/qr", "batched/chol_lower"})
          add(batch_of(routine, 'd', {order, members}), {Contender::tephra});
      }
    }
    for (const char precision : {'s', 'c', 'z'}) {
      for (const char* routine : kFactorizations) {
        for (const BatchSize size : kMainSizes) add_batch(routine, precision, size);
      }
    }
  }

  void add_eigensolvers() {
    for (const Index n : {48, 256, 1024, 4096, 8192, 16384}) {
      for (const Case& task : eigen_cases(n)) {
        const bool is_main = task.precision == 'd' && task.calls("syevd_gpu");
        if (is_main || (n != 256 && n != 8192)) add(task, {Contender::cusolver, Contender::tephra});
      }
    }
    for (const BatchSize size : kEigenSizes) {
      const Case task = batch_of("eigen/syevd_batched", 'd', size);
      // Above order 32, cuSOLVER's Jacobi method is many times slower than its other one.
      if (size.n <= 32) add(task, {Contender::jacobi});
      add(task, {Contender::cusolver, Contender::tephra});
    }
  }

  void add_svd() {
    using enum Contender;
    for (const Index n : {48, 1024, 4096, 16384}) {
      add(case_of("svd/gesvd", 'd', {n, n}), {cusolver, tephra});
      add(case_of("svd/gesvd_values", 'd', {n, n}), {cusolver, tephra});
      add(case_of("svd/geqp3", 'd', {n, n}), {baseline, tephra});
    }
    add(case_of("svd/gesvd", 'd', {131072, 512}), {cusolver, tephra});
    for (const BatchSize size : kJacobiSizes)
      add(batch_of("svd/gesvj_batched", 'd', size), {cusolver, tephra});
  }

  void add_geev() {
    for (const Index n : {48, 256, 1024, 4096, 8192}) {
      for (const Case& task : {case_of("geev/geev", 'd', {n, n}), case_of("geev/geev", 'z', {n, n}),
                               case_of("geev/geev_values", 'd', {n, n})}) {
        add(task, {Contender::cusolver, Contender::tephra});
        if (n <= 4096) add(task, {Contender::lapack});
      }
    }
  }

  void add_systems() {
    using enum Contender;
    for (const Index n : {48, 1024, 4096, 16384}) {
      for (const char* routine : {"ldl/sytrf", "ldl/sytrf_saddle"})
        add(case_of(routine, 'd', {n, n}), {cusolver, tephra});
    }
    for (const Index n : {48, 4096, 16384, 32768}) {
      for (const char* routine : {"mixed/dsgesv", "mixed/dsgesv_iteref", "mixed/dhgesv_iteref"})
        add(case_of(routine, 'd', {n, n, 1}), {cusolver, baseline, tephra});
      add(case_of("mixed/dsposv", 'd', {n, n, 1}), {baseline, tephra});
    }
  }

  void add_varying_batches() {
    const Index largest = on_gpu_ ? 128 : 12;
    for (const std::string routine : {"gemm", "trsm", "getrf", "potrf"}) {
      const std::string name = "varying/" + routine + "_vbatched";
      for (const Case& task : {batch_of(name, 'd', {largest, 10000}),
                               batch_of(name + "_outliers", 'd', {4 * largest, 10000})}) {
        if (routine == "gemm") add(task, {Contender::cusolver});
        add(task, {Contender::baseline, Contender::tephra});
      }
    }
  }

  Index host_bytes_ = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  Index gpu_bytes_;
  bool on_gpu_;
};

int batch_repetitions(const Trial& trial) {
  const Index n = trial.task.n;
  // cuBLAS's batched QR takes up to seconds.
  if (trial.contender == Contender::cusolver && trial.task.calls("geqrf_batched") && n >= 32) {
    return n >= 128 ? 1 : 3;
  }
  return n <= 32 ? 21 : 9;
}

// A solve can be as short as one pass over the factors, and then needs many calls to settle.
int solve_repetitions(const Trial& trial) {
  const Case& task = trial.task;
  if (task.m < 1024) return 15;
  if (trial.contender == Contender::lapack) return 3;
  const double seconds = task.flops() / 4e13 + static_cast<double>(task.bytes()) / 2e12;
  if (seconds > 0.3) return 3;
  if (seconds > 0.05) return 5;
  if (seconds > 2e-3) return 15;
  return seconds > 5e-4 ? 41 : 101;
}

bool is_in(const Case& task, std::initializer_list<const char*> groups) {
  return std::ranges::any_of(groups, [&](auto group) { return task.routine.starts_with(group); });
}

// These take seconds, beside which a first call's allocations are short.
bool is_long(const Case& task) {
  if (is_in(task, {"geev/"})) return task.n >= 4096;
  return is_in(task, {"eigen/", "svd/"}) && task.n >= 16384;
}

int repetitions_by_order(const Trial& trial) {
  const Case& task = trial.task;
  if (task.input == Input::varying) return 5;
  if (is_long(task) || task.n >= 32768 || (is_in(task, {"eigen/"}) && task.n >= 8192)) return 1;
  if (is_in(task, {"geev/"}) && task.n >= 1024) return trial.contender == Contender::lapack ? 1 : 3;
  return task.n >= 4096 ? 3 : 9;
}

bool stays_on_card(Contender contender) {
  return contender == Contender::tephra || contender == Contender::tephra_dt ||
         contender == Contender::plain || contender == Contender::cusolver;
}

// Rough seconds on a data-centre GPU with 16 CPU cores: arithmetic, plus the traffic.
double nominal_seconds(const Trial& trial) {
  const double flops = trial.task.flops();
  if (trial.contender == Contender::lapack) return flops / 3e11;
  const double per_entry = stays_on_card(trial.contender) ? 1e-10 : 1e-9;
  return flops / 4e13 + per_entry * static_cast<double>(trial.task.m * trial.task.n);
}

}  // namespace

std::string Trial::name() const {
  static constexpr std::array contenders{
      "tephra", "tephra_dt", "hybrid",        "plain",       "baseline",    "cusolver",
      "jacobi", "lapack",    "host_pageable", "host_pinned", "host_capped", "host_cusolver"};
  const char* who = contenders.at(static_cast<std::size_t>(contender));
  if (task.routine.starts_with("batched/") && contender == Contender::cusolver) who = "nvidia";
  if (task.calls("gemm")) who = contender == Contender::cusolver ? "cublas" : "blas";
  if (task.routine == "batched/copy") who = "memcpy";
  return concat(task.name(), '/', who);
}

int Trial::repetitions() const {
  if (is_in(task, {"eigen/", "svd/", "geev/", "ldl/", "mixed/", "varying/"}))
    return repetitions_by_order(*this);
  if (task.members > 0) return batch_repetitions(*this);
  if (task.routine.starts_with("solve/")) return solve_repetitions(*this);
  const double seconds = nominal_seconds(*this);
  // A card at its power limit swings by several percent, so its own trials are repeated more.
  const bool on_card = stays_on_card(contender);
  if (seconds > 0.5) return on_card ? 3 : 1;
  if (seconds > 5e-3) return on_card && task.precision == 'd' ? 7 : 3;
  if (seconds > 5e-4) return 7;
  return on_card && task.m <= 256 ? 101 : 15;
}

// LAPACK keeps nothing between calls, so a long run of it has nothing to warm.
bool Trial::warms_up() const {
  return !is_long(task) && (contender != Contender::lapack || repetitions() > 1);
}

std::vector<Trial> plan_trials(Index gpu_bytes) { return Plan(gpu_bytes).trials; }

}  // namespace tephra::bench
