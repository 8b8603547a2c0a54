#include "support/reflectors.hpp"

#include <algorithm>

#include "lapack/lapack.hpp"
#include "support/trapezoid.hpp"

namespace tephra::support {

template <Scalar T>
Matrix<T> triangular_factor(HostView<const T> panel, std::span<const T> tau) {
  const Index width = panel.cols();
  Matrix<T> t(width, width);
  const Trapezoid<T> v{panel, Uplo::lower, Diagonal::ones};
  for (Index j = 0; j < width; ++j) {
    for (Index i = j; i < width; ++i) t(i, j) = v(i, j);
  }
  const Matrix<T> gram(width, width);
  Lapack<T>::herk(Uplo::upper, Op::adjoint, 1, t, 0, gram);
  Lapack<T>::herk(Uplo::upper, Op::adjoint, 1, panel.rows_from(width), 1, gram);

  // Column j of T is -tau(j) T V' v(j).
  Lapack<T>::fill(Part::all, T{}, T{}, t);
  for (Index j = 0; j < width; ++j) {
    Lapack<T>::gemm(Op::none, Op::none, -tau[j], t.block(0, 0, j, j), gram.block(0, j, j, 1), T{},
                    t.block(0, j, j, 1));
    t(j, j) = tau[j];
  }
  return t;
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

#define TEPHRA_INSTANTIATE(T)                                                     \
  template Matrix<T> triangular_factor<T>(HostView<const T>, std::span<const T>); \
  template class Reflectors<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
