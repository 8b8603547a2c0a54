// Whole calls of the Hermitian eigensolvers, for matrices on the first device or on the host. No
// matrix is empty. Host matrices are written only once the result is complete.
#pragma once

#include "algorithms/eigen/generalized_eigen.hpp"
#include "runtime/resources.hpp"

namespace tephra {

template <Scalar T, Space S>
struct Eigenproblem {
  Uplo uplo = Uplo::lower;
  View<T, S> a;
  View<T, S> b;  // empty for a standard problem
  Pencil pencil = Pencil::ax_bx;
};

// Whether LAPACK is done with host matrices before they could travel to a device and back.
inline bool eigen_stays_on_cpu(Index order, const Overrides& overrides) {
  return order <= 32 && !overrides.block_size;
}

// Devices share only the back transformation, and each should get a good many of its columns.
inline int eigen_devices(const EigenJob& job, int available, const Overrides& overrides) {
  const Index columns = job.vectors ? job.most_found() : 0;
  return narrow(std::clamp<Index>(columns / overrides.block_size.value_or(256), 1, available));
}

// As GeneralizedEigen::run.
template <Scalar T>
EigenResult solve_eigenproblem(const Resources& resources,
                               const Eigenproblem<T, Space::device>& problem, const EigenJob& job,
                               HostView<Real<T>> values);
template <Scalar T>
EigenResult solve_eigenproblem(const Resources& resources,
                               const Eigenproblem<T, Space::host>& problem, const EigenJob& job,
                               HostView<Real<T>> values);

// As StandardForm::run. B holds the factor, and is only read.
template <Scalar T>
void sygst(const Resources& resources, const Eigenproblem<T, Space::device>& problem);
template <Scalar T>
void sygst(const Resources& resources, const Eigenproblem<T, Space::host>& problem);

}  // namespace tephra
