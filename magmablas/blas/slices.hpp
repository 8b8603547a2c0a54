// The parts of a product's depth that different blocks take, if C is too small to fill the card.
// Each slice writes its own C, and those lie one after another in the stream's scratch memory.
#pragma once

#include "magmablas/blas/blas.hpp"

namespace tephra::magmablas {

template <Scalar T>
DeviceView<T> first_slice(Stream& stream, DeviceView<T> c) {
  return {reinterpret_cast<T*>(stream.scratch()->partials), c.rows(), c.cols(), c.rows()};
}

// C <- the sum of the slices + beta C, in a fixed order.
template <Scalar T>
void sum_slices(Stream& stream, const Product<T>& product, Index count);

}  // namespace tephra::magmablas
