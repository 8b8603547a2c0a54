// The singular value decomposition, and what follows from it. The calls follow the queue's earlier
// work, and have finished when they return.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"

namespace magma {

// A = u diag(values) vt, where the values descend. The columns of `u` and the rows of `vt` are
// orthonormal.
template <class T, Space S>
struct Svd {
  Matrix<T, S> u;
  HostVector<detail::RealOf<T>> values;
  Matrix<T, S> vt;
};

// Of an m x n matrix: min(m, n) vectors on each side, or m on the left and n on the right.
enum class SingularVectors { thin, full };

// Singular values up to this fraction of the largest count as zero. It lies strictly between 0 and
// 1, and is max(m, n) times the precision's epsilon unless it is given.
using Cutoff = std::optional<double>;

template <class Solution, class Real>
struct LeastSquares {
  Solution x;
  Index rank;
  HostVector<Real> singular_values;
};

namespace detail {

template <class T>
struct SvdRoutines;

#define MAGMA_SVD_ROUTINES(T, x)                        \
  template <>                                           \
  struct SvdRoutines<T> {                               \
    static constexpr auto gesvd = magma_##x##gesvd_gpu; \
    static constexpr auto gelsd = magma_##x##gelsd_gpu; \
  };
MAGMA_SVD_ROUTINES(float, s)
MAGMA_SVD_ROUTINES(double, d)
MAGMA_SVD_ROUTINES(std::complex<float>, c)
MAGMA_SVD_ROUTINES(std::complex<double>, z)
#undef MAGMA_SVD_ROUTINES

inline void require_convergence(const char* name, magma_int_t info) {
  if (info > 0) throw Error(info, concat(name, ": the iteration did not converge"));
}

template <class Real>
Real checked_cutoff(const char* name, Cutoff cutoff, Index rows, Index cols) {
  using Limits = std::numeric_limits<Real>;
  if (cutoff)
    require(*cutoff > 0 && *cutoff < 1, name, ": the cutoff is ", *cutoff,
            ", but must lie strictly between 0 and 1");
  const double usual = static_cast<double>(std::max(rows, cols)) * Limits::epsilon();
  return static_cast<Real>(
      std::clamp<double>(cutoff.value_or(usual), Limits::min(), 1 - Limits::epsilon()));
}

// A is overwritten.
template <class T>
Svd<T, Space::device> decompose(const char* name, magma_vec_t job, DeviceMatrix<T>& a,
                                const Queue& queue) {
  const Index m = a.rows();
  const Index n = a.cols();
  const Index k = std::min(m, n);
  const auto count = [&](Index all) {
    return job == MagmaAllVec ? all : (job == MagmaNoVec ? 0 : k);
  };
  const OnDevice scope(queue.device());
  queue.sync();  // the C routines wait only for the default stream
  Svd<T, Space::device> result{
      {m, count(m), uninitialized}, {k, uninitialized}, {count(n), n, uninitialized}};
  auto& u = result.u;
  auto& vt = result.vt;
  require_convergence(name,
                      call_with_info(SvdRoutines<T>::gesvd, job, job, m, n, a.data(), a.ld(),
                                     result.values.data(), u.data(), u.ld(), vt.data(), vt.ld()));
  if (k > 0) return result;
  // The C routine writes no vectors of an empty matrix.
  for (auto* const vectors : {&u, &vt}) {
    magma::fill(*vectors, T{});
    magma::fill(vectors->diagonal(), T{1});
  }
  return result;
}

// B has the right-hand sides on top, and max(m, n) rows. The result's x is all of B.
template <class T>
LeastSquares<DeviceMatrix<T>, RealOf<T>> solve_by_svd(const char* name, DeviceMatrix<T>& a,
                                                      DeviceMatrix<T> b, Cutoff cutoff,
                                                      const Queue& queue) {
  const auto rcond = checked_cutoff<RealOf<T>>(name, cutoff, a.rows(), a.cols());
  const OnDevice scope(queue.device());
  queue.sync();
  HostVector<RealOf<T>> values(std::min(a.rows(), a.cols()), uninitialized);
  magma_int_t rank = 0;
  const auto solve = [&](auto... unused_arrays) {
    return call_with_info(SvdRoutines<T>::gelsd, a.rows(), a.cols(), b.cols(), a.data(), a.ld(),
                          b.data(), b.ld(), values.data(), rcond, &rank, nullptr, 1,
                          unused_arrays...);
  };
  if constexpr (std::is_floating_point_v<T>) {
    require_convergence(name, solve(nullptr));
  } else {
    require_convergence(name, solve(nullptr, nullptr));
  }
  return {std::move(b), rank, std::move(values)};
}

}  // namespace detail

// These work on a copy of A on the queue's device, or on a DeviceMatrix itself if it is moved in.
// A may have any shape and any rank. A NaN or an infinity throws Error with MAGMA_ERR_NAN.

// The vectors are on the host or the device, as A is.
template <class A>
auto svd(A&& a, SingularVectors vectors = SingularVectors::thin, const Queue& queue = {}) {
  constexpr Space space = detail::ViewOf<A>::space;
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  auto found = detail::decompose(
      "svd", vectors == SingularVectors::thin ? MagmaSomeVec : MagmaAllVec, copy, queue);
  Svd<detail::ScalarOf<A>, space> result{detail::take<space>(std::move(found.u), queue),
                                         std::move(found.values),
                                         detail::take<space>(std::move(found.vt), queue)};
  queue.sync();
  return result;
}

// The singular values alone, as a HostVector.
template <class A>
auto singular_values(A&& a, const Queue& queue = {}) {
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  return detail::decompose("singular_values", MagmaNoVec, copy, queue).values;
}

// The number of singular values above the cutoff.
template <class A>
Index rank(A&& a, Cutoff cutoff = {}, const Queue& queue = {}) {
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  return detail::solve_by_svd("rank", copy, {std::max(copy.rows(), copy.cols()), 0, uninitialized},
                              cutoff, queue)
      .rank;
}

// The x of least norm among those that minimise the norm of A x - b. It is a vector or a matrix,
// and on the host or the device, as b is.
template <class A, class B>
auto least_squares(A&& a, const B& b, Cutoff cutoff = {}, const Queue& queue = {}) {
  using T = detail::ScalarOf<A>;
  using View = detail::ViewOf<const B>;
  static_assert(std::is_same_v<typename View::Scalar, T>, "b has other elements than A");
  const View given = b.view();
  const Index m = a.rows();
  const Index n = a.cols();
  detail::require(given.rows() == m, "least_squares: the matrix has ", m, " rows, but b has ",
                  given.rows());
  const auto top = [](DeviceMatrix<T>& x, Index rows) {
    if constexpr (View::is_vector) {
      return x.column(0).slice(0, rows);
    } else {
      return x.block(0, 0, rows, x.cols());
    }
  };
  // b comes first, since it may be a view of a matrix that is moved in.
  auto room = detail::allocate<T, Space::device, false>(std::max(m, n), given.cols(), queue);
  magma::copy(given, top(room, m), queue);
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  auto found = detail::solve_by_svd("least_squares", copy, std::move(room), cutoff, queue);
  auto x = detail::clone<View::space>(top(found.x, n), queue);
  queue.sync();
  return LeastSquares<decltype(x), detail::RealOf<T>>{std::move(x), found.rank,
                                                      std::move(found.singular_values)};
}

// The Moore-Penrose inverse, on the host or the device as A is. To apply it, least_squares is
// faster and more accurate.
template <class A>
auto pseudo_inverse(A&& a, Cutoff cutoff = {}, const Queue& queue = {}) {
  using T = detail::ScalarOf<A>;
  const detail::OnDevice scope(queue.device());
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  const Index m = copy.rows();
  const Index n = copy.cols();
  // That of a tall matrix is the transpose of its transpose's, which needs a smaller identity.
  const auto transpose = [&](DeviceMatrix<T>& x) {
    DeviceMatrix<T> result(x.cols(), x.rows(), uninitialized);
    detail::call(detail::Routines<T>::transpose, x.rows(), x.cols(), x.data(), x.ld(),
                 result.data(), result.ld(), queue.get());
    queue.sync();
    x = std::move(result);
  };
  if (m > n) transpose(copy);
  DeviceMatrix<T> identity(copy.cols(), copy.rows());
  magma::fill(identity.diagonal(), T{1});
  auto x = detail::solve_by_svd("pseudo_inverse", copy, std::move(identity), cutoff, queue).x;
  if (m > n) transpose(x);
  auto result = detail::take<detail::ViewOf<A>::space>(std::move(x), queue);
  queue.sync();
  return result;
}

}  // namespace magma
