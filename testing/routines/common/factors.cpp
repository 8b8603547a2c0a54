#include "routines/common/factors.hpp"

#include "lapack/lapack.hpp"
#include "routines/common/problem.hpp"
#include "support/c_interface.hpp"
#include "support/scaling.hpp"

namespace tephra::catalogue {
namespace {

void require_factors(Index info, const Call& call, IfSingular if_singular) {
  if (info == 0 || if_singular == IfSingular::go_on) return;
  throw Error(Status::illegal_value, "the matrix is ",
              call.routine().positive_definite ? "not positive definite" : "singular", " (info ",
              info, "), so there are no factors for ", call.name());
}

// Not by Routine::lapack, since OpenBLAS's own LU mishandles subnormal pivots.
template <Scalar T>
Arrays factor_on_cpu(const Call& call, std::string_view factorization, Data<T> in,
                     IfSingular if_singular) {
  auto a = Matrix<T>::copy_of(in["original"]);
  const Index n = std::min(a.rows(), a.cols());
  std::vector<int> pivots(n);
  Matrix<T> tau(n, 1);
  Index info = 0;
  if (n > 0 && factorization.starts_with("potrf")) {
    info = Lapack<T>::potrf(call.triangle(), a);
  } else if (n > 0 && factorization.starts_with("getrf")) {
    info = Lapack<T>::getrf(a, {pivots.data(), n}, 1);
  } else if (n > 0) {
    Lapack<T>::geqrf(a, tau, Matrix<T>(Lapack<T>::geqrf_work(a.cols()), 1));
    info = support::first_zero_on_diagonal<T>(a);
  }
  require_factors(info, call, if_singular);
  return {{"A", std::move(a)}, {"ipiv", Array::of_integers(pivots)}, {"tau", std::move(tau)}};
}

template <Scalar T>
Array triangle_of_lu(const Call& call, const support::Recipe& recipe) {
  const Index n = matrix_size_of(call).rows;
  auto a = support::generate<T>(recipe, n, n);
  std::vector<int> pivots(n);
  Lapack<T>::getrf(a, {pivots.data(), n}, 0);
  if ((call.uplo == Part::lower) == (call.diag == Diag::unit)) return a;
  return support::adjoint_of<T>(a);
}

template <Scalar T>
Array make_sides(const Call& call, const Source& source, Data<T> in) {
  const support::Recipe recipe{.seed = 0x501e + source.rhs_seed};
  Matrix<T> b(std::max(call.m, call.n), call.nrhs);
  const Op op = call.takes("trans") ? call.trans : Op::none;
  const auto [rhs, unread] = b.split_rows(op == Op::none ? call.m : call.n);
  const T nan = std::numeric_limits<Real<T>>::quiet_NaN();
  Lapack<T>::fill(Part::all, nan, nan, unread);
  const double factor = scale_of(in.values["original"]);
  support::generate<T>(recipe, rhs);
  support::scale<T>(1 / factor, rhs);

  const Index unknowns = call.m + call.n - rhs.rows();
  if (unknowns >= rhs.rows() || unknowns == 0) return b;
  const auto exact = support::generate<T>(recipe, unknowns, even_columns(rhs).cols());
  support::scale<T>(factor, exact);
  Lapack<T>::gemm(op, Op::none, T{1}, in["original"], exact, T{}, even_columns(rhs));
  return b;
}

double norm_of(const Array& a, double scale = 1) {
  return support::with_precision(
      a.type(), [&]<Scalar T>(T) { return support::one_norm<T>(a.as<T>(), scale); });
}

}  // namespace

#define TEPHRA_BLOCK_SIZE(name, ...)                                                  \
  support::require_success("get_" #name,                                              \
                           support::with_precision(call.precision, [&]<Scalar T>(T) { \
                             return TEPHRA_MAGMA(magma_get_, name)(__VA_ARGS__);      \
                           }))

Index lu_nb(const Call& call) {
  return TEPHRA_BLOCK_SIZE(getrf_nb, support::narrow(call.m), support::narrow(call.n));
}

Index cholesky_nb(const Call& call) { return TEPHRA_BLOCK_SIZE(potrf_nb, support::narrow(call.n)); }

Index qr_nb(const Call& call) {
  return TEPHRA_BLOCK_SIZE(geqrf_nb, support::narrow(call.m), support::narrow(call.n));
}

Size dt_size(const Call& call) {
  return {qr_nb(call), 2 * std::min(call.m, call.n) + round_up(call.n, 32)};
}

Arrays factors_from(const char* factorization, const Call& call, const Values& in,
                    IfSingular if_singular) {
  if (call.is_batched()) return lapacks_factors(factorization, call, in, if_singular);
  const Array a = in["original"];
  Call factoring = call_of(factorization, call.precision, a.rows(), a.cols());
  factoring.uplo = call.uplo;
  Problem problem(factoring, {}, {.first = {.given = a}});
  problem.load(false);
  problem.run();
  problem.fetch();
  Values factors = problem.result();
  require_factors(factors.info, call, if_singular);
  for (auto& [name, array] : factors.arrays) array = array.copy();
  return factors.arrays;
}

Arrays lapacks_factors(std::string_view factorization, const Call& call, const Values& in,
                       IfSingular if_singular) {
  return TEPHRA_TYPED(factor_on_cpu)(call, factorization, in, if_singular);
}

Array invertible_triangle(const Call& call, const support::Recipe& recipe) {
  return TEPHRA_TYPED(triangle_of_lu)(call, recipe);
}

double scale_of(const Array& a) {
  return support::Scaling([&](double scale) { return norm_of(a, scale); }).factor;
}

Array right_hand_sides(const Call& call, const Source& source, const Values& in) {
  return TEPHRA_TYPED(make_sides)(call, source, in);
}

bool is_member_with_nan(const Call& call, const Values& in) {
  return call.is_batched() && std::isnan(norm_of(in["original"]));
}

Ratios expect_nan_in(const Array& result, bool all_else_is_right) {
  return all_else_is_right && std::isnan(norm_of(result)) ? Ratios() : Ratios{kWrong};
}

double multiply_adds(const Call& call, double count) { return (call.is_complex() ? 8 : 2) * count; }

std::array<double, 4> real_sizes(const Call& call) {
  return {static_cast<double>(call.m), static_cast<double>(call.n), static_cast<double>(call.k),
          static_cast<double>(call.nrhs)};
}

}  // namespace tephra::catalogue
