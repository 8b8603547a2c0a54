// The 2-norm of a column by one block, at any scale.
#pragma once

#include "magmablas/device/grid.cuh"

namespace tephra::magmablas {

// Two powers of two that take a size to between 1 and 4, even a subnormal one.
template <class R>
struct UnitScale {
  TEPHRA_DEVICE explicit UnitScale(R size)
      : first(normalizer(size)),
        second(normalizer(fmax(size * first, std::numeric_limits<R>::epsilon()))) {}

  template <class N>
  TEPHRA_DEVICE N apply(N x) const {
    return x * first * second;
  }
  TEPHRA_DEVICE R undo(R x) const { return x / second / first; }

  R first;
  R second;
};

// A thread reads only the entries whose number is its own, modulo the size of the block. The result
// is not finite if an entry is not. `slots` is as for block_reduce.
template <class N>
TEPHRA_DEVICE RealOf<N> block_column_norm(const N* column, Index count, RealOf<N>* slots) {
  using R = RealOf<N>;
  R largest = 0;
#pragma unroll 4
  for (Index i = threadIdx.x; i < count; i += blockDim.x)
    largest = fmax(largest, magnitude(column[i]));
  const UnitScale<R> scale(block_reduce(largest, Largest{}, slots));
  R squares = 0;
#pragma unroll 4
  for (Index i = threadIdx.x; i < count; i += blockDim.x)
    squares += squared_modulus(scale.apply(column[i]));
  return scale.undo(sqrt(block_reduce(squares, Sum{}, slots)));
}

}  // namespace tephra::magmablas
