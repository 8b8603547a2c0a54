// Cholesky, and what is computed from it. No matrix is empty, and a job's layout names its
// triangle. An Index result is LAPACK's info.
#pragma once

#include "schedule/factorization.hpp"
#include "schedule/job.hpp"

namespace tephra {

extern const Tuning kCholeskyTuning;

// After a failure the rows of L up to the failing one are as in LAPACK, and the later ones are
// zero.
template <Scalar T>
std::unique_ptr<Factorization<T>> make_cholesky(DeviceGroup& group, const Plan& plan);

// Factors A, and then solves unless that fails or B has no columns.
template <Scalar T>
Index posv(const Job<T>& a, Rhs<T> b);

// B <- inv(A) B. The second is for a factor on the host.
template <Scalar T>
void potrs(const Resources& resources, Uplo uplo, DeviceView<const T> factor, DeviceView<T> b);
template <Scalar T>
void potrs(const Job<T>& factor, HostView<T> b);

// A singular factor stays as it was.
template <Scalar T>
Index potri(const Resources& resources, Uplo uplo, DeviceView<T> a);

}  // namespace tephra
