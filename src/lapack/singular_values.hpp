// Typed calls of LAPACK's SVD, of an upper bidiagonal matrix and of a general one.
#pragma once

#include "core/view.hpp"

namespace tephra {

// The values replace d. Empty U and V' ask for no vectors. Returns LAPACK's info.
template <class R>
Index lapack_bdsdc(HostView<R> d, HostView<R> e, HostView<R> u, HostView<R> vt);

// It destroys A. The shapes of U and V' say which vectors are wanted. Returns LAPACK's info.
template <Scalar T>
Index lapack_gesvd(HostView<T> a, HostView<Real<T>> values, HostView<T> u, HostView<T> vt);

template <Scalar T>
void lapack_gebrd(HostView<T> a, HostView<Real<T>> d, HostView<Real<T>> e, HostView<T> tauq,
                  HostView<T> taup);

}  // namespace tephra
