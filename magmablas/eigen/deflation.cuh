// Deflates a merge's problem D + rho z z'. A block takes a merge and sorts D. One warp then goes
// through it in order, 32 entries at a time: it sets aside those whose z is small, and rotates the
// z of a pole onto the next if they are close.
#pragma once

#include "magmablas/eigen/merge_tree.cuh"

namespace tephra::magmablas {

template <class R>
struct Pole {
  R value;
  R z;
  R first;
  R last;
  int row;

  TEPHRA_DEVICE Pole of_lane(int lane) const {
    return {from_lane(value, lane), from_lane(z, lane), from_lane(first, lane),
            from_lane(last, lane), from_lane(row, lane)};
  }
};

// `Update` joins the halves. It has a norm() with a size_word of size(), and gives the unit vector
// z from the last entries of the upper half's vectors and the first of the lower half's. If
// kHasZeroPole, the first slot holds a pole at zero that takes no part, and the other poles are
// kept clear of it.
template <class R, class Update>
class Deflation {
 public:
  TEPHRA_DEVICE Deflation(const MergeTree<R>& tree, const MergeLevel<R>& level, Update update)
      : tree_(tree),
        level_(level),
        block_(tree, level.size, blockIdx.x),
        half_(min(block_.size, level.size / 2)),
        update_(update) {}

  // Returns the size_word of the problem. Rows with no z belong to other, unconnected blocks of the
  // matrix, whose scale must not count.
  TEPHRA_DEVICE unsigned sort() const {
    const R* const values = tree_.sorted.values + block_.base;
    unsigned size = update_.size();
    for (int row = threadIdx.x; row < block_.size; row += blockDim.x) {
      const Pole<R> pole = pole_of(row);
      if (pole.z != 0) size = max(size, size_word(pole.value));
      const bool is_upper = row < half_;
      const auto key = order_key(pole.value);
      int low = is_upper ? half_ : 0;
      for (int high = is_upper ? block_.size : half_; low < high;) {
        const int middle = (low + high) / 2;
        const auto other = order_key(values[middle]);
        (is_upper ? other < key : other <= key) ? low = middle + 1 : high = middle;
      }
      tree_.by_value[block_.base + row + low - half_] = row;
    }
    return size;
  }

  // By one warp.
  TEPHRA_DEVICE void run(R size) {
    const R rho = scan(size, 0);
    if (lane_index() == 0)
      level_.merges[block_.index] = {rho, inverse_of_power(scale_), poles_, rotations_};
  }

 protected:
  static constexpr int kFirstSlot = Update::kHasZeroPole ? 1 : 0;

  // Passes over the `skipped` least entries. Returns the update's scaled norm.
  TEPHRA_DEVICE R scan(R size, int skipped) {
    const int lane = lane_index();
    const unsigned lanes_before = (1U << lane) - 1;
    scale_ = normalizer(size);
    tolerance_ = 4 * std::numeric_limits<R>::epsilon() * (size * scale_);
    const R rho = update_.norm() * scale_;
    for (int first = skipped; first < block_.size; first += kWarpSize) {
      const bool is_present = first + lane < block_.size;
      Pole<R> pole{};
      if (is_present) pole = pole_of(tree_.by_value[block_.base + first + lane]);
      const bool is_live = rho * fabs(pole.z) > tolerance_;
      const unsigned small = __ballot_sync(~0U, is_present && !is_live);
      if (is_present && !is_live) put_aside(pole, deflated_ + __popc(small & lanes_before));
      deflated_ += __popc(small);

      const unsigned live = __ballot_sync(~0U, is_live);
      if (live == 0) continue;
      if constexpr (Update::kHasZeroPole) {
        pole.value = fmax(pole.value, tolerance_ * inverse_of_power(scale_));
      }
      const unsigned live_before = live & lanes_before;
      const Pole<R> neighbour = pole.of_lane(highest(live_before | 1));
      const bool is_close = is_live && (live_before != 0 || poles_ > kFirstSlot) &&
                            are_close(live_before != 0 ? neighbour : latest_, pole);
      if (__any_sync(~0U, is_close)) {
        for (unsigned left = live; left != 0; left &= left - 1) take(pole.of_lane(__ffs(left) - 1));
      } else {
        if (is_live) keep(pole, poles_ + __popc(live_before));
        poles_ += __popc(live);
        latest_ = pole.of_lane(highest(live));
      }
      __syncwarp();
    }
    return rho;
  }

  TEPHRA_DEVICE static int highest(unsigned lanes) { return kWarpSize - 1 - __clz(lanes); }

  TEPHRA_DEVICE Pole<R> pole_of(int row) const {
    const R value = tree_.sorted.values[block_.base + row];
    const R first = tree_.sorted.first[block_.base + row];
    const R last = tree_.sorted.last[block_.base + row];
    if (row < half_) return {value, last * update_.upper(), first, 0, row};
    return {value, first * update_.lower(), 0, last, row};
  }

  // Whether the rotation that zeroes one z leaves a negligible entry off the diagonal.
  TEPHRA_DEVICE bool are_close(const Pole<R>& lower, const Pole<R>& upper) const {
    return fabs((upper.value - lower.value) * scale_ * lower.z * upper.z) <=
           tolerance_ * (lower.z * lower.z + upper.z * upper.z);
  }

  TEPHRA_DEVICE void place(const Pole<R>& pole, int slot) const {
    tree_.slotted.first[block_.base + slot] = pole.first;
    tree_.slotted.last[block_.base + slot] = pole.last;
    level_.slot_of_row[block_.base + pole.row] = slot;
  }

  TEPHRA_DEVICE void keep(const Pole<R>& pole, int slot) const {
    place(pole, slot);
    level_.poles[block_.base + slot] = pole.value * scale_;
    tree_.z[block_.base + slot] = pole.z;
  }

  TEPHRA_DEVICE void put_aside(const Pole<R>& pole, int earlier) const {
    const int slot = block_.size - 1 - earlier;
    place(pole, slot);
    tree_.slotted.values[block_.base + slot] = pole.value;
  }

  // Every lane has the same pole.
  TEPHRA_DEVICE void take(Pole<R> pole) {
    if (poles_ > kFirstSlot && are_close(latest_, pole)) {
      const auto [length, inverse] = moderate_root(latest_.z * latest_.z + pole.z * pole.z);
      const R c = pole.z * inverse;
      const R s = latest_.z * inverse;
      const R moved = s * s * (pole.value - latest_.value);
      if (lane_index() == 0) {
        put_aside({latest_.value + moved, 0, c * latest_.first - s * pole.first,
                   c * latest_.last - s * pole.last, latest_.row},
                  deflated_);
        level_.rotations[block_.base + rotations_] = {c, s, latest_.row, pole.row};
      }
      pole = {pole.value - moved, length, s * latest_.first + c * pole.first,
              s * latest_.last + c * pole.last, pole.row};
      ++deflated_;
      ++rotations_;
      --poles_;
    }
    if (lane_index() == 0) keep(pole, poles_);
    ++poles_;
    latest_ = pole;
  }

  const MergeTree<R>& tree_;
  const MergeLevel<R>& level_;
  TreeBlock block_;
  int half_;
  Update update_;
  R scale_ = 1;
  R tolerance_ = 0;
  Pole<R> latest_{};  // the last pole that was kept
  int poles_ = kFirstSlot;
  int deflated_ = 0;
  int rotations_ = 0;
};

// By a whole block, of at most kMaxDeflationThreads.
template <class R, class AnyDeflation>
TEPHRA_DEVICE void sort_and_deflate(AnyDeflation& deflation) {
  unsigned* const sizes = shared_memory<unsigned>();
  const unsigned size = warp_max(deflation.sort());
  if (lane_index() == 0) sizes[warp_index()] = size;
  __syncthreads();
  if (warp_index() != 0) return;
  deflation.run(
      from_high_word<R>(warp_max(threadIdx.x * kWarpSize < blockDim.x ? sizes[threadIdx.x] : 0)));
}

inline constexpr int kMaxDeflationThreads = 512;

template <class R>
Shape deflation_shape(const MergeTree<R>& tree, const MergeLevel<R>& level) {
  const Index threads = std::min<Index>(round_up(level.size / 2, kWarpSize), kMaxDeflationThreads);
  return {Index{tree.count} * (tree.padded / level.size), narrow(threads),
          kWarpSize * sizeof(unsigned)};
}

}  // namespace tephra::magmablas
