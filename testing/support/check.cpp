#include "support/check.hpp"

#include <algorithm>
#include <limits>

#include "lapack/lapack.hpp"
#include "support/reflectors.hpp"
#include "support/residual.hpp"
#include "support/scaling.hpp"
#include "support/trapezoid.hpp"

namespace tephra::support {
namespace {

template <Scalar T>
void swap_rows(HostView<T> x, Index first, Index second) {
  for (Index j = 0; j < x.cols(); ++j) std::swap(x(first, j), x(second, j));
}

template <Scalar T>
double factorization_norm(HostView<const T> a, const Trapezoid<T>& r, const Reflectors<T>& q,
                          double factor, Method method) {
  const Index k = r.entries.rows();
  const auto columns = [&](Columns chosen) {
    auto e = gather<T>(a, a.rows(), chosen, factor);
    q.apply(Op::adjoint, e);
    const auto top = gather<T>(r, k, chosen, factor);
    for (Index j = 0; j < e.cols(); ++j) {
      for (Index i = 0; i < k; ++i) e(i, j) -= top(i, j);
    }
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> product) {
    scale(factor, y);
    r.multiply_add(Op::adjoint, T{-1}, y.top(k), product);
    q.apply(Op::none, y);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, a, y, T{1}, product);
  };
  return residual_norm<T>({a.rows(), a.cols(), columns, add_adjoint_product}, method);
}

template <Scalar T>
double orthogonality_norm(Index m, const Reflectors<T>& q, Method method) {
  const auto columns = [&](Columns chosen) {
    Matrix<T> e(m, std::ssize(chosen));
    for (Index j = 0; j < e.cols(); ++j) e(chosen[j], j) = T{1};
    q.apply(Op::none, e);
    q.apply(Op::adjoint, e);
    for (Index j = 0; j < e.cols(); ++j) e(chosen[j], j) -= T{1};
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> product) {
    const auto identity = Matrix<T>::identity(y.cols());
    Lapack<T>::gemm(Op::none, Op::none, T{-1}, y, identity, T{1}, product);
    q.apply(Op::none, y);
    q.apply(Op::adjoint, y);
    Lapack<T>::gemm(Op::none, Op::none, T{1}, y, identity, T{1}, product);
  };
  return residual_norm<T>({m, m, columns, add_adjoint_product}, method);
}

// Whether LAPACK factors it even after its diagonal has lost more than rounding can take.
template <Scalar T>
bool clearly_positive_definite(Uplo uplo, HostView<const T> a) {
  const double margin = ratio_limit * static_cast<double>(a.rows()) * epsilon<T>;
  const auto shift = static_cast<Real<T>>(one_norm<T>(a, margin));
  const auto shifted = Matrix<T>::copy_of(a);
  for (Index j = 0; j < a.rows(); ++j) shifted(j, j) -= shift;
  return Lapack<T>::potrf(uplo, shifted) == 0;
}

}  // namespace

template <Scalar T>
double lu_ratio(HostView<const T> a, HostView<const T> factors, std::span<const int> pivots,
                Method method) {
  if (a.empty()) return 0;
  const Index k = std::min(a.rows(), a.cols());
  const Index swaps = pivots.empty() ? 0 : k;
  for (Index j = 0; j < swaps; ++j) {
    if (pivots[j] <= j || pivots[j] > a.rows()) return std::numeric_limits<double>::infinity();
  }
  const Trapezoid<T> l{factors.cols({0, k}), Uplo::lower, Diagonal::ones};
  const Trapezoid<T> u{factors.top(k), Uplo::upper};
  const Scaling scaling([&](double s) { return one_norm<T>(a, s); });

  const auto columns = [&](Columns chosen) {
    auto e = gather<T>(a, a.rows(), chosen, scaling.factor);
    for (Index j = 0; j < swaps; ++j) swap_rows<T>(e, j, pivots[j] - 1);
    l.multiply_add(Op::none, T{-1}, gather<T>(u, k, chosen, scaling.factor), e);
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> product) {
    scale(scaling.factor, y);
    const Matrix<T> inner(k, y.cols());
    l.multiply_add(Op::adjoint, T{1}, y, inner);
    u.multiply_add(Op::adjoint, T{-1}, inner, product);
    for (Index j = swaps - 1; j >= 0; --j) swap_rows(y, j, pivots[j] - 1);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, a, y, T{1}, product);
  };
  const double norm = residual_norm<T>({a.rows(), a.cols(), columns, add_adjoint_product}, method);
  return ratio<T>(norm, a.cols(), scaling.norm);
}

template <Scalar T>
double cholesky_ratio(Uplo uplo, HostView<const T> a, HostView<const T> factors, Method method) {
  if (a.empty()) return 0;
  const Index n = a.rows();
  const Hermitian<T> original{a, uplo};
  const Trapezoid<T> stored{factors, uplo};
  const Op to_lower = uplo == Uplo::lower ? Op::none : Op::adjoint;
  const Op to_upper = uplo == Uplo::lower ? Op::adjoint : Op::none;
  const auto upper = [&](Index i, Index j) {
    return uplo == Uplo::upper ? stored(i, j) : conjugate(stored(j, i));
  };
  const Scaling scaling([&](double s) { return original.one_norm(s); });

  const auto columns = [&](Columns chosen) {
    auto e = gather<T>(original, n, chosen, scaling.factor);
    stored.multiply_add(to_lower, T{-1}, gather<T>(upper, n, chosen, scaling.factor), e);
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> product) {
    scale(scaling.factor, y);
    const Matrix<T> inner(n, y.cols());
    stored.multiply_add(to_upper, T{1}, y, inner);
    stored.multiply_add(to_lower, T{-1}, inner, product);
    original.multiply_add(T{1}, y, product);
  };
  return ratio<T>(residual_norm<T>({n, n, columns, add_adjoint_product}, method), n, scaling.norm);
}

template <Scalar T>
Index first_zero_on_diagonal(HostView<const T> a) {
  for (Index j = 0; j < std::min(a.rows(), a.cols()); ++j) {
    if (a(j, j) == T{}) return j + 1;
  }
  return 0;
}

template <Scalar T>
double stopped_cholesky_ratio(Uplo uplo, HostView<const T> a, HostView<const T> factors,
                              Index info) {
  if (info > a.rows() || (info > 0 && clearly_positive_definite(uplo, a.block(0, 0, info, info)))) {
    return std::numeric_limits<double>::infinity();
  }
  const Range done{0, info > 0 ? info - 1 : a.rows()};
  return cholesky_ratio<T>(uplo, a.block(done, done), factors.block(done, done));
}

double QrRatios::worst() const { return support::worst(factorization, orthogonality); }

template <Scalar T>
QrRatios qr_ratios(HostView<const T> a, HostView<const T> factors, std::span<const T> tau,
                   Method method) {
  if (a.empty()) return {};
  const Index m = a.rows();
  const Reflectors<T> q(factors, tau);
  const Trapezoid<T> r{factors.top(std::min(m, a.cols())), Uplo::upper};
  const Scaling scaling([&](double s) { return one_norm<T>(a, s); });
  return {ratio<T>(factorization_norm(a, r, q, scaling.factor, method), m, scaling.norm),
          ratio<T>(orthogonality_norm(m, q, method), m, 1)};
}

#define TEPHRA_INSTANTIATE(T)                                                                      \
  template double lu_ratio<T>(HostView<const T>, HostView<const T>, std::span<const int>, Method); \
  template double cholesky_ratio<T>(Uplo, HostView<const T>, HostView<const T>, Method);           \
  template double stopped_cholesky_ratio<T>(Uplo, HostView<const T>, HostView<const T>, Index);    \
  template Index first_zero_on_diagonal<T>(HostView<const T>);                                     \
  template QrRatios qr_ratios<T>(HostView<const T>, HostView<const T>, std::span<const T>, Method);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
