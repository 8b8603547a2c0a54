#include "support/nonsymmetric_check.hpp"

#include <cmath>

#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/check.hpp"
#include "support/generate.hpp"
#include "support/scaling.hpp"

namespace tephra::support {
namespace {

double lange(char norm, NonsymmetricCheck::View a) {
  return LAPACKE_zlange_work(LAPACK_COL_MAJOR, norm, narrow(a.rows()), narrow(a.cols()), a.data(),
                             narrow(a.ld()), nullptr);
}

}  // namespace

NonsymmetricCheck::NonsymmetricCheck(View a, double epsilon)
    : n_(a.rows()),
      epsilon_(epsilon),
      factor_(1 / std::exp2(std::logb(worst(lange('M', a), std::numeric_limits<double>::min())))),
      a_(scaled(a)),
      norm_(one_norm<Number>(a_)) {}

Matrix<NonsymmetricCheck::Number> NonsymmetricCheck::scaled(View x) const {
  Matrix<Number> result = Matrix<Number>::copy_of(x);
  scale<Number>(factor_, result);
  return result;
}

double NonsymmetricCheck::ratio(double residual, double norm) const {
  return residual == 0 ? 0 : residual / norm / (static_cast<double>(n_) * epsilon_);
}

// The worst least singular value of A - w I, by inverse iteration with LAPACK's Schur form.
double NonsymmetricCheck::distance_to_singular(View w) const {
  const auto n = narrow(n_);
  // With a spare column, as OpenBLAS 0.3.21's gemv reads past a row.
  const Matrix<Number> t(n_, n_ + 1);
  copy<Number>(a_, t.cols({0, n_}));
  const Matrix<Number> diagonal(n_, 1);
  lapack_int unused = 0;
  const Index info = LAPACKE_zgees(LAPACK_COL_MAJOR, 'N', 'N', nullptr, n, t.data(), n, &unused,
                                   diagonal.data(), nullptr, 1);
  if (info != 0) throw Error(Status::unknown, "LAPACK finds no Schur form: info ", info);

  const Matrix<Number> start = generate<Number>({}, n_, 2);
  double distance = 0;
  for (Index j = 0; j < n_; ++j) {
    for (Index i = 0; i < n_; ++i) t(i, i) = diagonal(i) - w(j);
    const Matrix<Number> room = Matrix<Number>::copy_of(start);
    const HostView<Number> x = room.cols({0, 1});
    bool is_singular = false;
    for (const char trans : {'C', 'N'}) {
      scale<Number>(1 / lange('F', x), x);
      is_singular = LAPACKE_ztrtrs_work(LAPACK_COL_MAJOR, 'U', trans, 'N', n, 1, t.data(), n,
                                        x.data(), n) != 0;
    }
    const double growth = lange('F', x);
    if (!is_singular && std::isfinite(growth)) distance = worst(distance, 1 / growth);
  }
  return distance;
}

double NonsymmetricCheck::values(View w, bool are_alone) const {
  const Matrix<Number> values = scaled(w);
  Number sum = 0;
  Number squares = 0;
  for (Index j = 0; j < n_; ++j) {
    sum += values(j) - a_(j, j);
    Number product = 0;
    for (Index i = 0; i < n_; ++i) product += a_(i, j) * a_(j, i);
    squares += values(j) * values(j) - product;
  }
  const double frobenius = lange('F', a_);
  const double traces =
      worst(ratio(std::abs(sum), norm_), ratio(std::abs(squares), 2 * frobenius * norm_));
  if (!are_alone || n_ > full_check_limit || !passes(traces)) return traces;
  return worst(traces, ratio(distance_to_singular(values), norm_));
}

double NonsymmetricCheck::vectors(View w, View v, bool are_left) const {
  const Matrix<Number> residual(n_, n_);
  for (Index j = 0; j < n_; ++j) {
    const Number value = factor_ * (are_left ? std::conj(w(j)) : w(j));
    for (Index i = 0; i < n_; ++i) residual(i, j) = value * v(i, j);
  }
  Lapack<Number>::gemm(are_left ? Op::adjoint : Op::none, Op::none, 1, a_, v, -1, residual);
  return ratio(one_norm<Number>(residual), norm_ * one_norm<Number>(v));
}

double NonsymmetricCheck::normalization(View v) const {
  double error = 0;
  for (Index j = 0; j < n_; ++j) {
    const View column = v.cols({j, j + 1});
    const double largest = lange('M', column);
    double nearest = largest;  // several entries may be the largest, within rounding
    for (Index i = 0; i < n_; ++i) {
      nearest = std::min(nearest, largest - std::abs(v(i, j).real()) + std::abs(v(i, j).imag()));
    }
    error = worst(error, worst(nearest, std::abs(lange('F', column) - 1)));
  }
  return ratio(error, 1);
}

double NonsymmetricCheck::similarity(View b, View q) const {
  if (q.empty()) return ratio(std::abs(lange('F', scaled(b)) - lange('F', a_)), norm_);
  const Matrix<Number> residual(n_, n_);
  Lapack<Number>::gemm(Op::none, Op::none, 1, q, scaled(b), 0, residual);
  Lapack<Number>::gemm(Op::none, Op::none, 1, a_, q, -1, residual);
  return ratio(one_norm<Number>(residual), norm_);
}

double NonsymmetricCheck::orthogonality(View q) const {
  const auto residual = Matrix<Number>::identity(n_);
  Lapack<Number>::gemm(Op::adjoint, Op::none, 1, q, q, -1, residual);
  return ratio(one_norm<Number>(residual), 1);
}

}  // namespace tephra::support
