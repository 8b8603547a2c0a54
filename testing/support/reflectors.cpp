#include "support/reflectors.hpp"

#include <algorithm>

#include "lapack/lapack.hpp"
#include "support/trapezoid.hpp"

namespace tephra::support {
namespace {

// The upper triangular T with H(1) ... H(k) = I - V T V'. Its column j is -tau(j) T V' v(j).
template <Scalar T>
Matrix<T> triangular_factor(HostView<const T> panel, std::span<const T> tau) {
  const auto gram = reflector_products(panel);
  Matrix<T> t(panel.cols(), panel.cols());
  for (Index j = 0; j < t.cols(); ++j) {
    Lapack<T>::gemm(Op::none, Op::none, -tau[j], t.block(0, 0, j, j), gram.block(0, j, j, 1), T{},
                    t.block(0, j, j, 1));
    t(j, j) = tau[j];
  }
  return t;
}

}  // namespace

template <Scalar T>
Matrix<T> reflector_products(HostView<const T> panel) {
  const auto [top, bottom] = panel.split_rows(panel.cols());
  Matrix<T> gram(panel.cols(), panel.cols());
  Lapack<T>::herk(Uplo::upper, Op::adjoint, 1,
                  Trapezoid<T>{top, Uplo::lower, Diagonal::ones}.dense(), 0, gram);
  Lapack<T>::herk(Uplo::upper, Op::adjoint, 1, bottom, 1, gram);
  return gram;
}

template <Scalar T>
Reflectors<T>::Reflectors(HostView<const T> factors, std::span<const T> tau) {
  const Index k = std::min(factors.rows(), factors.cols());
  const Index step = k > 2048 ? 128 : 32;  // wide enough for BLAS to use its threads
  for (Index first = 0; first < k; first += step) {
    const Index width = std::min(step, k - first);
    const auto panel = factors.block(first, first, factors.rows() - first, width);
    blocks_.push_back({first, panel, triangular_factor<T>(panel, tau.subspan(first, width))});
  }
}

template <Scalar T>
void Reflectors<T>::apply(Op op, HostView<T> x) const {
  const auto reflect = [&](const Block& block) {
    const Trapezoid<T> v{block.panel, Uplo::lower, Diagonal::ones};
    const Matrix<T> projection(block.t.rows(), x.cols());
    const Matrix<T> weights(block.t.rows(), x.cols());
    v.multiply_add(Op::adjoint, T{1}, x.rows_from(block.first), projection);
    Lapack<T>::gemm(op, Op::none, T{1}, block.t, projection, T{}, weights);
    v.multiply_add(Op::none, T{-1}, weights, x.rows_from(block.first));
  };
  if (op == Op::none) {
    std::for_each(blocks_.rbegin(), blocks_.rend(), reflect);
  } else {
    std::for_each(blocks_.begin(), blocks_.end(), reflect);
  }
}

#define TEPHRA_INSTANTIATE(T)                                  \
  template Matrix<T> reflector_products<T>(HostView<const T>); \
  template class Reflectors<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
