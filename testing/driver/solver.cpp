#include "driver/solver.hpp"

#include "core/error.hpp"
#include "driver/operand.hpp"
#include "runtime/settings.hpp"
#include "support/flops.hpp"
#include "support/solver_problem.hpp"

namespace tephra::tester {
namespace {

using support::Magma;
using support::Matrix;
using support::SolverCall;
using enum support::Solver;

// The order of Q, where `size` is that of ormqr's C.
Index order_of_q(const Options& options, Size size) {
  return options.side == Side::left ? size.rows : size.cols;
}

Index columns(const Options& /*options*/, Size size) { return size.cols; }

Index reflectors(Size size) { return size.k.value_or(std::min(size.rows, size.cols)); }

tephra::Routine factorization_of(const SolverCall& how) {
  if (how.positive_definite()) return tephra::Routine::cholesky;
  return how.square() ? tephra::Routine::lu : tephra::Routine::qr;
}

Routine describe(const std::vector<SolverCall>& versions, const std::vector<Ratio>& ratios,
                 char precision) {
  const SolverCall& how = versions.front();
  SolverCall on_host = how;
  on_host.space = Space::host;
  Routine routine{.factorization = on_host.name(precision),
                  .kind = factorization_of(how),
                  .placement = how.space == Space::host ? Placement::host : Placement::device,
                  .versions = {},
                  .ratios = ratios,
                  .positive_definite = how.positive_definite(),
                  .only_factors = false,
                  .takes = {.uplo = how.triangular(),
                            .op = how.is(getrs, ormqr, gels),
                            .side = how.is(ormqr),
                            .diag = how.is(trtri),
                            .right_hand_sides = how.takes_b() && !how.is(ormqr),
                            .k = how.is(orgqr, ormqr)}};
  if (how.square()) routine.shape = Shape::square;
  if (how.is(orgqr, geqrs)) routine.shape = Shape::tall;
  routine.largest_k = how.is(ormqr) ? order_of_q : columns;
  for (const SolverCall& version : versions) {
    const bool pivots = version.pivoting == Pivoting::partial;
    routine.versions.push_back(
        {version.name(precision), pivots ? support::Kind::uniform : support::Kind::dominant});
  }
  return routine;
}

template <Scalar T>
SolverCall chosen_call(const std::vector<SolverCall>& versions, const Options& options) {
  SolverCall how = versions.at(options.version - 1);
  how.op = options.op;
  how.side = options.side;
  how.uplo = options.uplo;
  how.diag = options.diag;
  if (ComplexScalar<T> && how.op == Op::transpose && !how.is(getrs)) {
    throw Error(Status::illegal_value, "-T does not apply: complex ", how.name(precision_letter<T>),
                " takes only the conjugate transpose, -C");
  }
  return how;
}

// Beyond the factorization's own count, these are the leading terms.
template <Scalar T>
double flops_of(const SolverCall& how, Size a, Index count) {
  const auto longer = static_cast<double>(std::max(a.rows, a.cols));
  const auto n = static_cast<double>(std::min(a.rows, a.cols));
  const auto k = static_cast<double>(reflectors(a));
  const auto vectors = static_cast<double>(count);
  double products = n * n * vectors;
  if (how.is(getri)) products = 2 * n * n * n / 3;
  if (how.is(potri)) products = n * n * n / 3;
  if (how.is(trtri, lauum)) products = n * n * n / 6;
  if (how.is(orgqr)) products = 2 * longer * n * k - (longer + n) * k * k + 2 * k * k * k / 3;
  if (how.is(ormqr)) products = (2 * static_cast<double>(a.rows) - k) * k * vectors;
  if (how.is(geqrs, gels)) products = (2 * longer - n / 2) * n * vectors;
  const double own = support::flops<T>(products, products);
  if (how.is(gesv)) return own + support::lu_flops<T>(a.rows, a.cols);
  if (how.is(posv)) return own + support::cholesky_flops<T>(a.rows);
  if (how.is(gels)) return own + support::qr_flops<T>(std::max(a.rows, a.cols), reflectors(a));
  return own;
}

// A wide matrix is factored as its adjoint.
template <Scalar T>
Usage usage_by(const Routine& routine, const Options& options, int devices, Size size) {
  const Index m = std::max(size.rows, size.cols);
  const Index n = std::min(size.rows, size.cols);
  support::Distribution layout = Magma<T>::getrf_distribution(devices, m, n);
  if (routine.kind == tephra::Routine::qr) layout = Magma<T>::geqrf_distribution(devices, m, n);
  if (routine.positive_definite) layout = Magma<T>::potrf_distribution(devices, options.uplo, n);
  return usage_of(routine, precision_letter<T>, {m, n}, layout);
}

// Of getrs and potrs on the host, given what a factorization would use.
Usage usage_from_host_factors(const Usage& factoring, const Options& options, int devices) {
  if (factoring.devices == 0 || too_few_sides_to_move(options.right_hand_sides, read_overrides())) {
    return {0, "small, or few right-hand sides: solved on the CPU"};
  }
  return {1, devices > 1 ? concat("on 1 of ", devices, " devices: a solve uses one") : ""};
}

template <Scalar T>
void measure(const Routine& routine, SolverCall how, const Options& options, int devices, Size size,
             HostView<const T> original, Report& report) {
  Index count = how.is(getri) ? support::getri_nb<T>(size.rows) : options.right_hand_sides;
  if (routine.takes.k) how.reflectors = size.k = reflectors(size);
  if (how.is(ormqr)) {
    if (!options.file.empty() && how.side == Side::right) std::swap(size.rows, size.cols);
    count = how.side == Side::left ? size.cols : size.rows;
  }
  support::SolverProblem<T> problem(how, original, count);
  const Size a_size{original.rows(), original.cols(), size.k};
  const Size b_size{problem.b().rows(), problem.b().cols()};
  const Operand<T> a(options, a_size);
  const Operand<T> b(options, b_size);
  const bool copies = options.check || options.lapack;
  const auto a_copy = copies ? Matrix<T>(a_size.rows, a_size.cols) : Matrix<T>();
  const auto b_copy = copies ? Matrix<T>(b_size.rows, b_size.cols) : Matrix<T>();

  // Iteration -1 loads kernels and grows the library's workspace.
  for (int iteration = options.warm_up ? -1 : 0; iteration < options.iterations; ++iteration) {
    Row row;
    a.write(problem.a());
    b.write(problem.b());
    row.seconds = seconds_for([&] {
      row.info = problem.run(a.array().first, a.array().second, b.array().first, b.array().second);
    });
    if (iteration < 0) continue;
    row.size = size;
    row.usage = usage_by<T>(routine, options, devices, size);
    if (how.space == Space::host && how.only_reads_a()) {
      row.usage = usage_from_host_factors(row.usage, options, devices);
    }
    row.flops = flops_of<T>(how, a_size, count);
    if (options.check) {
      a.read(a_copy);
      b.read(b_copy);
      row.ratios = problem.check(a_copy, b_copy, row.info);
    }
    if (options.lapack) row.cpu_seconds = seconds_for(problem.lapack_call(a_copy, b_copy));
    report.add(std::move(row));
  }
}

}  // namespace

int run_solver(const std::vector<SolverCall>& versions, const std::vector<Ratio>& ratios,
               char precision, const Arguments& arguments) {
  const Routine routine = describe(versions, ratios, precision);
  return support::with_precision(precision, [&]<Scalar T>(T) {
    const Experiment<T> experiment{
        .generate =
            [&](const Options& options, Size size) {
              const SolverCall how = chosen_call<T>(versions, options);
              if (how.is(ormqr)) size = {order_of_q(options, size), reflectors(size)};
              return support::generate_for<T>(how, options.recipe, size.rows, size.cols);
            },
        .measure =
            [&](const Options& options, int devices, Size size, HostView<const T> a,
                Report& report) {
              measure<T>(routine, chosen_call<T>(versions, options), options, devices, size, a,
                         report);
            },
        .extra_copies = versions.front().takes_b() && !versions.front().is(ormqr) ? 1 : 3};
    return run<T>(routine, experiment, arguments);
  });
}

}  // namespace tephra::tester
