// The left-looking sweep of a panel of LDL, by blocks that run at once. No row moves during the
// sweep: a swap only changes their positions, so A is only read and no thread writes to another's
// row. Each column that a pivot search needs costs one exchange, and a block of order 2 needs no
// more than its own two.
//
// A block's owners have some rows each, and keep as many columns of L in shared memory as fit. They
// publish each searched column in tagged words. Fetcher j reads from those the weight of column j
// in the next search, while the owners are still dividing by the last pivot.
#pragma once

#include "magmablas/ldl/exchange.cuh"
#include "magmablas/ldl/views.cuh"

namespace tephra::magmablas {

inline constexpr int kLdlGroup = 8;  // of the columns that are cached and multiplied together
static_assert(round_up(kMaxLdlPanel + 1, kLdlGroup) <= kLdlFetchers);

template <class N>
struct LdlRow {
  N entries[2];  // in the columns that this step has searched
  int index;
  int position;
};

// Rows are numbered as at the start of the panel, except in `packed` and `origins`.
template <class N>
struct LdlJob {
  LdlForm form;
  bool pivoting;
  int order;
  int begin;
  int end;
  LowerView<N> a;
  LowerView<N> x;
  LowerView<N> y;
  LdlStep* steps;
  int* info;
  Matrix<Tagged<N>> searched;  // the columns of L D, and two that are on trial
  Matrix<N> packed;            // the panel as LAPACK stores it
  LdlRow<N>* rows;             // an owner keeps only its first in registers
  int* positions;              // of each row, after the sweep
  int* origins;                // the row at each position, likewise

  // Where the panel really starts or ends, given `begin` or `end`.
  TEPHRA_DEVICE int past_pair(int k) const { return k > 0 && steps[k - 1].order == 2 ? k + 1 : k; }
};

// The rows of each block.
constexpr Index ldl_share(Index rows, Index blocks) {
  return round_up(ceil_div(rows, blocks), kWarpSize);
}

// The cached part of L follows it. That and the weights are zero in the columns still to come.
template <class N>
struct LdlShared {
  alignas(16) N weights[kLdlFetchers];
  N coupling;                 // the entry that a step's two searched columns share
  int origins[kLdlFetchers];  // of the panel's own positions
  LdlSlots slots;
};

template <class N>
class LdlSweep {
 public:
  using R = RealOf<N>;

  // It touches no global memory.
  TEPHRA_DEVICE LdlSweep(const LdlJob<N>& job, LdlMailbox* mailbox, int cache_entries)
      : job_(job), shared_(*shared_memory<LdlShared<N>>()), exchange_(shared_.slots, mailbox) {
    share_ = static_cast<int>(ldl_share(job.order - job.begin, gridDim.x));
    block_begin_ = job.begin + static_cast<int>(blockIdx.x) * share_;
    block_end_ = min(block_begin_ + share_, job.order);
    cached_ = cache_entries / share_ / kLdlGroup * kLdlGroup;
    for (int i = threadIdx.x; i < cached_ * share_; i += blockDim.x) cache()[i] = N{};
    own_.index = own_.position =
        is_fetcher() ? job.order : block_begin_ + static_cast<int>(threadIdx.x) - kLdlFetchers;
  }

  TEPHRA_DEVICE void run() {
    k_ = first_ = job_.past_pair(job_.begin);
    for_each_further_row([&](int row) { job_.rows[row] = {{}, row, row}; });
    if (is_fetcher()) {
      shared_.origins[threadIdx.x] = first_ + static_cast<int>(threadIdx.x);
      shared_.weights[threadIdx.x] = N{};
    }
    if (is_leader() && first_ == 0) *job_.info = 0;
    int col = first_;
    N entry = own_entry(col);
    while (k_ < job_.end) {
      const Pivot pivot = choose(col, entry);
      col = next_column(pivot.step);
      entry = own_entry(col);
      if (is_leader()) record(pivot);
      if (!is_fetcher()) eliminate(pivot);
      k_ += pivot.step.order;
    }
    admit_next_kernel();
    for_each_row([&](const LdlRow<N>& row) {
      job_.positions[row.index] = row.position;
      job_.origins[row.position] = row.index;
    });
    exchange_.close();
  }

 private:
  struct Pivot {
    LdlStep step;
    R first;  // the diagonal of the block
    R second = 0;
    N coupling = {};
    bool is_other = false;  // of order 1, from the second column that was searched
  };

  TEPHRA_DEVICE static bool is_fetcher() { return threadIdx.x < kLdlFetchers; }
  TEPHRA_DEVICE static bool is_leader() {
    return blockIdx.x == 0 && threadIdx.x == kLdlFetchers - 1;
  }
  TEPHRA_DEVICE int done() const { return k_ - first_; }
  TEPHRA_DEVICE N* cache() const { return reinterpret_cast<N*>(&shared_ + 1); }
  TEPHRA_DEVICE unsigned tag_of(int trial) const { return 2U * k_ + trial + 1; }

  // Between a position and its place in memory, either way.
  TEPHRA_DEVICE int stored(int i) const {
    return job_.form == LdlForm::reversed ? job_.order - 1 - i : i;
  }

  template <class Visit>
  TEPHRA_DEVICE void for_each_further_row(Visit visit) const {
#pragma unroll 1
    for (int row = own_.index + kLdlMostOwners; row < block_end_; row += kLdlMostOwners) visit(row);
  }

  template <class Visit>
  TEPHRA_DEVICE void for_each_row(Visit visit) {
    if (own_.index < block_end_) visit(own_);
    for_each_further_row([&](int row) { visit(job_.rows[row]); });
  }

  TEPHRA_DEVICE N own_entry(int col) const {
    if (own_.index >= block_end_ || col >= job_.order) return {};
    return hermitian_entry(job_.a, own_.index, col);
  }

  TEPHRA_DEVICE void prefetch(int col) const {
    if (own_.index < block_end_ && col <= own_.index) prefetch_to_l2(&job_.a(own_.index, col));
  }

  // What the panel's finished columns add to a row's entry.
  TEPHRA_DEVICE N weighted_sum(int row) const {
    N sums[4] = {};
    const int near = min(cached_, done());
    const N* of_l = cache() + (row - block_begin_);
#pragma unroll 2
    for (int first = 0; first < near; first += kLdlGroup) {
#pragma unroll
      for (int j = 0; j < kLdlGroup; ++j, of_l += share_) {
        sums[j % 4] = multiply_add(*of_l, shared_.weights[first + j], sums[j % 4]);
      }
    }
#pragma unroll 8
    for (int j = near; j < done(); ++j) {
      sums[0] = multiply_add(job_.x(row, j), shared_.weights[j], sums[0]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  // Brings the column of row `col` up to date, and searches it. `entry` is own_entry(col).
  template <int Trial>
  TEPHRA_DEVICE LdlFinding search(int col, N entry) {
    const int j = static_cast<int>(threadIdx.x);
    if (j < done() + Trial) {
      const N found = await_tagged(job_.searched(col, weight_slot_), weight_tag_);
      *(j < done() ? &shared_.weights[j] : &shared_.coupling) =
          j < done() ? -conjugated(found) : found;
    }
    if (j == done() + Trial) take_weights_from(Trial);
    __syncthreads();
    LdlCandidate best;
    Tagged<N>* const published = &job_.searched(0, trial_slots_[Trial]);
    const auto update = [&](LdlRow<N>& row, N of_a) {
      // A finished row stores too, since the cache would have to complete its neighbour's sector.
      const bool is_open = row.position >= k_;
      const N sum = is_open ? weighted_sum(row.index) + of_a : N{};
      row.entries[Trial] = sum;
      published[row.index].store(sum, tag_of(Trial));
      if (row.index == col) shared_.slots.diagonal = real_part(sum);
      const LdlCandidate own{pivot_size(magnitude(sum)), stored(row.position), row.index};
      if (is_open && row.index != col &&
          (own.size > best.size || (own.size == best.size && own.place < best.place))) {
        best = own;
      }
    };
    if (own_.index < block_end_) update(own_, entry);
    for_each_further_row(
        [&](int row) { update(job_.rows[row], hermitian_entry(job_.a, row, col)); });
    if (Trial == 1) coupling_ = shared_.coupling;
    return exchange_.combine(best, col >= block_begin_ && col < block_end_, published[col],
                             tag_of(Trial));
  }

  TEPHRA_DEVICE void take_weights_from(int trial) {
    weight_slot_ = trial_slots_[trial];
    weight_tag_ = tag_of(trial);
  }

  // The column of that trial stays where it is, and the next such trial needs another place.
  TEPHRA_DEVICE void keep(int trial) { trial_slots_[trial] = free_slot_++; }

  TEPHRA_DEVICE Pivot choose(int col, N entry) {
    const LdlFinding own = search<0>(col, entry);
    const auto diagonal = static_cast<R>(own.diagonal);
    const auto largest = static_cast<R>(own.largest.size);
    if (job_.pivoting && !dominates(fabs(diagonal), largest)) {
      const LdlFinding other = search<1>(own.largest.row, own_entry(own.largest.row));
      const auto other_diagonal = static_cast<R>(other.diagonal);
      const int position = stored(own.largest.place);
      const auto choice = choose_pivot(fabs(diagonal), largest, fabs(other_diagonal),
                                       static_cast<R>(other.largest.size));
      if (choice == BunchKaufman::other_diagonal) {
        if (static_cast<int>(threadIdx.x) == done()) take_weights_from(1);
        keep(1);
        return {.step = {1, position}, .first = other_diagonal, .is_other = true};
      }
      if (choice == BunchKaufman::pair) {
        keep(0);
        keep(1);
        return {{2, position}, diagonal, other_diagonal, coupling_};
      }
    }
    keep(0);
    return {{1, k_}, diagonal};
  }

  // The row that the swap leaves just below the block. It reads no origin that it writes.
  TEPHRA_DEVICE int next_column(LdlStep step) const {
    const int last = step.last_row(k_);
    if (threadIdx.x == 0 && step.row > last && step.row <= job_.end) {
      shared_.origins[step.row - first_] = shared_.origins[last - first_];
    }
    return shared_.origins[(step.row == last + 1 ? last : last + 1) - first_];
  }

  TEPHRA_DEVICE void eliminate(const Pivot& pivot) {
    const LdlStep step = pivot.step;
    const int j = done();
    prefetch(k_ + 4);
    if (step.order == 1) {
      for_rows_below(step, [&](const LdlRow<N>& row) {
        const N entry = pivot.is_other ? row.entries[1] : row.entries[0];
        store(row, j, pivot.first == 0 ? N{} : divided(entry, pivot.first), entry);
      });
    } else {
      prefetch(k_ + 5);
      if (ModerateDivisor<R>::can_be(magnitude(pivot.coupling))) {
        eliminate_pair<ModerateDivisor<R>>(pivot);
      } else {
        eliminate_pair<R>(pivot);
      }
    }
  }

  // The pivoting keeps the block's scaled determinant near -1.
  template <class Divisor>
  TEPHRA_DEVICE void eliminate_pair(const Pivot& pivot) {
    const auto transposed =
        make_pivot_pair<N, Divisor>(pivot.first, conjugated(pivot.coupling), pivot.second);
    for_rows_below(pivot.step, [&](const LdlRow<N>& row) {
      N left = row.entries[0];
      N right = row.entries[1];
      transposed.solve(left, right);
      store(row, done(), left, row.entries[0]);
      store(row, done() + 1, right, row.entries[1]);
    });
  }

  // Makes the swap, and visits this thread's rows below the block.
  template <class Visit>
  TEPHRA_DEVICE void for_rows_below(LdlStep step, Visit visit) {
    for_each_row([&](LdlRow<N>& row) {
      row.position = step.moved(k_, row.position);
      if (row.position > step.last_row(k_)) visit(row);
    });
  }

  TEPHRA_DEVICE void store(const LdlRow<N>& row, int col, N of_l, N of_ld) const {
    if (col < cached_) cache()[row.index - block_begin_ + col * share_] = of_l;
    job_.x(row.index, col) = of_l;
    job_.y(row.index, col) = of_ld;
    job_.packed(row.position, col) = of_l;
  }

  TEPHRA_DEVICE void record(const Pivot& pivot) const {
    job_.steps[k_] = pivot.step;
    job_.packed(k_, done()) = from_real<N>(pivot.first);
    if (pivot.step.order == 2) {
      job_.steps[k_ + 1] = {0, k_ + 1};
      job_.packed(k_ + 1, done()) = pivot.coupling;
      job_.packed(k_ + 1, done() + 1) = from_real<N>(pivot.second);
    } else if (is_failed_pivot(pivot.first) && *job_.info == 0) {
      *job_.info = k_ + 1;
    }
  }

  const LdlJob<N>& job_;
  LdlShared<N>& shared_;
  LdlExchange exchange_;
  int share_;
  int block_begin_;
  int block_end_;
  int cached_;  // columns
  int first_ = 0;
  int k_ = 0;
  LdlRow<N> own_{};
  N coupling_{};
  // Slots are columns of `searched`.
  int trial_slots_[2] = {0, 1};
  int free_slot_ = 2;
  int weight_slot_ = 0;  // a fetcher's
  unsigned weight_tag_ = 0;
};

}  // namespace tephra::magmablas
