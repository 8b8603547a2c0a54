// Typed calls of LAPACK for pivoted QR, the Q of QR and inverses. They find their own workspace
// before they write, and no matrix is empty.
#pragma once

#include <span>

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

template <Scalar T>
struct OrthogonalLapack {
  using In = HostView<const T>;
  using Out = HostView<T>;

  static Real<T> nrm2(In column);

  // Turns a column into beta and the Householder vector below it. Returns tau.
  static T larfg(Out column);

  // `jpvt` is as in LAPACK.
  static void geqp3(Out a, std::span<int> jpvt, Out tau);

  static void orgqr(Out a, In tau);

  // `op` is none or adjoint.
  static void ormqr(Side side, Op op, In a, In tau, Out c);

  // These return LAPACK's info.
  static Index trtri(Uplo uplo, Diag diag, Out a);
  static Index potri(Uplo uplo, Out a);
};

}  // namespace tephra
