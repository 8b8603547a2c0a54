// Whole calls of the SVD and its relatives, for matrices on the first device or on the host. A is
// not empty, and an Index result is LAPACK's info. A NaN or an infinity throws not_finite, with
// nothing written. Host matrices are written only once the result is complete.
#pragma once

#include "runtime/resources.hpp"

namespace tephra {

// The shapes of U and VT say which vectors are wanted. One of them may be the leading part of A.
template <Scalar T, Space S>
struct SvdProblem {
  View<T, S> a;
  View<T, S> u;
  View<T, S> vt;
  HostView<Real<T>> values;
};

// B has as many rows as A has rows or columns, whichever is more, and may have no columns.
template <Scalar T, Space S>
struct LeastNormProblem {
  View<T, S> a;
  View<T, S> b;
  HostView<Real<T>> values;
  Real<T> rcond;
};

struct LeastNormResult {
  Index info;
  Index rank;
};

// The results of gebrd besides A.
template <Scalar T>
struct BidiagonalForm {
  HostView<Real<T>> d;
  HostView<Real<T>> e;
  HostView<T> tauq;
  HostView<T> taup;
};

// Whether LAPACK is done with the SVD of a host matrix before it could travel to a device and back.
inline bool svd_stays_on_cpu(Index rows, Index cols, const Overrides& overrides) {
  return std::max(rows, cols) <= 32 && !overrides.block_size;
}

template <Scalar T>
Index gesvd(const Resources& resources, const SvdProblem<T, Space::device>& problem);
template <Scalar T>
Index gesvd(const Resources& resources, const SvdProblem<T, Space::host>& problem);

template <Scalar T>
LeastNormResult gelsd(const Resources& resources,
                      const LeastNormProblem<T, Space::device>& problem);
template <Scalar T>
LeastNormResult gelsd(const Resources& resources, const LeastNormProblem<T, Space::host>& problem);

template <Scalar T>
void gebrd(const Resources& resources, HostView<T> a, const BidiagonalForm<T>& form);

}  // namespace tephra
