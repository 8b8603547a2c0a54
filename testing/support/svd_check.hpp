// Test ratios for the SVD and its relatives. Norms are 1-norms, and p is the larger dimension of A,
// which is not empty.
#pragma once

#include <span>
#include <vector>

#include "support/check.hpp"
#include "support/matrix.hpp"

namespace tephra::support {

// By LAPACK in double precision.
template <Scalar T>
std::vector<double> lapacks_singular_values(HostView<const T> a);

// The largest difference over p reference[0] eps. It is infinite unless the values descend to no
// less than zero.
template <Scalar T>
double singular_value_ratio(HostView<const Real<T>> values, std::span<const double> reference,
                            Index p);

// |A - U S VT| / (p |A| eps), for as many vectors as there are values. If VT is empty, U' A stands
// for S VT, and the norms of its rows are compared with the values too. Likewise if U is.
template <Scalar T>
double svd_residual_ratio(HostView<const T> a, HostView<const T> u, HostView<const Real<T>> values,
                          HostView<const T> vt, Method method = Method::automatic);

// The worst column's share outside the span of the first `rank` right singular vectors, over p eps
// and the condition number of that span.
template <Scalar T>
double row_space_ratio(HostView<const T> a, Index rank, HostView<const T> x);

// |Q' A P - B| / (p |A| eps) and the orthogonality of Q and P, for gebrd's form.
template <Scalar T>
QrRatios bidiagonal_ratios(HostView<const T> a, HostView<const T> factors, HostView<const T> tauq,
                           HostView<const T> taup);

}  // namespace tephra::support
