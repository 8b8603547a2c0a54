// Eigenvalues and eigenvectors of symmetric and Hermitian matrices. The calls follow the queue's
// earlier work, and have finished when they return.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"

namespace magma {

// Which eigenvalues to find. They are numbered from 0, in ascending order.
class Subset {
 public:
  Subset() = default;  // all of them

  static Subset by_index(Index first, Index count) { return {MagmaRangeI, first, count, false}; }
  static Subset smallest(Index count) { return by_index(0, count); }
  static Subset largest(Index count) { return {MagmaRangeI, 0, count, true}; }

  // Those above `low`, up to and including `high`.
  static Subset by_value(double low, double high) {
    detail::require(low < high, "there are no values above ", low, " and up to ", high);
    Subset subset(MagmaRangeV, 0, 0, false);
    subset.low_ = low;
    subset.high_ = high;
    return subset;
  }

  // As the C routines take a subset.
  template <class Real>
  struct Bounds {
    magma_range_t range;
    Real vl;
    Real vu;
    Index il;
    Index iu;

    bool empty() const { return range == MagmaRangeV ? vl == vu : iu < il; }
  };

  template <class Real>
  Bounds<Real> bounds(Index order) const {
    if (range_ != MagmaRangeI)
      return {range_, round_down<Real>(low_), round_down<Real>(high_), 1, order};
    detail::require_range("eigenvalues", first_, count_, order);
    const Index first = from_top_ ? order - count_ : first_;
    return {range_, 0, 0, first + 1, first + count_};
  }

 private:
  Subset(magma_range_t range, Index first, Index count, bool from_top)
      : range_(range), first_(first), count_(count), from_top_(from_top) {}

  // That keeps every eigenvalue on its side of the bound.
  template <class Real>
  static Real round_down(double bound) {
    using Limits = std::numeric_limits<Real>;
    const auto nearest =
        static_cast<Real>(std::clamp<double>(bound, -Limits::max(), Limits::max()));
    return nearest > bound ? std::nextafter(nearest, -Limits::infinity()) : nearest;
  }

  magma_range_t range_ = MagmaRangeAll;
  Index first_ = 0;
  Index count_ = 0;
  bool from_top_ = false;
  double low_ = 0;
  double high_ = 0;
};

// The values ascend, and column j of `vectors` belongs to values[j].
template <class T, Space S>
struct Eigenpairs {
  HostVector<detail::RealOf<T>> values;
  Matrix<T, S> vectors;
};

namespace detail {

// Returns the eigenvalues. B is null for a standard problem. Both matrices are overwritten.
template <class T>
HostVector<RealOf<T>> find_eigenvalues(const char* name, magma_vec_t job, DeviceMatrix<T>& a,
                                       DeviceMatrix<T>* b, const Subset& subset,
                                       const Queue& queue) {
  const Index n = a.rows();
  require_square(name, n, a.cols());
  if (b != nullptr) {
    require(b->rows() == n && b->cols() == n, name, ": A is ", n, " x ", n, ", but B is ",
            b->rows(), " x ", b->cols());
  }
  const auto wanted = subset.bounds<RealOf<T>>(n);
  if (wanted.empty()) return {};
  const auto [range, vl, vu, il, iu] = wanted;
  const OnDevice scope(queue.device());
  queue.sync();  // the C routines wait only for the default stream
  HostVector<RealOf<T>> values(n, uninitialized);
  magma_int_t count = 0;
  magma_int_t info = 0;
  // Complex routines have one more unused work array.
  if (b != nullptr) {
    info = call_with_info(Routines<T>::sygvdx, 1, job, range, MagmaLower, n, a.data(), a.ld(),
                          b->data(), b->ld(), vl, vu, il, iu, &count, values.data());
  } else if constexpr (std::is_floating_point_v<T>) {
    info = call_with_info(Routines<T>::syevdx, job, range, MagmaLower, n, a.data(), a.ld(), vl, vu,
                          il, iu, &count, values.data(), nullptr, 1, nullptr, 1, nullptr, 1);
  } else {
    info =
        call_with_info(Routines<T>::syevdx, job, range, MagmaLower, n, a.data(), a.ld(), vl, vu, il,
                       iu, &count, values.data(), nullptr, 1, nullptr, 1, nullptr, 1, nullptr, 1);
  }
  if (info > n) {
    throw FactorizationError(static_cast<magma_int_t>(info - n),
                             concat(name, ": B is not positive definite at column ", info - n - 1));
  }
  if (info > 0) throw Error(info, concat(name, ": the iteration did not converge"));
  return to_host(values.slice(0, count));
}

template <Space S, class T>
Eigenpairs<T, S> find_eigenpairs(DeviceMatrix<T> a, DeviceMatrix<T>* b, const Subset& subset,
                                 const Queue& queue) {
  auto values = find_eigenvalues("eigh", MagmaVec, a, b, subset, queue);
  auto vectors = values.size() == a.cols()
                     ? take<S>(std::move(a), queue)
                     : clone<S>(a.block(0, 0, a.rows(), values.size()), queue);
  queue.sync();
  return {std::move(values), std::move(vectors)};
}

template <class A, class B>
using IfPencil = std::enable_if_t<std::is_same_v<ScalarOf<A>, ScalarOf<B>>>;

}  // namespace detail

// These read only the lower triangles. They work on copies on the queue's device, or on a
// DeviceMatrix itself if it is moved in. A NaN or an infinity throws Error with MAGMA_ERR_NAN.

// The solutions of A x = lambda x. The vectors are orthonormal, and on the host or the device as A
// is.
template <class A>
auto eigh(A&& a, const Subset& subset = {}, const Queue& queue = {}) {
  return detail::find_eigenpairs<detail::ViewOf<A>::space, detail::ScalarOf<A>>(
      detail::take<Space::device>(std::forward<A>(a), queue), nullptr, subset, queue);
}

// The solutions of A x = lambda B x, with X' B X = I. A B that is not positive definite throws
// FactorizationError.
template <class A, class B, class = detail::IfPencil<A, B>>
auto eigh(A&& a, B&& b, const Subset& subset = {}, const Queue& queue = {}) {
  auto factor = detail::take<Space::device>(std::forward<B>(b), queue);
  return detail::find_eigenpairs<detail::ViewOf<A>::space>(
      detail::take<Space::device>(std::forward<A>(a), queue), &factor, subset, queue);
}

// The eigenvalues alone, as a HostVector.
template <class A>
auto eigvalsh(A&& a, const Subset& subset = {}, const Queue& queue = {}) {
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  return detail::find_eigenvalues<detail::ScalarOf<A>>("eigvalsh", MagmaNoVec, copy, nullptr,
                                                       subset, queue);
}

template <class A, class B, class = detail::IfPencil<A, B>>
auto eigvalsh(A&& a, B&& b, const Subset& subset = {}, const Queue& queue = {}) {
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  auto factor = detail::take<Space::device>(std::forward<B>(b), queue);
  return detail::find_eigenvalues("eigvalsh", MagmaNoVec, copy, &factor, subset, queue);
}

}  // namespace magma
