// The three factorizations. Each takes a non-empty matrix that is dealt to the team's devices, or
// to the ranks of its network, and has its host results written when it returns. Among ranks, LU's
// info is that of the rank's own panels.
#pragma once

#include "core/layout.hpp"
#include "runtime/team.hpp"

namespace tephra {

// The views stay valid until the team is used again.
template <Scalar T>
struct Factored {
  Index info = 0;
  DeviceView<const T> factors;   // empty unless they are all on one device
  HostView<const int> pivots{};  // 1-based
};

template <Scalar T>
Factored<T> factor_lu(Team& team, const Blocking& blocking, Pivoting pivoting, const Operand<T>& a);

// Of the triangle that is the layout's form. After a failure the rows of L up to the failing one
// are as in LAPACK, and the later ones are zero.
template <Scalar T>
Factored<T> factor_cholesky(Team& team, const Blocking& blocking, const Operand<T>& a);

// The dT array of geqrf_gpu and geqrf3_gpu: three runs of square blocks, each `diagonal` columns
// long. They are T, then R's diagonal blocks or their inverses, and after inverses the blocks
// themselves, with which a solve can substitute.
template <Scalar T>
struct QrBlocks {
  T* data = nullptr;
  Index nb = 0;
  bool invert_r = false;

  // Of the block that starts at column i. The last one of the diagonal has none.
  DeviceView<T> t(Index i) const { return at(i); }
  DeviceView<T> inverse(Index diagonal, Index i) const { return at(diagonal + i); }
  DeviceView<T> r(Index diagonal, Index i) const { return at((invert_r ? 2 : 1) * diagonal + i); }

  // As if dT were a matrix of nb rows.
  DeviceView<T> at(Index column) const { return {data + column * nb, nb, nb, nb}; }
};

// Without `blocks` the result is in LAPACK's form. With them the matrix is on one device.
template <Scalar T>
Factored<T> factor_qr(Team& team, const Blocking& blocking, const Operand<T>& a, HostView<T> tau,
                      std::optional<QrBlocks<T>> blocks);

}  // namespace tephra
