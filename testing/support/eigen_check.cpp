#include "support/eigen_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/residual.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"
#include "support/trapezoid.hpp"

namespace tephra::support {
namespace {

constexpr double kWrongValues = std::numeric_limits<double>::infinity();

// Of two: dividing by it takes the largest entry near 1, unless that is subnormal.
template <Scalar T>
int exponent_of(HostView<const T> a) {
  Real<T> largest = std::numeric_limits<Real<T>>::min();
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = j; i < a.rows(); ++i) {
      largest = std::max({largest, std::abs(std::real(a(i, j))), std::abs(std::imag(a(i, j)))});
    }
  }
  return std::ilogb(largest);
}

template <Scalar To, Scalar T>
Matrix<To> shifted_copy(HostView<const T> a, int exponent) {
  Matrix<To> copy(a.rows(), a.cols());
  const auto factor = static_cast<Real<To>>(std::ldexp(1.0, -exponent));
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = 0; i < a.rows(); ++i) copy(i, j) = static_cast<To>(a(i, j)) * factor;
    }
  });
  return copy;
}

// op(A) X, where an empty A is the identity.
template <Scalar T>
Matrix<T> times(HostView<const T> a, HostView<const T> x, Op op = Op::none) {
  if (a.empty()) return Matrix<T>::copy_of(x);
  Matrix<T> y(op == Op::none ? a.rows() : a.cols(), x.cols());
  Lapack<T>::gemm(op, Op::none, T{1}, a, x, T{0}, y);
  return y;
}

// The norm of a Hermitian matrix, from what it makes of some vectors.
template <Scalar T, class Apply>
double norm_of_operator(Index n, Method method, const Apply& apply) {
  const auto identity = [](Index row, Index col) { return row == col ? T{1} : T{0}; };
  return residual_norm<T>(
      {n, n, [&](Columns chosen) { return apply(gather<T>(identity, n, chosen, 1)); },
       [&](HostView<T> y, HostView<T> zeros) { copy<T>(apply(y), zeros); }},
      method);
}

template <Scalar T>
double unit_of_values(std::span<const double> all) {
  const double largest = std::max<double>(
      {std::abs(all.front()), std::abs(all.back()), std::numeric_limits<Real<T>>::min()});
  return std::max(largest * (static_cast<double>(all.size()) * epsilon<T>),
                  std::numeric_limits<double>::denorm_min());
}

}  // namespace

template <Scalar T>
std::vector<double> lapacks_eigenvalues(const Pencil<T>& pencil) {
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;
  const auto n = static_cast<lapack_int>(pencil.a.rows());
  const int of_a = exponent_of(pencil.a);
  const int of_b = pencil.b.empty() ? 0 : exponent_of(pencil.b);
  const Matrix<Wide> a = shifted_copy<Wide>(pencil.a, of_a);
  const Matrix<Wide> b = shifted_copy<Wide>(pencil.b, of_b);
  std::vector<double> values(n);
  const auto standard =
      by_scalar<T>(LAPACKE_dsyevd, LAPACKE_dsyevd, LAPACKE_zheevd, LAPACKE_zheevd);
  const auto general = by_scalar<T>(LAPACKE_dsygvd, LAPACKE_dsygvd, LAPACKE_zhegvd, LAPACKE_zhegvd);
  Index info = 0;
  if (n > 0) {
    info = b.empty() ? standard(LAPACK_COL_MAJOR, 'N', 'L', n, a.data(), n, values.data())
                     : general(LAPACK_COL_MAJOR, pencil.itype, 'N', 'L', n, a.data(), n, b.data(),
                               n, values.data());
  }
  if (info != 0) throw Error(Status::unknown, "LAPACK finds no eigenvalues: info ", info);
  for (double& value : values) value = std::ldexp(value, of_a + (pencil.itype == 1 ? -of_b : of_b));
  return values;
}

// The residual is P Z - Q Z W, with multiples of A and Z that are near 1.
template <Scalar T>
double eigen_residual_ratio(const Pencil<T>& pencil, HostView<const Real<T>> values,
                            HostView<const T> z, Method method) {
  if (z.empty()) return 0;
  const int exponent = exponent_of(pencil.a);
  const Matrix<T> a = shifted_copy<T>(pencil.a, exponent);
  const auto w = shifted_copy<Real<T>>(values, exponent);
  const HostView<const T> q = pencil.itype == 1 ? pencil.b : HostView<const T>();
  const auto p_times = [&](HostView<const T> x, Op op) {
    if (pencil.itype == 1) return times<T>(a, x);
    const bool b_first = (pencil.itype == 2) == (op == Op::none);
    return b_first ? times<T>(a, times<T>(pencil.b, x)) : times<T>(pencil.b, times<T>(a, x));
  };
  const double z_norm = pencil.b.empty() ? 1 : one_norm<T>(z);

  const auto columns = [&](Columns chosen) {
    const Matrix<T> x = gather<T>(z, z.rows(), chosen, 1 / z_norm);
    Matrix<T> e = p_times(x, Op::none);
    const Matrix<T> qx = times<T>(q, x);
    for (Index j = 0; j < e.cols(); ++j) {
      for (Index i = 0; i < e.rows(); ++i) e(i, j) -= qx(i, j) * w(chosen[j]);
    }
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> sum) {
    scale<T>(1 / z_norm, y);
    const Matrix<T> first = times<T>(z, p_times(y, Op::adjoint), Op::adjoint);
    const Matrix<T> second = times<T>(z, times<T>(q, y), Op::adjoint);
    for (Index j = 0; j < sum.cols(); ++j) {
      for (Index i = 0; i < sum.rows(); ++i) sum(i, j) += first(i, j) - w(i) * second(i, j);
    }
  };
  double norm = std::max(one_norm<T>(a), 1.0);
  if (!q.empty()) {
    norm += one_norm<T>(q) * std::max(std::abs(w(0)), std::abs(w(w.rows() - 1)));
  } else if (!pencil.b.empty()) {
    norm *= one_norm<T>(pencil.b);
  }
  return ratio<T>(residual_norm<T>({z.rows(), z.cols(), columns, add_adjoint_product}, method),
                  z.rows(), norm);
}

template <Scalar T>
double eigen_orthogonality_ratio(const Pencil<T>& pencil, Uplo uplo, HostView<const T> factor,
                                 HostView<const T> z, Method method) {
  if (z.empty()) return 0;
  if (method == Method::automatic && z.rows() > full_check_limit) method = Method::sampled;
  const auto weighted = [&](Matrix<T> x) {
    if (pencil.itype != 3) return times<T>(pencil.b, x);
    const Op first = uplo == Uplo::lower ? Op::none : Op::adjoint;
    for (const Op op : {first, reversed(first)}) {
      Lapack<T>::trsm(Side::left, uplo, op, Diag::non_unit, factor, x);
    }
    return x;
  };
  const auto apply = [&](HostView<const T> x) {
    Matrix<T> e = Matrix<T>::copy_of(x);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{-1}, z, weighted(times<T>(z, x)), T{1}, e);
    return e;
  };
  return ratio<T>(norm_of_operator<T>(z.cols(), method, apply), z.rows(), 1);
}

template <Scalar T>
double eigenvalue_ratio(HostView<const Real<T>> values, std::span<const double> all, Index first) {
  if (first + values.rows() > std::ssize(all)) return kWrongValues;
  double error = 0;
  for (Index i = 0; i < values.rows(); ++i) {
    if (i > 0 && values(i) < values(i - 1)) return kWrongValues;
    error = worst(error, std::abs(values(i) - all[first + i]));
  }
  return error == 0 ? 0 : error / unit_of_values<T>(all);
}

template <Scalar T>
double eigenvalue_ratio(HostView<const Real<T>> values, std::span<const double> all, double low,
                        double high) {
  const Index count = values.rows();
  if (all.empty()) return count == 0 ? 0 : kWrongValues;
  if (count > 0 && !(values(0) > low && values(count - 1) <= high)) return kWrongValues;
  const double slack = ratio_limit * unit_of_values<T>(all);
  const auto up_to = [&](double bound) {
    return std::ranges::upper_bound(all, bound) - all.begin();
  };
  double least = kWrongValues;
  for (Index first = std::max(up_to(low - slack), up_to(high - slack) - count);
       first <= std::min(up_to(low + slack), up_to(high + slack) - count); ++first) {
    least = std::min(least, eigenvalue_ratio<T>(values, all, first));
  }
  return least;
}

template <Scalar T>
double standard_form_ratio(int itype, Uplo uplo, HostView<const T> a, HostView<const T> factor,
                           HostView<const T> c, Method method) {
  if (a.empty()) return 0;
  const Hermitian<T> inner{itype == 1 ? c : a, uplo};
  const Hermitian<T> whole{itype == 1 ? a : c, uplo};
  const Matrix<T> l = Trapezoid<T>{factor, uplo}.dense();
  const Op outer = (itype == 1) == (uplo == Uplo::lower) ? Op::none : Op::adjoint;
  const Scaling scaling([&](double by) { return inner.one_norm(by); });
  const auto apply = [&](HostView<T> x) {
    scale<T>(scaling.factor, x);
    const Matrix<T> y(x.rows(), x.cols());
    inner.multiply_add(T{1}, times<T>(l, x, reversed(outer)), y);
    Matrix<T> e = times<T>(l, y, outer);
    whole.multiply_add(T{-1}, x, e);
    return e;
  };
  return ratio<T>(norm_of_operator<T>(a.rows(), method, apply), a.rows(),
                  one_norm<T>(l) * scaling.norm * one_norm<T>(adjoint_of<T>(l)));
}

#define TEPHRA_INSTANTIATE(T)                                                                   \
  template std::vector<double> lapacks_eigenvalues(const Pencil<T>&);                           \
  template double eigen_residual_ratio(const Pencil<T>&, HostView<const Real<T>>,               \
                                       HostView<const T>, Method);                              \
  template double eigen_orthogonality_ratio(const Pencil<T>&, Uplo, HostView<const T>,          \
                                            HostView<const T>, Method);                         \
  template double eigenvalue_ratio<T>(HostView<const Real<T>>, std::span<const double>, Index); \
  template double eigenvalue_ratio<T>(HostView<const Real<T>>, std::span<const double>, double, \
                                      double);                                                  \
  template double standard_form_ratio(int, Uplo, HostView<const T>, HostView<const T>,          \
                                      HostView<const T>, Method);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
