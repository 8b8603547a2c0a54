// The CPU's versions of the steps that kernels/nonsymmetric.hpp describes. Entries must be finite.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

// As in core/balancing.hpp.
struct HostBalancing {
  HostView<int> order;
  HostView<int> exponents;
};

template <Scalar T>
struct NonsymmetricLapack {
  using In = HostView<const T>;
  using Out = HostView<T>;

  // Returns the active range.
  static Range balance(bool scales, In a, Out b, HostBalancing how);
  static void unbalance(Side side, HostBalancing how, In t, In from, Out to);

  // Writes only the tau of the active columns but the last.
  static void gehrd(Out a, Range active, Out tau);

  // X <- the eigenvectors of the Schur form, which is left as it was. If `multiplies`, X <- X times
  // those; both arrays then need a spare column.
  static void trevc(Side side, Out t, bool multiplies, Out x);
};

}  // namespace tephra
