// Inputs written by rows, LAPACK's own results, and the errors that the tests bound.
#pragma once

#include <cmath>

#include "lapack/bindings.hpp"
#include "support/check.hpp"
#include "support/generate.hpp"
#include "unit/hard_inputs/routes.hpp"

namespace tephra::hard_inputs {

using support::epsilon;
using support::ratio_limit;
using support::worst;

struct Size {
  Index m;
  Index n;
};

inline std::ostream& operator<<(std::ostream& out, Size size) {
  return out << size.m << " x " << size.n;
}

// From a few lanes of a warp, over one block and a cluster, to leaves that are taller than that.
inline std::vector<Size> qr_sizes() {
  return cases<Size>({{4, 3}, {30, 20}, {70, 45}}, {{8, 8},
                                                    {16, 12},
                                                    {50, 40},
                                                    {64, 64},
                                                    {100, 16},
                                                    {400, 130},
                                                    {600, 40},
                                                    {3000, 70},
                                                    {20000, 40}});
}

template <Scalar T>
constexpr double by_range(double in_single, double in_double) {
  return sizeof(Real<T>) == 4 ? in_single : in_double;
}

template <Scalar T>
Matrix<T> from_rows(std::initializer_list<std::vector<double>> rows) {
  Matrix<T> a(std::ssize(rows), std::ssize(*rows.begin()));
  Index i = 0;
  for (const auto& row : rows) {
    for (Index j = 0; j < a.cols(); ++j) a(i, j) = static_cast<Real<T>>(row[j]);
    ++i;
  }
  return a;
}

template <Scalar T>
void scale(double factor, HostView<T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) *= static_cast<Real<T>>(factor);
  }
}

// The larger of the two parts, which cannot overflow. It keeps a NaN.
template <Scalar T>
double magnitude(T x) {
  return worst(std::abs(std::real(x)), std::abs(std::imag(x)));
}

template <Scalar T>
double largest(HostView<const T> a) {
  double found = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) found = worst(found, magnitude(a(i, j)));
  }
  return found;
}

template <Scalar T>
Index count_non_finite(HostView<const T> a) {
  Index count = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) count += std::isfinite(magnitude(a(i, j))) ? 0 : 1;
  }
  return count;
}

// Of the leading rows of X, in units of eps times the largest expected entry.
template <Scalar T>
double error_in_eps(HostView<const T> x, HostView<const T> expected) {
  double error = 0;
  for (Index j = 0; j < expected.cols(); ++j) {
    for (Index i = 0; i < expected.rows(); ++i) {
      error = worst(error, magnitude(x(i, j) - expected(i, j)));
    }
  }
  return error / largest(expected) / epsilon<T>;
}

// These call LAPACKE itself, so that none of the library's guards has a part in the reference.
template <Scalar T>
struct Reference {
  using In = HostView<const T>;

  static Result<T> geqrf(In a) {
    Result<T> qr{0, Matrix<T>::copy_of(a), {}, Matrix<T>(std::min(a.rows(), a.cols()), 1), {}};
    std::vector<T> work(64 * a.cols());
    qr.info = TEPHRA_LAPACKE(T, geqrf)(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()),
                                       qr.a.data(), narrow(a.rows()), qr.tau.data(), work.data(),
                                       narrow(std::ssize(work)));
    return qr;
  }

  // C <- Q C.
  static void apply_q(const Result<T>& qr, HostView<T> c) {
    std::vector<T> work(64 * (c.cols() + 65));
    by_scalar<T>(LAPACKE_sormqr_work, LAPACKE_dormqr_work, LAPACKE_cunmqr_work,
                 LAPACKE_zunmqr_work)(LAPACK_COL_MAJOR, 'L', 'N', narrow(c.rows()),
                                      narrow(c.cols()), narrow(qr.tau.rows()), qr.a.data(),
                                      narrow(qr.a.ld()), qr.tau.data(), c.data(), narrow(c.ld()),
                                      work.data(), narrow(std::ssize(work)));
  }

  static Matrix<T> r_of(const Result<T>& qr) {
    Matrix<T> r(qr.a.rows(), qr.a.cols());
    for (Index j = 0; j < r.cols(); ++j) {
      std::copy_n(&qr.a(0, j), std::min(j + 1, r.rows()), &r(0, j));
    }
    return r;
  }

  static Matrix<T> least_squares(In a, In b) {
    const auto qr = Matrix<T>::copy_of(a);
    const auto x = Matrix<T>::copy_of(b);
    std::vector<T> work(64 * (a.cols() + b.cols() + 65));
    EXPECT_EQ(TEPHRA_LAPACKE(T, gels)(LAPACK_COL_MAJOR, 'N', narrow(a.rows()), narrow(a.cols()),
                                      narrow(b.cols()), qr.data(), narrow(qr.ld()), x.data(),
                                      narrow(x.ld()), work.data(), narrow(std::ssize(work))),
              0);
    return Matrix<T>::copy_of(x.top(a.cols()));
  }

  static Matrix<T> solve(In a, In b) {
    const auto lu = Matrix<T>::copy_of(a);
    auto x = Matrix<T>::copy_of(b);
    std::vector<lapack_int> pivots(a.rows());
    const int n = narrow(a.rows());
    EXPECT_EQ(TEPHRA_LAPACKE(T, gesv)(LAPACK_COL_MAJOR, n, narrow(b.cols()), lu.data(), n,
                                      pivots.data(), x.data(), n),
              0);
    return x;
  }

  // OpenBLAS replaces potrf, but takes potrf2 from reference LAPACK.
  static Result<T> potrf(Uplo uplo, In a) {
    Result<T> factor{0, Matrix<T>::copy_of(a), {}, {}, {}};
    factor.info = TEPHRA_LAPACKE(T, potrf2)(LAPACK_COL_MAJOR, static_cast<char>(uplo),
                                            narrow(a.rows()), factor.a.data(), narrow(a.rows()));
    return factor;
  }
};

}  // namespace tephra::hard_inputs
