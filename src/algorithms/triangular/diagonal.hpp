// Looks for a zero on the diagonal of a triangular factor.
#pragma once

#include "kernels/blas.hpp"
#include "runtime/arena.hpp"

namespace tephra {

template <class T, Space S>
View<T, S> diagonal_as_row(View<T, S> a) {
  return {a.data(), 1, std::min(a.rows(), a.cols()), a.ld() + 1};
}

// The 1-based column of the first zero in a row, or 0.
template <Scalar T>
Index first_zero(HostView<const T> row) {
  for (Index j = 0; j < row.cols(); ++j) {
    if (row(0, j) == T{0}) return j + 1;
  }
  return 0;
}

template <Scalar T>
class DiagonalCheck {
 public:
  DiagonalCheck() = default;
  DiagonalCheck(Arena& arena, Index order)
      : packed_(arena.device<T>(order).data(), 1, order, 1),
        on_host_(arena.pinned<T>(order).data(), 1, order, 1) {}

  // Waits for the queue.
  Index first_zero_in(Blas<T>& ops, DeviceView<const T> a) {
    ops.copy(Part::all, diagonal_as_row(a), packed_);
    ops.queue().copy(packed_, on_host_);
    ops.queue().sync();
    return first_zero<T>(on_host_);
  }

 private:
  DeviceView<T> packed_;
  HostView<T> on_host_;
};

}  // namespace tephra
