// LU of at most kTile columns held in registers, Count rows to a thread. Rows never move: a swap
// exchanges their labels, and each is written once, where it ends. With two rows, one block takes
// 512, a cluster 8192, and a cooperative grid 32768. In single precision there is room for four.
#include "magmablas/lu/lu.hpp"
#include "magmablas/lu/pivot_search.cuh"

namespace tephra::magmablas {
namespace {

// Only this many columns are unrolled, to stay in the instruction cache. The registers then rotate.
constexpr int kGroup = 8;

template <class N, int Count>
class Rows {
 public:
  static constexpr int kWidth = kTile<N>;

  TEPHRA_DEVICE Rows(Matrix<N> a, bool pivoting) : pivoting_(pivoting) {
#pragma unroll
    for (int r = 0; r < Count; ++r) {
      const int row = (blockIdx.x * Count + r) * blockDim.x + threadIdx.x;
      position_[r] = row < a.rows ? row : -1;
      load_line(entry_[r], &a(row, 0), a.ld, row < a.rows ? static_cast<int>(a.cols) : 0);
    }
  }

  TEPHRA_DEVICE void store(Matrix<N> a) const {
#pragma unroll
    for (int r = 0; r < Count; ++r) {
      store_line(entry_[r], &a(position_[r], 0), a.ld,
                 position_[r] >= 0 ? static_cast<int>(a.cols) : 0);
    }
  }

  // Finds the warp's best row for column `col`, which is in register `at`.
  TEPHRA_DEVICE void find_candidate(int at, int col) {
    PivotKey keys[Count];
#pragma unroll
    for (int r = 0; r < Count; ++r) {
      keys[r] = make_pivot_key(entry_[r][at], position_[r],
                               (position_[r] == col) | (pivoting_ & (position_[r] > col)));
    }
    best_ = 0;
    key_ = keys[0];
    N value = entry_[0][at];
#pragma unroll
    for (int r = 1; r < Count; ++r) {
      const bool is_better = keys[r].beats(key_);
      best_ = is_better ? r : best_;
      key_ = is_better ? keys[r] : key_;
      value = is_better ? entry_[r][at] : value;
    }
    divisor_ = make_divisor(value);
    has_candidate_ = lane_index() == warp_argmax(key_);
  }

  TEPHRA_DEVICE void publish(Candidate<N>& slot, int at, int groups) const {
    if (!has_candidate_) return;
    slot.key = key_;
    slot.divisor = divisor_;
    if constexpr (Count == 4) {
      if (best_ == 3) return copy_out(entry_[3], slot, at, groups);
      if (best_ == 2) return copy_out(entry_[2], slot, at, groups);
    }
    if (best_ == 1) {
      copy_out(entry_[1], slot, at, groups);
    } else {
      copy_out(entry_[0], slot, at, groups);
    }
  }

  // The next column goes first, so that its search overlaps the rest of the update.
  TEPHRA_DEVICE void eliminate(const Candidate<N>& pivot, int at, int col, int groups) {
    const int taken = pivot.key.position;
    const Divisor<N> divisor = pivot.divisor;
    N factor[Count];
#pragma unroll
    for (int r = 0; r < Count; ++r) {
      position_[r] = after_swap(position_[r], col, taken);
      factor[r] = divisor.divide(entry_[r][at]);
      if (position_[r] > col) entry_[r][at] = factor[r];
    }
    const auto update = [&](int c) {
      const N above = pivot.row[c];
#pragma unroll
      for (int r = 0; r < Count; ++r) {
        if (position_[r] > col) entry_[r][c] = multiply_add(-factor[r], above, entry_[r][c]);
      }
    };
    if (at + 1 < kGroup || groups > 1) update(at + 1);
    find_candidate(at + 1, col + 1);
#pragma unroll
    for (int group = 0; group < kWidth / kGroup; ++group) {
      if (group > 0 && group >= groups) break;
#pragma unroll
      for (int c = group * kGroup; c < (group + 1) * kGroup; ++c) {
        if (c > at + 1) update(c);
      }
    }
  }

  TEPHRA_DEVICE void rotate() {
#pragma unroll
    for (int r = 0; r < Count; ++r) {
#pragma unroll
      for (int c = 0; c < kGroup; ++c) {
        const N finished = entry_[r][c];
#pragma unroll
        for (int to = c; to < kWidth - kGroup; to += kGroup) entry_[r][to] = entry_[r][to + kGroup];
        entry_[r][kWidth - kGroup + c] = finished;
      }
    }
  }

 private:
  TEPHRA_DEVICE static void copy_out(const N (&row)[kWidth], Candidate<N>& slot, int at,
                                     int groups) {
#pragma unroll
    for (int group = 0; group < kWidth / kGroup; ++group) {
      if (group > 0 && group >= groups) break;
#pragma unroll
      for (int c = group * kGroup; c < (group + 1) * kGroup; ++c) {
        if (c >= at) slot.row[c] = row[c];
      }
    }
  }

  N entry_[Count][kWidth];
  int position_[Count];  // -1 past the last row
  bool pivoting_;
  PivotKey key_;
  Divisor<N> divisor_;
  int best_;
  bool has_candidate_;
};

template <class N, int Count, bool AcrossGrid>
__global__ void __launch_bounds__(kLuWarps* kWarpSize, 1)
    lu_leaf_kernel(Matrix<N> a, LeafReport report, GridSlots grid) {
  PivotSearch<N, AcrossGrid> search(grid);
  await_previous_kernel();
  Rows<N, Count> rows(a, report.pivots != nullptr);
  search.finish_open();
  rows.find_candidate(0, 0);

  const int cols = static_cast<int>(a.cols);
  int own_position = 0;  // lane j keeps what column j has to report
  bool own_zero = false;
#pragma unroll 1
  for (int first = 0; first < kTile<N>; first += kGroup) {
    const int groups = (cols - first + kGroup - 1) / kGroup;
#pragma unroll
    for (int at = 0; at < kGroup; ++at) {
      const int col = first + at;
      if (col >= cols) break;
      rows.publish(search.warp_slot(col), at, groups);
      const Candidate<N>& pivot = search.best_candidate(col);
      if (lane_index() == col) {
        own_position = pivot.key.position;
        own_zero = pivot.key.is_zero();
      }
      rows.eliminate(pivot, at, col, groups);
    }
    rows.rotate();
  }
  admit_next_kernel();
  search.begin_close();
  rows.store(a);
  if (blockIdx.x == 0 && warp_index() == 0) report.note(0, cols, own_position, own_zero);
  search.finish_close();
}

template <class N, int Count, bool AcrossGrid>
bool try_in_registers(Stream& stream, Matrix<N> a, const LeafReport& report) {
  const Capabilities& card = stream.card();
  const Index warps = ceil_div(a.rows, Count * kWarpSize);
  Index blocks = ceil_div(warps, kLuWarps);
  if (blocks > (AcrossGrid ? std::min(card.multiprocessors, kMaxLuBlocks) : card.cluster_blocks)) {
    return false;
  }
  SyncScope scope = SyncScope::none;
  GridSlots grid{};
  if (AcrossGrid) {
    scope = SyncScope::grid;
    grid = {reinterpret_cast<TaggedWords*>(stream.scratch()->messages),
            stream.fresh_tags(kTile<N>)};
  } else if (blocks > 1) {
    // A warp for each scheduler is fastest, but not worth the exchange where one block is enough.
    scope = SyncScope::cluster;
    blocks = std::min<Index>(ceil_div(warps, kSchedulers), card.cluster_blocks);
  }
  return try_launch<lu_leaf_kernel<N, Count, AcrossGrid>>(
      "lu_leaf", stream,
      {blocks, narrow(ceil_div(warps, blocks)) * kWarpSize, sizeof(PivotSlots<N>), scope}, a,
      report, grid);
}

}  // namespace

template <Scalar T>
void lu_leaf(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info) {
  using N = Number<T>;
  if (a.cols() > kTile<N>) return lu_small(stream, a, pivots, origin, info);
  const LeafReport report = make_report(pivots, origin, info);
  // Each way below is slower than the one before, and takes more rows or asks less of the context.
  if (try_in_registers<N, 2, false>(stream, to_matrix(a), report)) return;
  if constexpr (sizeof(N) == 4) {
    if (try_in_registers<N, 4, false>(stream, to_matrix(a), report)) return;
  }
  if (try_in_registers<N, 2, true>(stream, to_matrix(a), report)) return;
  if (try_lu_in_strips(stream, a, pivots, origin, info)) return;
  lu_tall_leaf(stream, a, pivots, origin, info);
}

#define TEPHRA_INSTANTIATE(T) \
  template void lu_leaf(Stream&, DeviceView<T>, IntsOut, Index, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
