// QR with column pivoting. The call follows the queue's earlier work, and has finished when it
// returns.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"

namespace magma {

// Column j of q r is column permutation[j] of an m x n matrix A. With k = min(m, n), q is m x k
// with orthonormal columns, and r is k x n and upper triangular.
template <class T, Space S>
struct PivotedQr {
  Matrix<T, S> q;
  Matrix<T, S> r;
  std::vector<Index> permutation;

  // How many entries on the diagonal of r exceed `rcond` times the largest, in modulus. A negative
  // `rcond` means max(m, n) times the precision's epsilon.
  Index rank(double rcond = -1) const {
    using Limits = std::numeric_limits<detail::RealOf<T>>;
    if (rcond < 0) rcond = static_cast<double>(std::max(q.rows(), r.cols())) * Limits::epsilon();
    const HostVector<T> diagonal = to_host(r.diagonal());
    double largest = 0;
    for (Index j = 0; j < diagonal.size(); ++j)
      largest = std::max<double>(largest, std::abs(diagonal[j]));
    return std::count_if(diagonal.data(), diagonal.data() + diagonal.size(),
                         [&](T entry) { return std::abs(entry) > rcond * largest; });
  }
};

namespace detail {

template <class T>
struct PivotedQrRoutines;

#define MAGMA_PIVOTED_QR_ROUTINES(T, x, orgqr_name)         \
  template <>                                               \
  struct PivotedQrRoutines<T> {                             \
    static constexpr auto geqp3 = magma_##x##geqp3_gpu;     \
    static constexpr auto orgqr = magma_##orgqr_name##_gpu; \
  };
MAGMA_PIVOTED_QR_ROUTINES(float, s, sorgqr)
MAGMA_PIVOTED_QR_ROUTINES(double, d, dorgqr)
MAGMA_PIVOTED_QR_ROUTINES(std::complex<float>, c, cungqr)
MAGMA_PIVOTED_QR_ROUTINES(std::complex<double>, z, zungqr)
#undef MAGMA_PIVOTED_QR_ROUTINES

template <Space S, class T>
PivotedQr<T, S> factor_with_pivots(DeviceMatrix<T> a, const std::vector<Index>& fixed,
                                   const Queue& queue) {
  const Index m = a.rows();
  const Index n = a.cols();
  const Index k = std::min(m, n);
  std::vector<magma_int_t> jpvt(static_cast<std::size_t>(n));
  for (const Index j : fixed) {
    require(j >= 0 && j < n, "pivoted_qr: column ", j, " cannot be fixed, since A has ", n);
    jpvt[static_cast<std::size_t>(j)] = 1;
  }
  const OnDevice scope(queue.device());
  queue.sync();  // the C routines wait only for the default stream
  DeviceVector<T> tau(k, uninitialized);
  const auto factor = [&](auto... rwork) {
    return call_with_info(PivotedQrRoutines<T>::geqp3, m, n, a.data(), a.ld(), jpvt.data(),
                          tau.data(), nullptr, 0, rwork...);
  };
  magma_int_t info = 0;
  if constexpr (std::is_floating_point_v<T>) {
    info = factor();
  } else {
    info = factor(nullptr);
  }
  if (info > 0) {
    throw Error(MAGMA_ERR_NAN,
                concat("pivoted_qr: column ", info - 1, " holds a NaN or an infinity"));
  }

  DeviceMatrix<T> r = to_device(a.block(0, 0, k, n));
  if (k > 1) {
    call(Routines<T>::laset, MagmaLower, k - 1, k - 1, T{}, T{}, r.data() + 1, r.ld(), nullptr);
  }
  call_with_info(PivotedQrRoutines<T>::orgqr, m, k, k, a.data(), a.ld(), to_host(tau).data(),
                 nullptr, 1);
  PivotedQr<T, S> result{k == n ? take<S>(std::move(a), {}) : clone<S>(a.block(0, 0, m, k), {}),
                         take<S>(std::move(r), {}),
                         {jpvt.begin(), jpvt.end()}};
  for (Index& column : result.permutation) --column;
  Queue().sync();
  return result;
}

}  // namespace detail

// Each step takes the column with the largest remaining norm, after the `fixed` columns, which keep
// the order that they have in A. It works on a copy on the queue's device, or on a DeviceMatrix
// itself if it is moved in. The factors are on the host or the device, as A is. A NaN or an
// infinity throws Error with MAGMA_ERR_NAN.
template <class A>
auto pivoted_qr(A&& a, const std::vector<Index>& fixed = {}, const Queue& queue = {}) {
  return detail::factor_with_pivots<detail::ViewOf<A>::space>(
      detail::take<Space::device>(std::forward<A>(a), queue), fixed, queue);
}

}  // namespace magma
