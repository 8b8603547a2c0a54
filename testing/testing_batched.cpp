// The testers of the batched factorizations and solvers.
#include <limits>

#include "core/error.hpp"
#include "driver/run.hpp"
#include "support/batch_problem.hpp"
#include "support/flops.hpp"
#include "testers.hpp"

namespace tephra::tester::batch {
namespace {

using support::BatchCall;
using support::BatchRoutine;

std::vector<Ratio> ratios_of(const BatchCall& call) {
  using enum BatchRoutine;
  const Ratio lu{"factorization", "|PA-LU|/(n|A|)"};
  const Ratio cholesky{"factorization", "|A-LL'|/(n|A|)"};
  const Ratio system{"solve", "|b-Ax|/(n|A||x|)"};
  if (call.is(getrf, getrf_nopiv)) return {lu};
  if (call.is(gesv)) return {lu, system};
  if (call.is(getri)) return {{"inverse", "|I-XA|/(n|A||X|)"}};
  if (call.is(potrf)) return {cholesky};
  if (call.is(posv)) return {cholesky, system};
  if (call.is(geqrf)) return {{"factorization", "|R-Q'A|/(m|A|)"}, {"orthogonality", "|I-Q'Q|/m"}};
  if (call.is(geqrs)) return {{"solve", "|b-Ax|/(m|A||x|)"}, {"optimality", "optimality"}};
  return {system};
}

Routine describe(const char* tester, BatchCall call) {
  using enum BatchRoutine;
  Routine routine{.factorization = tester,
                  .kind = {},
                  .versions = {},
                  .ratios = ratios_of(call),
                  .positive_definite = call.positive_definite(),
                  .only_factors = false,
                  .takes = {.uplo = call.is(trsm),
                            .op = call.is(getrs, trsm),
                            .side = call.is(trsm),
                            .diag = call.is(trsm),
                            .right_hand_sides = call.takes_nrhs(),
                            .batch = true},
                  .prefix = call.is(trsm) ? "magmablas_" : "magma_"};
  if (call.square()) routine.shape = Shape::square;
  if (call.is(geqrs)) routine.shape = Shape::tall;
  const auto matrix = call.is(getrf_nopiv) ? support::Kind::dominant : support::Kind::uniform;
  routine.versions.push_back({call.name(), matrix});
  call.strided = true;
  if (!call.is(trsm)) routine.versions.push_back({call.name(), matrix});
  return routine;
}

// Beyond the factorization's own count, these are the leading terms.
template <Scalar T>
double member_flops(const BatchCall& call) {
  using enum BatchRoutine;
  const auto m = static_cast<double>(call.m);
  const auto n = static_cast<double>(call.n);
  const auto vectors = static_cast<double>(call.b_cols());
  double products = n * n * vectors;
  if (call.is(getri)) products = 2 * n * n * n / 3;
  if (call.is(geqrs)) products = (2 * m - n / 2) * n * vectors;
  if (call.is(trsm)) products = m * n * static_cast<double>(call.a_rows()) / 2;
  const double own = support::flops<T>(products, products);
  if (call.only_reads_a()) return own;
  if (call.is(geqrf)) return support::qr_flops<T>(call.m, call.n);
  return own + (call.positive_definite() ? support::cholesky_flops<T>(call.n)
                                         : support::lu_flops<T>(call.m, call.n));
}

// The host holds what is given and the result, and on the host back end the operands too.
void require_memory_for(const BatchCall& call, const Options& options) try {
  const Index rows = round_up(std::max(call.m, call.a_rows()), options.alignment);
  support::require_host_memory(rows, call.a_cols() + call.b_cols(), call.entry_bytes() * call.count,
                               magma_getdevice_arch() == 0 ? 3 : 2);
} catch (const Error& error) {
  throw Error(error.status(), "with --batch ", call.count, ", ", error.what());
}

// As many members as can be generated and checked in a second or two.
Index affordable_members(const BatchCall& call) {
  const Index entries = call.a_rows() * call.a_cols() + call.m * call.b_cols();
  return std::clamp<Index>((Index{1} << 23) / std::max<Index>(entries, 1), 2, 10000);
}

void time_and_check(const BatchCall& call, const support::BatchRecipe& recipe, double flops,
                    const Options& options, Report& report) {
  require_memory_for(call, options);
  support::BatchProblem problem(call, {.row_alignment = options.alignment}, recipe);
  magma_queue_t queue = nullptr;
  support::require_success("magma_queue_create", magma_queue_create(options.device, &queue));
  const std::shared_ptr<void> owner(queue, [](magma_queue_t own) { magma_queue_destroy(own); });

  // Iteration -1 loads the kernels.
  for (int iteration = options.warm_up ? -1 : 0; iteration < options.iterations; ++iteration) {
    Row row;
    problem.load();
    row.seconds = seconds_for([&] {
      problem.enqueue(queue);
      support::require_success("magma_queue_sync", magma_queue_sync(queue));
    });
    if (iteration < 0) continue;
    row.size = {call.m, call.n};
    row.usage.devices = 1;
    row.flops = flops * static_cast<double>(call.count);
    row.distinct_members = std::min(recipe.distinct, call.count);
    problem.fetch(queue);
    row.info = problem.first_info();
    if (options.check) {
      const support::BatchVerdict verdict = problem.check();
      row.ratios = verdict.ratios;
      if (!verdict.damage.empty()) {
        row.ratios = {std::numeric_limits<double>::infinity()};
        row.usage.note = concat("a stray write in or around ", verdict.damage);
      } else if (!support::passes(verdict.worst(), options.tolerance)) {
        row.usage.note = concat("worst in member ", verdict.worst_member);
      }
    }
    if (options.lapack) row.cpu_seconds = problem.lapack_seconds();
    report.add(std::move(row));
  }
}

template <Scalar T>
void measure(BatchRoutine routine, const Options& options, Size size, HostView<const T> from_file,
             Report& report) {
  const BatchCall call{.routine = routine,
                       .precision = precision_letter<T>,
                       .m = size.rows,
                       .n = size.cols,
                       .nrhs = options.right_hand_sides,
                       .count = options.batch,
                       .strided = options.version == 2,
                       .op = options.op,
                       .side = options.side,
                       .uplo = options.uplo,
                       .diag = options.diag};
  support::BatchRecipe recipe{.first = {options.recipe}, .distinct = affordable_members(call)};
  if (!options.file.empty()) {
    if (call.is(BatchRoutine::trsm) && size.rows != size.cols) {
      throw Error(Status::illegal_value, "the triangle of ", call.name(),
                  " needs a square matrix, not ", size.rows, " x ", size.cols);
    }
    recipe.distinct = 1;
    recipe.first.edit = [&](support::AnyMatrix a) {
      std::copy_n(from_file.data(), a.rows() * a.cols(), a.data());
    };
  }
  time_and_check(call, recipe, member_flops<T>(call), options, report);
}

int run_tester(const char* tester, BatchRoutine routine, char precision, int argc, char** argv) {
  return support::with_precision(precision, [&]<Scalar T>(T) {
    const Experiment<T> experiment{
        .generate = [](const Options&, Size) { return support::Matrix<T>(); },  // members do that
        .measure = [&](const Options& options, int, Size size, HostView<const T> a,
                       Report& report) { measure<T>(routine, options, size, a, report); }};
    return run<T>(describe(tester, {routine}), experiment, {argv + 1, argv + argc});
  });
}

}  // namespace
}  // namespace tephra::tester::batch

#define TEPHRA_TESTER(name)                                                              \
  int tephra::tester::name##_batched(char precision, int argc, char** argv) {            \
    return batch::run_tester(#name, support::BatchRoutine::name, precision, argc, argv); \
  }

TEPHRA_TESTER(getrf)
TEPHRA_TESTER(getrf_nopiv)
TEPHRA_TESTER(getrs)
TEPHRA_TESTER(gesv)
TEPHRA_TESTER(getri)
TEPHRA_TESTER(potrf)
TEPHRA_TESTER(potrs)
TEPHRA_TESTER(posv)
TEPHRA_TESTER(geqrf)
TEPHRA_TESTER(geqrs)
TEPHRA_TESTER(trsm)
