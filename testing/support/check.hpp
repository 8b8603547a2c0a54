// LAPACK's test ratios for factors in LAPACK's form, held on the host, whoever computed them.
// Norms are 1-norms. `a` is the matrix before the call and `factors` the same array after it.
#pragma once

#include <span>

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra::support {

inline constexpr double ratio_limit = 30;

// NaN fails.
constexpr bool passes(double ratio, double limit = ratio_limit) { return ratio < limit; }

// `full` forms every column of the residual, in O(n^3). `sampled` multiplies the residual by random
// vectors to find its largest columns and forms only those, in O(n^2). `automatic` is `full` while
// neither dimension of the residual exceeds full_check_limit.
enum class Method { automatic, full, sampled };
inline constexpr Index full_check_limit = 1024;

// |PA - LU| / (n |A| eps). `pivots` is 1-based, or empty for none; one out of range gives infinity.
template <Scalar T>
double lu_ratio(HostView<const T> a, HostView<const T> factors, std::span<const int> pivots,
                Method method = Method::automatic);

// |A - LL'| / (n |A| eps), or the same for U'U. Only the `uplo` triangles are read.
template <Scalar T>
double cholesky_ratio(Uplo uplo, HostView<const T> a, HostView<const T> factors,
                      Method method = Method::automatic);

// The same for the minor before a positive `info`, or infinity if that info is clearly untrue.
template <Scalar T>
double stopped_cholesky_ratio(Uplo uplo, HostView<const T> a, HostView<const T> factors,
                              Index info);

// From 1, as info counts, or 0 if there is none.
template <Scalar T>
Index first_zero_on_diagonal(HostView<const T> a);

struct QrRatios {
  double factorization = 0;  // |R - Q'A| / (m |A| eps)
  double orthogonality = 0;  // |I - Q'Q| / (m eps)

  double worst() const;
};

template <Scalar T>
QrRatios qr_ratios(HostView<const T> a, HostView<const T> factors, std::span<const T> tau,
                   Method method = Method::automatic);

}  // namespace tephra::support
