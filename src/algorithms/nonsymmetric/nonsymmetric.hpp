// Eigenvalues, eigenvectors, and the Schur and Hessenberg forms of general matrices. No matrix A is
// empty. A NaN or an infinity in it throws before anything is written.
#pragma once

#include "runtime/resources.hpp"

namespace tephra {

enum class EigenGoal { eigenvectors, schur_form };

// Vectors that are not wanted have no columns.
template <Scalar T, Space S>
struct GeneralEigenProblem {
  EigenGoal goal = EigenGoal::eigenvectors;
  View<T, S> a;  // is destroyed, or becomes the Schur form
  HostView<std::complex<Real<T>>> values;
  View<T, S> left;
  View<T, S> right;  // or the Schur vectors
};

// Whether the CPU is faster alone, even for a matrix that it must first fetch from the device.
inline bool general_eigen_stays_on_cpu(Index order, const Overrides& overrides) {
  return order <= 75 && !overrides.block_size;
}

// These return LAPACK's info.
template <Scalar T>
Index general_eigen(const Resources& resources,
                    const GeneralEigenProblem<T, Space::device>& problem);
template <Scalar T>
Index general_eigen(const Resources& resources, const GeneralEigenProblem<T, Space::host>& problem);

template <Scalar T>
void gehrd(const Resources& resources, HostView<T> a, Range active, HostView<T> tau);
template <Scalar T>
void orghr(const Resources& resources, HostView<T> a, Range active, HostView<const T> tau);

}  // namespace tephra
