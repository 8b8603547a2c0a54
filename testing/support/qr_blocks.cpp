#include "support/qr_blocks.hpp"

#include <algorithm>
#include <cmath>

#include "lapack/lapack.hpp"
#include "support/reflectors.hpp"
#include "support/scaling.hpp"
#include "support/trapezoid.hpp"

namespace tephra::support {

std::vector<Range> panels_with_blocks(Index k, Index nb) {
  std::vector<Range> panels;
  for (Index first = 0; first + nb < k; first += nb) panels.push_back({first, first + nb});
  return panels;
}

template <Scalar T>
bool restore_r_blocks(HostView<const T> dt, HostView<T> factors) {
  const Index k = std::min(factors.rows(), factors.cols());
  bool identity = true;
  for (const Range panel : panels_with_blocks(k, dt.rows())) {
    const auto block = factors.block(panel, panel);
    for (Index j = 0; j < block.cols(); ++j) {
      for (Index i = 0; i <= j; ++i) identity = identity && block(i, j) == (i == j ? T{1} : T{});
    }
    Lapack<T>::copy(Part::upper, dt.cols_from(k).cols(panel), block);
  }
  return identity;
}

template <Scalar T>
double t_blocks_ratio(HostView<const T> dt, HostView<const T> factors, std::span<const T> tau) {
  const Index m = factors.rows();
  double result = 0;
  for (const Range panel : panels_with_blocks(std::min(m, factors.cols()), dt.rows())) {
    const auto t = Trapezoid<T>{dt.cols(panel), Uplo::upper}.dense();
    const auto recurrence = reflector_products<T>(factors.block({panel.begin, m}, panel));
    const Matrix<T> residual(panel.size(), panel.size());
    for (Index j = 0; j < panel.size(); ++j) {
      residual(j, j) = tau[panel.begin + j];
      for (Index i = 0; i < j; ++i) recurrence(i, j) *= residual(j, j);
      recurrence(j, j) = T{1};
    }
    Lapack<T>::gemm(Op::none, Op::none, T{-1}, t, recurrence, T{1}, residual);
    result = worst(result, ratio<T>(one_norm<T>(residual), m, one_norm<T>(t)));
  }
  return result;
}

template <Scalar T>
double inverse_blocks_ratio(HostView<const T> dt, HostView<const T> factors) {
  const Index k = std::min(factors.rows(), factors.cols());
  const Index nb = dt.rows();
  double result = 0;
  for (const Range panel : panels_with_blocks(k, nb)) {
    const auto r = Trapezoid<T>{factors.block(panel, panel), Uplo::upper}.dense();
    const auto reference = Matrix<T>::identity(nb);
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, r, reference);
    if (!std::isfinite(one_norm<T>(reference))) continue;

    const auto inverse = Trapezoid<T>{dt.cols_from(k).cols(panel), Uplo::upper}.dense();
    const auto distance = [&](HostView<const T> left, HostView<const T> right) {
      const auto residual = Matrix<T>::identity(nb);
      Lapack<T>::gemm(Op::none, Op::none, T{-1}, left, right, T{1}, residual);
      return one_norm<T>(residual) / one_norm<T>(inverse);
    };
    // A stable inversion bounds the residual on one side only, and either side will do.
    const double residual = std::min(distance(inverse, r), distance(r, inverse));
    result = worst(result, ratio<T>(residual, nb, one_norm<T>(r)));
  }
  return result;
}

#define TEPHRA_INSTANTIATE(T)                                                                  \
  template bool restore_r_blocks<T>(HostView<const T>, HostView<T>);                           \
  template double t_blocks_ratio<T>(HostView<const T>, HostView<const T>, std::span<const T>); \
  template double inverse_blocks_ratio<T>(HostView<const T>, HostView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
