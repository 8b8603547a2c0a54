// Which members the kernels in registers take with a border, as border.cuh describes.
#pragma once

#include "/tmp/dev/knob.hpp"
#include "magmablas/batched/batched.hpp"

namespace tephra::magmablas::batched {

constexpr int max_border(int group_size) { return std::min(group_size / 2, 8); }

// The width of the border, or 0.
template <Scalar T>
inline int border_of(Index rows, Index cols) {
  for (int size = 4; rows == cols && size <= leaf_width(precision_letter<T>); size *= 2) {
    if (rows > size && rows - size <= std::min<int>({max_border(size), int(knob("B_BORDER", 4))}))
      return narrow(rows - size);
  }
  return 0;
}

}  // namespace tephra::magmablas::batched
