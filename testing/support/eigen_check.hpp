// LAPACK's test ratios for Hermitian eigenproblems. Norms are 1-norms.
#pragma once

#include <span>
#include <vector>

#include "support/check.hpp"
#include "support/matrix.hpp"

namespace tephra::support {

// Both triangles of each matrix are set.
template <Scalar T>
struct Pencil {
  HostView<const T> a;
  HostView<const T> b = {};  // empty for a standard problem
  int itype = 1;
};

// All eigenvalues, by LAPACK in double precision.
template <Scalar T>
std::vector<double> lapacks_eigenvalues(const Pencil<T>& pencil);

// |A Z - Z W| / (n |A| |Z| eps), where |Z| counts as 1 without B. For itype 1 the residual is
// A Z - B Z W, over |A| + |B| |W| in place of |A|. For 2 and 3 it has A B or B A, over |A| |B|.
template <Scalar T>
double eigen_residual_ratio(const Pencil<T>& pencil, HostView<const Real<T>> values,
                            HostView<const T> z, Method method = Method::automatic);

// |I - Z' Z| / (n eps), with B between the two, or for itype 3 its inverse by way of `factor`.
template <Scalar T>
double eigen_orthogonality_ratio(const Pencil<T>& pencil, Uplo uplo, HostView<const T> factor,
                                 HostView<const T> z, Method method = Method::automatic);

// The largest difference from all[first], all[first + 1], ..., over n max|all| eps. It is infinite
// unless the values ascend.
template <Scalar T>
double eigenvalue_ratio(HostView<const Real<T>> values, std::span<const double> all, Index first);

// The same for those in (low, high]. One that is within rounding of a bound may be on either side.
template <Scalar T>
double eigenvalue_ratio(HostView<const Real<T>> values, std::span<const double> all, double low,
                        double high);

// |A - L C L'| / (n |L| |C| |L'| eps) for itype 1, and otherwise |C - L' A L| / (n |L'| |A| |L|
// eps). Only the `uplo` triangles are read.
template <Scalar T>
double standard_form_ratio(int itype, Uplo uplo, HostView<const T> a, HostView<const T> factor,
                           HostView<const T> c, Method method = Method::automatic);

}  // namespace tephra::support
