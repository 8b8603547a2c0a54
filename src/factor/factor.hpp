// The three factorizations. Each takes a non-empty matrix that is dealt to as many devices as the
// team has, and has its host results written when it returns.
#pragma once

#include "core/layout.hpp"
#include "runtime/team.hpp"

namespace tephra {

// `pivots` is 1-based, valid until the team is used again, and empty without pivoting.
struct LuResult {
  HostView<const int> pivots;
  Index info = 0;
};

template <Scalar T>
LuResult factor_lu(Team& team, const Blocking& blocking, Pivoting pivoting, const Operand<T>& a);

// Of the triangle that is the layout's form. Returns LAPACK's info.
template <Scalar T>
Index factor_cholesky(Team& team, const Blocking& blocking, const Operand<T>& a);

// The dT array of geqrf_gpu, which holds R's diagonal blocks inverted, and of geqrf3_gpu.
template <Scalar T>
struct QrBlocks {
  T* data = nullptr;
  Index nb = 0;
  bool invert_r = false;
};

// Without `blocks` the result is in LAPACK's form. With them the matrix is on one device.
template <Scalar T>
void factor_qr(Team& team, const Blocking& blocking, const Operand<T>& a, HostView<T> tau,
               std::optional<QrBlocks<T>> blocks);

}  // namespace tephra
