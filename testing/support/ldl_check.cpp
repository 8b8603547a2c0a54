#include "support/ldl_check.hpp"

#include "lapack/lapack.hpp"
#include "support/residual.hpp"
#include "support/scaling.hpp"

namespace tephra::support {

template <Scalar T>
UnpackedLdl<T>::UnpackedLdl(Uplo uplo, HostView<const T> factors, std::span<const int> pivots)
    : l_(factors.rows(), factors.rows()),
      diagonal_(l_.rows()),
      subdiagonal_(l_.rows()),
      rows_(l_.rows()) {
  const Index n = l_.rows();
  const bool is_adjoint = uplo == Uplo::upper && pivots.empty();
  const auto stored = [&](Index i) { return uplo == Uplo::upper && !is_adjoint ? n - 1 - i : i; };
  for (Index j = 0; j < n; ++j) {
    rows_[j] = stored(j);
    for (Index i = j; i < n; ++i) {
      l_(i, j) = is_adjoint ? conjugate(factors(j, i)) : factors(stored(i), stored(j));
    }
    diagonal_[j] = l_(j, j);
  }
  for (Index k = 0; k < n; ++k) {
    const Index first = k;
    const Index pivot = pivots.empty() ? k + 1 : pivots[stored(k)];
    if (pivot < 0) ++k;
    const Index other = stored(std::abs(pivot) - 1);
    is_valid_ = other >= k && other < n && (pivot > 0 || pivots[stored(k)] == pivot);
    if (!is_valid_) return;
    if (pivot < 0) subdiagonal_[first] = std::exchange(l_(k, first), T{0});
    if (pivot > 0 && info_ == 0 && !(std::abs(diagonal_[k]) > 0)) info_ = stored(k) + 1;
    std::swap(rows_[k], rows_[other]);
    for (Index j = 0; j < first && other != k; ++j) std::swap(l_(k, j), l_(other, j));
  }
}

template <Scalar T>
void UnpackedLdl<T>::subtract_product(HostView<const T> x, HostView<T> from) const {
  const Index n = l_.rows();
  const Matrix<T> y(n, x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < n; ++i) y(i, j) = x(rows_[i], j);
  }
  Lapack<T>::trmm(Side::left, Uplo::lower, Op::adjoint, Diag::unit, T{1}, l_, y);
  for (Index j = 0; j < x.cols(); ++j) {
    T from_above = 0;
    for (Index i = 0; i < n; ++i) {
      const T from_below = i + 1 < n ? conjugate(subdiagonal_[i]) * y(i + 1, j) : T{0};
      const T own = y(i, j);
      y(i, j) = std::exchange(from_above, subdiagonal_[i] * own) + diagonal_[i] * own + from_below;
    }
  }
  Lapack<T>::trmm(Side::left, Uplo::lower, Op::none, Diag::unit, T{1}, l_, y);
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < n; ++i) from(rows_[i], j) -= y(i, j);
  }
}

template <Scalar T>
double UnpackedLdl<T>::ratio(HostView<const T> a, Method method) const {
  if (!is_valid_) return std::numeric_limits<double>::infinity();
  if (a.empty()) return 0;
  const Index n = a.rows();
  const Scaling scaling([&](double s) { return one_norm<T>(a, s); });
  const auto identity = [](Index i, Index j) { return i == j ? T{1} : T{0}; };
  const auto columns = [&](Columns chosen) {
    auto e = gather<T>(a, n, chosen, scaling.factor);
    subtract_product(gather<T>(identity, n, chosen, scaling.factor), e);
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> product) {
    scale(scaling.factor, y);
    subtract_product(y, product);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, a, y, T{1}, product);
  };
  const double norm = residual_norm<T>({n, n, columns, add_adjoint_product}, method);
  return support::ratio<T>(norm, n, scaling.norm);
}

template <Scalar T>
std::vector<long double> UnpackedLdl<T>::eigenvalues() const {
  std::vector<long double> values;
  values.reserve(diagonal_.size());
  for (const T entry : diagonal_) values.push_back(std::real(entry));
  for (std::size_t k = 0; k + 1 < values.size(); ++k) {
    const long double b = std::abs(subdiagonal_[k]);
    if (b == 0) continue;
    const long double a = values[k];
    const long double c = values[k + 1];
    values[k] = (a + c + std::copysign(std::hypot(a - c, 2 * b), a + c)) / 2;
    values[k + 1] = (a * c - b * b) / values[k];
  }
  return values;
}

template <Scalar T>
std::array<Index, 3> UnpackedLdl<T>::inertia() const {
  std::array<Index, 3> counts{};
  for (const long double value : eigenvalues()) ++counts.at(value > 0 ? 0 : (value < 0 ? 1 : 2));
  return counts;
}

#define TEPHRA_INSTANTIATE(T) template class UnpackedLdl<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
