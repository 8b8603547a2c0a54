#include "support/svd_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/residual.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"

namespace tephra::support {
namespace {

template <Scalar T>
using InDouble = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;

// A times the power of two that takes its largest entry near 1, unless that is subnormal.
template <Scalar To>
struct Normalized {
  template <Scalar T>
  explicit Normalized(HostView<const T> given) : a(given.rows(), given.cols() + 1) {
    Real<T> largest = std::numeric_limits<Real<T>>::min();
    for (Index j = 0; j < given.cols(); ++j) {
      for (Index i = 0; i < given.rows(); ++i)
        largest =
            std::max({largest, std::abs(std::real(given(i, j))), std::abs(std::imag(given(i, j)))});
    }
    factor = std::ldexp(1.0, -std::ilogb(largest));
    for (Index j = 0; j < given.cols(); ++j) {
      for (Index i = 0; i < given.rows(); ++i)
        a(i, j) = static_cast<To>(given(i, j)) * static_cast<Real<To>>(factor);
    }
  }

  HostView<To> view() const { return a.cols({0, a.cols() - 1}); }

  // Results that are subnormal have an absolute error.
  double norm() const { return std::max(one_norm<To>(view()), 1.0); }

  Matrix<To> a;  // with a spare column, as OpenBLAS 0.3.21's gemv reads past a row
  double factor;
};

// Returns the values of A. With job O, the left vectors overwrite its leading columns.
template <Scalar T>
std::vector<double> lapacks_svd(char jobu, HostView<T> a) {
  std::vector<double> values(std::min(a.rows(), a.cols()));
  std::vector<double> unused(values.size());
  const auto gesvd = by_scalar<T>(nullptr, LAPACKE_dgesvd, nullptr, LAPACKE_zgesvd);
  const Index info =
      gesvd(LAPACK_COL_MAJOR, jobu, 'N', narrow(a.rows()), narrow(a.cols()), a.data(),
            narrow(a.ld()), values.data(), nullptr, 1, nullptr, 1, unused.data());
  if (info != 0) throw Error(Status::unknown, "LAPACK finds no singular values: info ", info);
  return values;
}

// |A - L R|.
template <Scalar T>
double distance_from_product(HostView<const T> a, HostView<const T> l, HostView<const T> r,
                             Method method) {
  const auto columns = [&](Columns chosen) {
    auto e = gather<T>(a, a.rows(), chosen, 1);
    Lapack<T>::gemm(Op::none, Op::none, T{-1}, l, gather<T>(r, r.rows(), chosen, 1), T{1}, e);
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> sum) {
    const Matrix<T> inner(l.cols(), y.cols());
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, l, y, T{0}, inner);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, a, y, T{1}, sum);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{-1}, r, inner, T{1}, sum);
  };
  return residual_norm<T>({a.rows(), a.cols(), columns, add_adjoint_product}, method);
}

}  // namespace

template <Scalar T>
std::vector<double> lapacks_singular_values(HostView<const T> a) {
  const Normalized<InDouble<T>> copy(a);
  std::vector<double> values = lapacks_svd('N', copy.view());
  for (double& value : values) value /= copy.factor;
  return values;
}

template <Scalar T>
double singular_value_ratio(HostView<const Real<T>> values, std::span<const double> reference,
                            Index p) {
  double error = 0;
  for (Index i = 0; i < values.rows(); ++i) {
    const Real<T> next = i + 1 < values.rows() ? values(i + 1) : 0;
    if (values(i) < next) return std::numeric_limits<double>::infinity();
    error = worst(error, std::abs(values(i) - reference[i]));
  }
  return ratio<T>(error, p, std::max<double>(reference[0], std::numeric_limits<Real<T>>::min()));
}

template <Scalar T>
double svd_residual_ratio(HostView<const T> a, HostView<const T> u, HostView<const Real<T>> values,
                          HostView<const T> vt, Method method) {
  if (u.empty())
    return svd_residual_ratio<T>(adjoint_of<T>(a), adjoint_of<T>(vt), values, {}, method);
  const Normalized<T> copy(a);
  const Index k = values.rows();
  const auto left = u.cols({0, k});
  const Matrix<T> right(k, a.cols());
  double error = 0;
  if (vt.empty()) Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, left, copy.view(), T{0}, right);
  for (Index i = 0; i < k; ++i) {
    const auto value = static_cast<Real<T>>(values(i) * copy.factor);
    double squares = 0;
    for (Index j = 0; j < a.cols(); ++j) {
      if (!vt.empty()) right(i, j) = value * vt(i, j);
      squares += std::norm(right(i, j));
    }
    error = worst(error, std::abs(std::sqrt(squares) - value));
  }
  error = worst(error, distance_from_product<T>(copy.view(), left, right, method));
  return ratio<T>(error, std::max(a.rows(), a.cols()), copy.norm());
}

template <Scalar T>
double row_space_ratio(HostView<const T> a, Index rank, HostView<const T> x) {
  using Wide = InDouble<T>;
  if (rank == 0) return one_norm<T>(x) == 0 ? 0 : std::numeric_limits<double>::infinity();
  if (rank == a.cols()) return 0;
  const Normalized<Wide> adjoint(HostView<const T>{adjoint_of<T>(a)});
  std::vector<double> values = lapacks_svd('O', adjoint.view());
  values.push_back(0);
  const auto basis = adjoint.view().cols({0, rank});
  const Matrix<Wide> weights(rank, 1);
  double share = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    const Normalized<Wide> column(x.cols({j, j + 1}));
    Lapack<Wide>::gemm(Op::adjoint, Op::none, 1, basis, column.view(), 0, weights);
    share = worst(share, distance_from_product<Wide>(column.view(), basis, weights, Method::full) /
                             column.norm());
  }
  return ratio<T>(share * (values[rank - 1] - values[rank]), std::max(a.rows(), a.cols()),
                  values[0]);
}

template <Scalar T>
QrRatios bidiagonal_ratios(HostView<const T> a, HostView<const T> factors, HostView<const T> tauq,
                           HostView<const T> taup) {
  const Matrix<T> adjoint = adjoint_of<T>(factors);
  if (a.rows() < a.cols()) return bidiagonal_ratios<T>(adjoint_of<T>(a), adjoint, taup, tauq);
  const Index n = a.cols();
  const auto count = static_cast<std::size_t>(n);
  const Reflectors<T> q(factors, {tauq.data(), count});
  const Reflectors<T> p(adjoint.block({1, n}, {0, n - 1}), {taup.data(), count - 1});
  const Normalized<T> copy(a);
  const double norm = copy.norm();
  q.apply(Op::adjoint, copy.view());
  const Matrix<T> error = adjoint_of<T>(copy.view());
  p.apply(Op::adjoint, error.rows_from(1));
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < std::min(j + 2, n); ++i)
      error(i, j) -= std::real(adjoint(i, j)) * static_cast<Real<T>>(copy.factor);
  }
  const auto orthogonality = [](const Reflectors<T>& reflectors, Index rows, Index cols) {
    const Matrix<T> formed(rows, cols);
    Lapack<T>::fill(Part::all, T{0}, T{1}, formed);
    reflectors.apply(Op::none, formed);
    return cols == 0 ? 0 : orthogonality_ratio<T>(formed);
  };
  return {ratio<T>(one_norm<T>(adjoint_of<T>(error)), a.rows(), norm),
          worst(orthogonality(q, a.rows(), n), orthogonality(p, n - 1, n - 1))};
}

#define TEPHRA_INSTANTIATE(T)                                                                     \
  template std::vector<double> lapacks_singular_values<T>(HostView<const T>);                     \
  template double singular_value_ratio<T>(HostView<const Real<T>>, std::span<const double>,       \
                                          Index);                                                 \
  template double svd_residual_ratio<T>(HostView<const T>, HostView<const T>,                     \
                                        HostView<const Real<T>>, HostView<const T>, Method);      \
  template double row_space_ratio<T>(HostView<const T>, Index, HostView<const T>);                \
  template QrRatios bidiagonal_ratios<T>(HostView<const T>, HostView<const T>, HostView<const T>, \
                                         HostView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
