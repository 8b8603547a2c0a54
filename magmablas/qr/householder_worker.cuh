// A worker warp of the Householder kernel. It holds kWorkerRows rows from below the top square. For
// each column it gives the leader that column's products with all the others, and subtracts the
// multiples of it that the leader returns.
#pragma once

#include "magmablas/device/reduce.cuh"
#include "magmablas/qr/householder_guards.cuh"
#include "magmablas/qr/householder_state.cuh"

namespace tephra::magmablas::householder {

template <class N>
class Worker {
 public:
  TEPHRA_DEVICE Worker(SharedState<N>& shared, BlockGroup blocks)
      : shared_(shared), blocks_(blocks) {}

  // Returns false, having stored nothing, if the problem needs the fallback.
  TEPHRA_DEVICE bool run(const Householder<N>& job) {
    const int top =
        (blocks_.rank * worker_count() + warp_index()) * kWorkerRows + lane_index() % kLanesDown;
    const int rows = (static_cast<int>(job.below.rows) - top + kLanesDown - 1) / kLanesDown;
    const int cols = static_cast<int>(job.top.cols);
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
      const int col = column_in(slot);
      load_line(entry_[slot], &job.below(top, col), kLanesDown, col < cols ? rows : 0);
    }
    if (blocks_.size > 1) shared_.of_blocks.finish_open();
    normalize();
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
#pragma unroll 1
      for (int col = slot * kLanesAcross; col < min(cols, (slot + 1) * kLanesAcross); ++col) {
        reflect(slot, col);
      }
    }
    admit_next_kernel();
    if (job.is_chunk()) sync_block();
    const bool is_done = __builtin_expect(!needs_check(job, shared_), 1) ||
                         check_as_worker(shared_, blocks_, entry_, top, rows);
    if (blocks_.size > 1) shared_.of_blocks.begin_close();
    if (!is_done) return false;
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
      const int col = column_in(slot);
      const int count = col < cols ? rows : 0;
      const N scale = col < cols ? shared_.scales[col] : N{};
#pragma unroll
      for (int r = 0; r < kRows; ++r) entry_[slot][r] = entry_[slot][r] * scale;
      store_line(entry_[slot], &job.below(top, col), kLanesDown, count);
      store_line(entry_[slot], &job.v_below(top, col), kLanesDown,
                 job.v_below.data != nullptr ? count : 0);
    }
    return true;
  }

 private:
  TEPHRA_DEVICE void normalize() {
    N largest[kSlots<N>];
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
      largest[slot] = from_real<N>(largest_part(entry_[slot]));
    }
    reduce_columns(shared_, blocks_, largest, 0, Largest{});
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
      const auto scale = real_part(shared_.coefficients[column_in(slot)]);
#pragma unroll
      for (int r = 0; r < kRows; ++r) entry_[slot][r] = entry_[slot][r] * scale;
    }
  }

  TEPHRA_DEVICE void reflect(int own_slot, int col) {
    const int owner = col % kLanesAcross * kLanesDown + lane_index() % kLanesDown;
    N x[kRows];
    N products[kSlots<N>] = {};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      x[r] = from_lane(entry_[own_slot][r], owner);
#pragma unroll
      for (int slot = 0; slot < kSlots<N>; ++slot) {
        products[slot] = multiply_add(conjugated(x[r]), entry_[slot][r], products[slot]);
      }
    }
    reduce_columns(shared_, blocks_, products, col + 1, Sum{});
#pragma unroll
    for (int slot = 0; slot < kSlots<N>; ++slot) {
      if (slot < own_slot) continue;
      const N coefficient = shared_.coefficients[column_in(slot)];
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        entry_[slot][r] = multiply_add(-x[r], coefficient, entry_[slot][r]);
      }
    }
  }

  SharedState<N>& shared_;
  BlockGroup blocks_;
  N entry_[kSlots<N>][kRows];
};

}  // namespace tephra::magmablas::householder
