// Typed calls of the BLAS and LAPACK routines that the eigensolver needs. No operand is empty.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

template <Scalar T>
struct LapackEigen {
  using In = HostView<const T>;
  using Out = HostView<T>;
  using Reals = HostView<Real<T>>;

  // C <- A B.
  static void hemm(Uplo uplo, In a, In b, Out c);

  // C <- C + alpha A B' + conj(alpha) B A'.
  static void her2k(Uplo uplo, T alpha, In a, In b, Out c);

  // Returns tau, and leaves beta in place of the vector's leading 1.
  static T larfg(Out x);
  static void larf(Side side, In v, T tau, Out c);

  static void hetrd(Uplo uplo, Out a, Reals d, Reals e, Out tau);

  // The eigenvalues replace d. An empty Z asks for no vectors. Returns LAPACK's info.
  static Index stedc(Reals d, Reals e, Reals z);

  // For small orders. Returns LAPACK's info.
  static Index heevd(bool vectors, Uplo uplo, Out a, Reals values);

  // LAPACK writes to the factor and restores it.
  static void hegst(int itype, Uplo uplo, Out a, Out factor);
};

}  // namespace tephra
