// The leader warp of the Householder kernel. It holds its block's copy of the top square, and turns
// the workers' sums into each reflector. The leaders of a cluster all compute the same, and the
// first one writes R, tau and the Gram matrix.
#pragma once

#include "magmablas/device/reduce.cuh"
#include "magmablas/qr/householder_guards.cuh"
#include "magmablas/qr/householder_state.cuh"

namespace tephra::magmablas::householder {

// A lane holds a column of the square. Rows move up as they are finished.
template <class N>
class Leader {
 public:
  TEPHRA_DEVICE Leader(SharedState<N>& shared, BlockGroup blocks)
      : shared_(shared), blocks_(blocks) {}

  // Returns false if the problem needs the fallback. What it wrote is then worthless.
  TEPHRA_DEVICE bool run(const Householder<N>& job) {
    const int cols = static_cast<int>(job.top.cols);
    const bool active = lane_index() < cols;
    load_line(entry_, &job.top(0, lane_index()), 1, active ? static_cast<int>(job.top.rows) : 0);
    if (lane_index() == 0) shared_.job = job;
    store_line(entry_, &shared_.original_top[0][lane_index() % kWidth], kWidth,
               active ? kWidth : 0);
    if (blocks_.size > 1) shared_.of_blocks.finish_open();
    const auto unscale = inverse_of_power(normalize());
    N own_scale{};
    RealOf<N> own_beta = 0;
    bool has_entries_below = false;
#pragma unroll 1
    for (int col = 0; col < cols; ++col) {
      N x[kWidth];
      const N alpha = broadcast_column(col, x);
      const N product = computed_now(own_product(x));
      const N total = product + gather(shared_, blocks_, col + 1, Sum{});
      const Reflector<N> h = make_reflector(alpha, from_lane(real_part(total), col));
      const N projection = multiply_add(conjugated(h.scale), total, entry_[0]);
      const N change = lane_index() > col ? conjugated(h.tau) * projection : N{};
      const N coefficient = h.scale * change;
      if (lane_index() == col) shared_.scales[col] = own_scale = h.scale;
      broadcast(shared_, coefficient);

      own_beta = lane_index() == col ? h.beta : own_beta;
      has_entries_below |= (lane_index() < col) & !is_zero(entry_[0]);
      if (lane_index() < kWidth) shared_.changes[col][lane_index()] = magnitude(change) * unscale;
      const N r = (lane_index() == col ? from_real<N>(h.beta) : entry_[0] - change) * unscale;
      if (active && blocks_.rank == 0) {
        write_row(job, col, h.tau, r, entry_[0] * own_scale, projection * own_scale);
      }
#pragma unroll
      for (int i = 1; i < kWidth; ++i) entry_[i - 1] = multiply_add(-x[i], coefficient, entry_[i]);
      entry_[kWidth - 1] = N{};
    }
    admit_next_kernel();
    if (job.is_chunk()) look_for_growth(shared_, cols, own_beta * unscale);
    const bool is_done =
        __builtin_expect(!needs_check(job, shared_), 1) ||
        check_as_leader(shared_, blocks_,
                        is_zero(own_scale) && active &&
                            (has_entries_below || (has_entries_ && has_vanished(own_beta))));
    if (blocks_.size > 1) shared_.of_blocks.begin_close();
    return is_done;
  }

 private:
  static constexpr int kWidth = kTile<N>;

  TEPHRA_DEVICE RealOf<N> normalize() {
    const RealOf<N> own_largest = largest_part(entry_);
    const RealOf<N> largest = fmax(own_largest, real_part(gather(shared_, blocks_, 0, Largest{})));
    const RealOf<N> scale = column_scale(largest);
    if (lane_index() < kWidth) shared_.column_scales[lane_index()] = scale;
    broadcast(shared_, from_real<N>(scale));
    has_entries_ = largest > 0;
#pragma unroll
    for (int r = 0; r < kWidth; ++r) entry_[r] = entry_[r] * scale;
    return scale;
  }

  TEPHRA_DEVICE N broadcast_column(int col, N (&x)[kWidth]) {
    if (lane_index() == col) {
#pragma unroll
      for (int r = 0; r < kWidth; ++r) shared_.top_column[r] = entry_[r];
    }
    __syncwarp();
#pragma unroll
    for (int r = 0; r < kWidth; ++r) x[r] = shared_.top_column[r];
    return x[0];
  }

  TEPHRA_DEVICE N own_product(const N (&x)[kWidth]) const {
    N sums[4] = {};
#pragma unroll
    for (int r = 1; r < kWidth; ++r) {
      sums[r % 4] = multiply_add(conjugated(x[r]), entry_[r], sums[r % 4]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  TEPHRA_DEVICE static void write_row(const Householder<N>& job, int row, N tau, N r, N v, N gram) {
    const int col = lane_index();
    const bool in_v = col < row;
    if (col == row) job.tau[row] = tau;
    job.top(row, col) = in_v ? v : r;
    if (job.is_chunk()) job.r(row, col) = in_v ? N{} : r;
    if (job.v_top.data != nullptr) job.v_top(row, col) = in_v ? v : from_real<N>(col == row);
    if (job.gram.data != nullptr && in_v) job.gram(row, col) = gram;
  }

  SharedState<N>& shared_;
  BlockGroup blocks_;
  N entry_[kWidth];
  bool has_entries_;
};

}  // namespace tephra::magmablas::householder
