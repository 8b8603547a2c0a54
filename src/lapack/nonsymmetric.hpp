// The host's LAPACK for the nonsymmetric eigenproblem. Entries must be finite.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

template <Scalar T>
struct NonsymmetricLapack {
  using R = Real<T>;
  using Values = HostView<std::complex<R>>;

  // Returns the active range. `record` receives the exchanges and the scales.
  static Range gebal(bool scales, HostView<T> a, R* record);

  // Writes only the tau of the active columns but the last.
  static void gehrd(HostView<T> a, Range active, HostView<T> tau);

  // X <- the eigenvectors of the Schur form itself.
  static void trevc(Side side, HostView<const T> t, HostView<T> x);

  // Vectors that are not wanted are empty. These return LAPACK's info.
  static Index geev(HostView<const T> a, Values values, HostView<T> left, HostView<T> right);
  static Index gees(HostView<T> a, Values values, HostView<T> vectors);
};

}  // namespace tephra
