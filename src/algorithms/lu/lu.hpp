// LU, and what is computed from it. No matrix is empty. Pivots are 1-based, and empty where no rows
// are swapped. An Index result is LAPACK's info.
#pragma once

#include <span>

#include "core/batch.hpp"
#include "schedule/factorization.hpp"
#include "schedule/job.hpp"

namespace tephra {

extern const Tuning kLuTuning;

// Among ranks, its info is that of the rank's own panels.
template <Scalar T>
std::unique_ptr<Factorization<T>> make_lu(DeviceGroup& group, const Plan& plan,
                                          HostView<int> pivots);

// Factors A, and then solves unless that fails or B has no columns.
template <Scalar T>
Index gesv(const Job<T>& a, std::span<BatchInt> pivots, Rhs<T> b);

// B <- inv(op(A)) B. The second is for factors on the host.
template <Scalar T>
void getrs(const Resources& resources, Op op, DeviceView<const T> lu, HostView<const int> pivots,
           DeviceView<T> b);
template <Scalar T>
void getrs(const Job<T>& lu, Op op, HostView<const int> pivots, HostView<T> b);

// `work` has A's height, and as many columns as are handled at once. A singular A stays as it was.
template <Scalar T>
Index getri(const Resources& resources, DeviceView<T> a, HostView<const int> pivots,
            DeviceView<T> work);

}  // namespace tephra
