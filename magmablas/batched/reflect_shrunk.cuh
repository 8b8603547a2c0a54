// The slow way to apply reflectors, for columns near overflow: each is scaled down by a power of
// two, reflected by one vector after another, and scaled back.
#pragma once

#include "core/headroom.hpp"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas::batched {

// Whether entries of V' C up to this size make V T' V' C too small for any finite C to overflow.
// The norm of T is at most one more than its order. A NaN is not safe.
template <class R>
TEPHRA_DEVICE bool is_safe_product(R size) {
  return size <= std::numeric_limits<R>::max() * std::numeric_limits<R>::epsilon() / (1 << 13);
}

// The factor that one entry asks for. Its column takes the least.
template <class N>
TEPHRA_DEVICE RealOf<N> own_shrink_factor(N x, Index rows) {
  using R = RealOf<N>;
  return shrink_factor(fmax(fabs(real_part(x)), fabs(imaginary_part(x))),
                       reflection_limit<R>(rows));
}

// C <- op(Q) C. A warp takes a column, and a lane keeps to the same rows of it. Inlined, it would
// take registers from the usual path.
template <class N, Op OpQ = Op::adjoint>
__device__ __noinline__ void reflect_shrunk(Matrix<const N> panel, Matrix<const N> tau,
                                            Matrix<N> c) {
  const auto for_own_rows = [&](auto visit) {
#pragma unroll 1
    for (Index i = lane_index(); i < c.rows; i += kWarpSize) visit(i);
  };
  for (int col = warp_index(); col < c.cols; col += blockDim.x / kWarpSize) {
    RealOf<N> factor = 1;
    for_own_rows([&](Index i) { factor = fmin(factor, own_shrink_factor(c(i, col), c.rows)); });
    factor = warp_min(factor);
    for_own_rows([&](Index i) { c(i, col) = c(i, col) * factor; });
    for (int step = 0; step < panel.cols; ++step) {
      const int j = OpQ == Op::none ? static_cast<int>(panel.cols) - 1 - step : step;
      const auto v = [&](Index i) { return i > j ? panel(i, j) : from_real<N>(i == j ? 1 : 0); };
      N product{};
      for_own_rows([&](Index i) { product = multiply_add(conjugated(v(i)), c(i, col), product); });
      const N weight = -conj_if(OpQ != Op::none, tau(j)) * warp_reduce(product, Sum{});
      for_own_rows([&](Index i) { c(i, col) = multiply_add(weight, v(i), c(i, col)); });
    }
    for_own_rows([&](Index i) { c(i, col) = c(i, col) * (1 / factor); });
  }
}

}  // namespace tephra::magmablas::batched
