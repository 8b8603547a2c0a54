#include "cases.hpp"

#include <algorithm>
#include <random>

#include "core/error.hpp"

namespace tephra::bench {
namespace {

// A routine whose name ends in "_upper" gets that triangle, and one in "_outliers" a few
// large members among small ones.
struct Benchmark {
  std::string_view routine;
  std::vector<const char*> timed;
  Input input = Input::catalogue;
  const char* before = nullptr;
  void (*adjust)(Call&) = nullptr;  // the timed calls
  const char* baseline = nullptr;
};

void plain_product(Call& call) {
  call.alpha = 1;
  call.beta = 0;
}

void q_transposed_times(Call& call) {
  call.n = call.nrhs;
  call.trans = Op::transpose;
}

void with_vectors(Call& call) { call.jobz = 'V'; }

void lowest_tenth(Call& call) {
  call.jobz = 'V';
  call.range = 'I';
  call.indices = Range{0, call.n / 10};
}

void thin_vectors(Call& call) { call.jobu = call.jobvt = 'S'; }

Index uniform_order(Index member, Index largest) {
  static std::vector<Index> draws;
  static std::mt19937 engine;
  while (std::ssize(draws) <= member) draws.push_back(static_cast<Index>(engine()));
  return 1 + draws[member] % largest;
}

Index order_with_outliers(Index member, Index largest) {
  return member % 100 == 0 ? largest : uniform_order(member, largest / 4);
}

// The sum over the members of a batch.
double total(const Case& task, Call call, double (*of)(const Call&)) {
  if (task.input != Input::varying)
    return of(call) * static_cast<double>(std::max<Index>(task.members, 1));
  double sum = 0;
  for (Index member = 0; member < task.members; ++member) {
    call.m = call.n = call.k = call.order_of(member, task.n);
    sum += of(call);
  }
  return sum;
}

// Full residuals of large members would take most of the run.
support::Method method_for(Index order) {
  return order <= 64 ? support::Method::full : support::Method::sampled;
}

const Benchmark& benchmark_named(std::string_view routine) {
  using enum Input;
  static const std::vector<Benchmark> benchmarks{
      {"gemm", {"gemm"}, general, nullptr, plain_product},
      {"lu", {"getrf_gpu"}, general},
      {"qr", {"geqrf2_gpu"}, general},
      {"qr_illcond", {"geqrf2_gpu"}, parallel_columns},
      {"chol_lower", {"potrf_gpu"}, definite},
      {"chol_upper", {"potrf_gpu"}, definite},

      {"solve/gesv", {"gesv_gpu"}, general},
      {"solve/gels", {"gels_gpu"}, general},
      {"solve/inverse", {"getrf_gpu", "getri_gpu"}, general},
      {"solve/getrs", {"getrs_gpu"}, general, "getrf_gpu"},
      {"solve/potrs_lower", {"potrs_gpu"}, definite, "potrf_gpu"},
      {"solve/potrs_upper", {"potrs_gpu"}, definite, "potrf_gpu"},
      {"solve/potri_lower", {"potri_gpu"}, definite, "potrf_gpu"},
      {"solve/potri_upper", {"potri_gpu"}, definite, "potrf_gpu"},
      {"solve/orgqr", {"orgqr_gpu"}, general, "geqrf2_gpu"},
      {"solve/ormqr", {"ormqr_gpu"}, general, "geqrf2_gpu", q_transposed_times},
      {"solve/gecon", {"gecon_gpu"}},
      {"solve/pocon", {"pocon_gpu"}},
      {"solve/trcon", {"trcon_gpu"}},

      {"batched/gemm", {"gemm"}, general, nullptr, plain_product},
      {"batched/copy", {"magmablas_lacpy"}},
      {"batched/lu", {"getrf_batched"}},
      {"batched/qr", {"geqrf_batched"}},
      {"batched/chol_lower", {"potrf_batched"}},
      {"batched/chol_upper", {"potrf_batched"}},
      {"batched/getrs", {"getrs_batched"}},
      {"batched/potrs_lower", {"potrs_batched"}},
      {"batched/getri", {"getri_outofplace_batched"}},

      {"eigen/syevd", {"syevd_gpu"}, hermitian, nullptr, with_vectors},
      {"eigen/syevd_values", {"syevd_gpu"}, hermitian},
      {"eigen/syevdx", {"syevdx_gpu"}, hermitian, nullptr, lowest_tenth},
      {"eigen/sygvd", {"sygvdx_gpu"}, hermitian, nullptr, with_vectors},
      {"eigen/syevd_batched", {"syevd_batched"}, catalogue, nullptr, with_vectors},

      {"svd/gesvd", {"gesvd_gpu"}, general, nullptr, thin_vectors},
      {"svd/gesvd_values", {"gesvd_gpu"}, general},
      {"svd/gesvj_batched", {"gesvj_batched_strided"}, catalogue, nullptr, thin_vectors},
      {"svd/geqp3", {"geqp3_gpu"}, general, nullptr, nullptr, "geqrf2_gpu"},
      {"geev/geev", {"geev_gpu"}, general, nullptr, [](Call& call) { call.jobvr = 'V'; }},
      {"geev/geev_values", {"geev_gpu"}, general},
      {"ldl/sytrf", {"sytrf_gpu"}, hermitian},
      {"ldl/sytrf_saddle", {"sytrf_gpu"}, saddle_point},
      {"mixed/dsgesv", {"dsgesv_gpu"}, general, nullptr, nullptr, "gesv_gpu"},
      {"mixed/dsgesv_iteref", {"dsgesv_iteref_gpu"}, general, nullptr, nullptr, "gesv_gpu"},
      {"mixed/dhgesv_iteref", {"dhgesv_iteref_gpu"}, general, nullptr, nullptr, "gesv_gpu"},
      {"mixed/dsposv", {"dsposv_gpu"}, definite, nullptr, nullptr, "posv_gpu"},

      {"varying/gemm_vbatched",
       {"magmablas_gemm_vbatched_max_nocheck"},
       varying,
       nullptr,
       plain_product,
       "magmablas_gemm_batched"},
      {"varying/trsm_vbatched",
       {"magmablas_trsm_vbatched_max_nocheck"},
       varying,
       nullptr,
       plain_product,
       "magmablas_trsm_batched"},
      {"varying/getrf_vbatched",
       {"getrf_vbatched_max_nocheck_work"},
       varying,
       nullptr,
       nullptr,
       "getrf_batched"},
      {"varying/potrf_vbatched",
       {"potrf_vbatched_max_nocheck"},
       varying,
       nullptr,
       nullptr,
       "potrf_batched"},
  };
  const auto found = std::ranges::find(benchmarks, routine.substr(0, routine.find("_outliers")),
                                       &Benchmark::routine);
  if (found == benchmarks.end()) throw Error(Status::not_found, "no benchmark is named ", routine);
  return *found;
}

}  // namespace

Case case_of(std::string_view routine, char precision, Sizes sizes) {
  const Benchmark& benchmark = benchmark_named(routine);
  const auto call_of = [&](const char* entry) {
    Call call = catalogue::call_of(entry, precision, sizes.m, sizes.n);
    call.nrhs = sizes.columns;
    call.batch = sizes.members;
    if (routine.ends_with("_upper")) call.uplo = Part::upper;
    call.order_of = routine.ends_with("_outliers") ? order_with_outliers : uniform_order;
    call.method = method_for(sizes.n);
    return call;
  };
  Case task{sizes, std::string(routine), precision, benchmark.input, {}, {}};
  if (benchmark.before != nullptr) task.before.push_back(call_of(benchmark.before));
  for (const char* entry : benchmark.timed) {
    task.timed.push_back(call_of(entry));
    if (benchmark.adjust != nullptr) benchmark.adjust(task.timed.back());
  }
  return task;
}

Case baseline_of(Case task) {
  task.timed.front().entry = &catalogue::entry_named(benchmark_named(task.routine).baseline);
  return task;
}

Case part_of(const Case& task, Index order, Index members) {
  Case part = baseline_of(task);
  Call& call = part.timed.front();
  part.m = part.n = call.m = call.n = call.k = order;
  part.members = members;
  call.batch = 1000;  // among which the check of a product shares its samples
  part.input = Input::catalogue;
  part.distinct = 3;
  call.method = method_for(order);
  return part;
}

std::string Case::name() const {
  const std::string stem = concat(routine, '/', precision, '/', m, 'x');
  if (members > 0) return concat(stem, members);
  return columns > 0 ? concat(stem, n, 'x', columns) : concat(stem, n);
}

double Case::flops() const {
  double sum = 0;
  for (const Call& call : timed) {
    if (call.routine().flops != nullptr) sum += total(*this, call, call.routine().flops);
  }
  return sum;
}

Index Case::bytes() const {
  const auto entries = [](const Call& call) { return static_cast<double>(call.n * call.n); };
  const Index each = catalogue::bytes_of(precision);
  if (input == Input::varying) return each * static_cast<Index>(total(*this, timed[0], entries));
  return each * m * n * std::max<Index>(members, 1);
}

std::vector<Case> solve_cases(Index n) {
  std::vector<Case> cases{case_of("solve/gesv", 'd', {n, n, 1}),
                          case_of("solve/gels", 'd', {2 * n, n, 1})};
  for (const char* routine :
       {"solve/inverse", "solve/potri_lower", "solve/potri_upper", "solve/orgqr"}) {
    cases.push_back(case_of(routine, 'd', {n, n, n}));
  }
  for (const Index columns : {Index{1}, std::min<Index>(1024, n / 4)}) {
    for (const char* routine :
         {"solve/getrs", "solve/potrs_lower", "solve/potrs_upper", "solve/ormqr"}) {
      cases.push_back(case_of(routine, 'd', {n, n, columns}));
    }
    cases.push_back(case_of("solve/orgqr", 'd', {n, columns, columns}));
  }
  return cases;
}

std::vector<Case> eigen_cases(Index n) {
  std::vector<Case> cases;
  for (const char* routine : {"eigen/syevd", "eigen/syevd_values", "eigen/syevdx", "eigen/sygvd"}) {
    cases.push_back(case_of(routine, 'd', {n, n}));
  }
  for (const char precision : {'s', 'z'})
    cases.push_back(case_of("eigen/syevd", precision, {n, n}));
  return cases;
}

Call with_matrix_in(catalogue::Home home, Call call) {
  for (const catalogue::Entry& entry : call.routine().entries) {
    if (entry.home() != home) continue;
    call.entry = &entry;
    return call;
  }
  throw Error(Status::not_found, call.name(), " has no form for a matrix in that memory");
}

}  // namespace tephra::bench
