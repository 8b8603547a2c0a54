// A typed call of LAPACK's SVD of an upper bidiagonal matrix.
#pragma once

#include "core/view.hpp"

namespace tephra {

// The values replace d. Empty U and V' ask for no vectors. Returns LAPACK's info.
template <class R>
Index lapack_bdsdc(HostView<R> d, HostView<R> e, HostView<R> u, HostView<R> vt);

}  // namespace tephra
