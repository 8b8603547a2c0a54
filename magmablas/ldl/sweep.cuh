// The left-looking sweep of a panel of LDL, by a grid whose blocks run at once. Each thread owns
// some rows. No row moves during the sweep: a swap only changes their positions, so A is only read
// and no thread writes to another's row. Each column that a pivot search needs costs one exchange,
// and a block of order 2 needs no more than its own two. A block keeps as many columns of its rows
// of L in shared memory as fit, and reads the others from global memory.
#pragma once

#include "magmablas/device/grid.cuh"
#include "magmablas/ldl/views.cuh"

namespace tephra::magmablas {

inline constexpr int kLdlThreads = 256;

// What a search of some rows of a column has found.
template <class R>
struct alignas(8) LdlCandidate {
  R diagonal = 0;  // if it is among those rows
  R size = -1;     // of the largest other entry
  int position = 0;
  int row = 0;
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
  Matrix<N> packed;                     // the panel as LAPACK stores it
  Matrix<N> searched;                   // two columns for even steps, and two for odd ones
  int* positions;                       // of each row
  int* origins;                         // the row at each position, after the sweep
  LdlCandidate<RealOf<N>>* candidates;  // two sets of kMaxGridBlocks

  // Where the panel really starts or ends, given `begin` or `end`.
  TEPHRA_DEVICE int past_pair(int k) const { return k > 0 && steps[k - 1].order == 2 ? k + 1 : k; }
};

// The cached part of L follows it.
template <class N>
struct alignas(16) LdlShared {
  N weights[kMaxLdlPanel];
  LdlCandidate<RealOf<N>> slots[kLdlThreads / kWarpSize];
  int origins[kMaxLdlPanel + 1];  // of the panel's own positions
};

template <class N>
class LdlSweep {
 public:
  using R = RealOf<N>;
  using Candidate = LdlCandidate<R>;

  TEPHRA_DEVICE LdlSweep(const LdlJob<N>& job, int cache_entries)
      : job_(job), shared_(*shared_memory<LdlShared<N>>()), first_(job.past_pair(job.begin)) {
    share_ = static_cast<int>(ceil_div(job.order - job.begin, gridDim.x));
    block_begin_ = job.begin + static_cast<int>(blockIdx.x) * share_;
    block_end_ = min(block_begin_ + share_, job.order);
    cached_ = cache_entries / share_;
  }

  TEPHRA_DEVICE void run() {
    for (int row = first_row(); row < block_end_; row += kLdlThreads) job_.positions[row] = row;
    if (threadIdx.x <= kMaxLdlPanel) shared_.origins[threadIdx.x] = first_ + threadIdx.x;
    if (is_leader() && first_ == 0) *job_.info = 0;
    int parity = 0;
    for (k_ = first_; k_ < job_.end; parity ^= 1) {
      __syncthreads();
      k_ += eliminate(choose(job_.searched.block(0, 2 * parity, job_.order, 2)));
    }
    for (int row = first_row(); row < block_end_; row += kLdlThreads) {
      job_.origins[job_.positions[row]] = row;
    }
  }

 private:
  struct Pivot {
    LdlStep step;
    const N* columns;  // of L D, in `searched`
    R first;           // the diagonal of the block
    R second = 0;
    N coupling = {};
  };

  TEPHRA_DEVICE static bool is_leader() { return blockIdx.x == 0 && threadIdx.x == 0; }
  TEPHRA_DEVICE int first_row() const { return block_begin_ + static_cast<int>(threadIdx.x); }
  TEPHRA_DEVICE int done() const { return k_ - first_; }

  TEPHRA_DEVICE N& cached(int row, int col) const {
    return reinterpret_cast<N*>(&shared_ + 1)[row - block_begin_ + col * share_];
  }

  // Of equal entries, the first in memory wins.
  TEPHRA_DEVICE Candidate better(const Candidate& one, const Candidate& other) const {
    const bool wins_tie = (other.position < one.position) != (job_.form == LdlForm::reversed);
    Candidate best = other.size > one.size || (other.size == one.size && wins_tie) ? other : one;
    best.diagonal = one.diagonal + other.diagonal;
    return best;
  }

  // Every thread of the grid gets the result. Blocks then see what all others wrote before.
  TEPHRA_DEVICE Candidate exchange(const Candidate& own) {
    const auto combine = [this](const Candidate& x, const Candidate& y) { return better(x, y); };
    if (gridDim.x == 1) return block_reduce(own, combine, shared_.slots);
    exchanges_ ^= 1;
    return grid_reduce(own, combine, shared_.slots, job_.candidates + exchanges_ * kMaxGridBlocks);
  }

  // Brings the column of row `col` up to date, stores it in `to`, and searches it.
  TEPHRA_DEVICE Candidate search(int col, N* to) {
    // The first row's loads are under way during the barrier.
    int row = first_row();
    N entry = row < block_end_ ? hermitian_entry(job_.a, row, col) : N{};
    int position = row < block_end_ ? job_.positions[row] : 0;
    // No exchange has followed the latest columns of Y yet, but one has followed their source.
    if (const int j = threadIdx.x; j < done()) {
      const N weight =
          j < settled_ ? job_.y(col, j) : latest_[col + (j - settled_) * job_.searched.ld];
      shared_.weights[j] = -conjugated(weight);
    }
    __syncthreads();
    Candidate best;
    for (; row < block_end_; row += kLdlThreads) {
      if (row != first_row()) {
        entry = hermitian_entry(job_.a, row, col);
        position = job_.positions[row];
      }
      if (position < k_) continue;
      const int near = min(cached_, done());
#pragma unroll 8
      for (int j = 0; j < near; ++j)
        entry = multiply_add(cached(row, j), shared_.weights[j], entry);
#pragma unroll 8
      for (int j = near; j < done(); ++j) {
        entry = multiply_add(job_.x(row, j), shared_.weights[j], entry);
      }
      to[row] = entry;
      best = better(best, row == col ? Candidate{real_part(entry)}
                                     : Candidate{0, pivot_size(magnitude(entry)), position, row});
    }
    return exchange(best);
  }

  TEPHRA_DEVICE Pivot choose(Matrix<N> columns) {
    const Candidate own = search(shared_.origins[done()], &columns(0, 0));
    const Pivot in_place{{1, k_}, &columns(0, 0), own.diagonal};
    if (!job_.pivoting || dominates(fabs(own.diagonal), own.size)) return in_place;
    const N coupling = columns(own.row, 0);
    const Candidate other = search(own.row, &columns(0, 1));
    const auto choice =
        choose_pivot(fabs(own.diagonal), own.size, fabs(other.diagonal), other.size);
    if (choice == BunchKaufman::diagonal) return in_place;
    if (choice == BunchKaufman::other_diagonal) {
      return {{1, own.position}, &columns(0, 1), other.diagonal};
    }
    return {{2, own.position}, &columns(0, 0), own.diagonal, other.diagonal, coupling};
  }

  // Returns the order of the block.
  TEPHRA_DEVICE int eliminate(const Pivot& pivot) {
    const LdlStep step = pivot.step;
    const int j = done();
    if (step.order == 1) {
      for_rows_below(step, [&](int row, int position) {
        const N entry = pivot.columns[row];
        store(row, position, j, pivot.first == 0 ? N{} : divided(entry, pivot.first), entry);
      });
    } else {
      const auto transposed =
          make_pivot_pair(pivot.first, conjugated(pivot.coupling), pivot.second);
      for_rows_below(step, [&](int row, int position) {
        const N entries[2] = {pivot.columns[row], pivot.columns[row + job_.searched.ld]};
        N left = entries[0];
        N right = entries[1];
        transposed.solve(left, right);
        store(row, position, j, left, entries[0]);
        store(row, position, j + 1, right, entries[1]);
      });
    }
    if (threadIdx.x == 0 && step.row < job_.end) {
      shared_.origins[step.row - first_] = shared_.origins[step.last_row(k_) - first_];
    }
    if (is_leader()) record(pivot);
    settled_ = j;
    latest_ = pivot.columns;
    return step.order;
  }

  // Makes the swap, and calls visit(row, position) for this thread's rows below the block.
  template <class Visit>
  TEPHRA_DEVICE void for_rows_below(LdlStep step, Visit visit) const {
    for (int row = first_row(); row < block_end_; row += kLdlThreads) {
      const int before = job_.positions[row];
      const int position = step.moved(k_, before);
      if (position != before) job_.positions[row] = position;
      if (position > step.last_row(k_)) visit(row, position);
    }
  }

  TEPHRA_DEVICE void store(int row, int position, int col, N of_l, N of_ld) const {
    if (col < cached_) cached(row, col) = of_l;
    job_.x(row, col) = of_l;
    job_.y(row, col) = of_ld;
    job_.packed(position, col) = of_l;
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
  int first_;
  int k_ = 0;
  int share_;  // of the rows, for each block
  int block_begin_;
  int block_end_;
  int cached_;       // columns
  int settled_ = 0;  // the columns of Y that all blocks can read
  const N* latest_ = nullptr;
  int exchanges_ = 0;
};

}  // namespace tephra::magmablas
