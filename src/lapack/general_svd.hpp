// Typed calls of the LAPACK routines that the SVD of a general matrix needs. A is not empty.
#pragma once

#include "core/view.hpp"

namespace tephra {

template <Scalar T>
struct LapackGeneralSvd {
  using Out = HostView<T>;
  using Reals = HostView<Real<T>>;

  static void gebrd(Out a, Reals d, Reals e, Out tauq, Out taup);

  // For small matrices, which must be finite. The shapes of U and VT say which vectors are wanted.
  // Returns LAPACK's info.
  static Index gesvd(Out a, Reals values, Out u, Out vt);
};

}  // namespace tephra
