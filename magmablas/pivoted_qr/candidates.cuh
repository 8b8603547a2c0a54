// A pass of pivoted QR, in one cooperative launch. The blocks deal out the candidates, which they
// keep whole: in shared memory if they fit, and else in the pass's room. A step has two exchanges.
//
// 1. Each block bids the norm of its best column. While the bids travel, it applies the last
//    reflector to that column, and makes a new one from it.
// 2. The winner publishes its reflector. While that travels, all update their other columns.
//
// The products with the new reflector then give the next norms. A thread keeps to the same rows of
// every column, and the lanes of the first warp, which leads, keep the facts of one column each.
#pragma once

#include "magmablas/device/grid.cuh"
#include "magmablas/device/pack.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/pivoted_qr/pivoted_qr.hpp"

namespace tephra::magmablas::pivoted_qr {

using namespace pivoting;

inline constexpr int kMostWarps = 16;
inline constexpr int kMostColumns = 16;  // of a block

template <class N>
TEPHRA_DEVICE RealOf<N> share_of(N entry, RealOf<N> norm) {
  if constexpr (kIsComplex<N>) {
    return squared_modulus(N{entry.re / norm, entry.im / norm});
  } else {
    return squared_modulus(entry / norm);
  }
}

struct alignas(16) Bid {
  TEPHRA_DEVICE bool beats(const Bid& other) const {
    return (key > other.key) | ((key == other.key) & (position < other.position));
  }

  // By a warp.
  TEPHRA_DEVICE int best_lane() const {
    return warp_argmax({static_cast<unsigned>(key >> 32), static_cast<unsigned>(key), position});
  }

  std::uint64_t key = 0;  // stands for no column
  int position = 0;
  int is_spoiled = 0;
};

// The matrices start at the first step's row and column.
template <class N>
struct PassJob {
  Matrix<N> a;
  int first;
  int steps;
  Index fixed;
  Matrix<const RealOf<N>> norms;
  const int* chosen;  // null if all columns are candidates
  Matrix<N> room;
  bool is_in_arrears;
  bool is_on_chip;
  N* tau;
  int* pivots;
  int* taken;
  WriteOnce<RowPack<N>>*
      messages;  // for each step: the reflector, its tau, and at the end the bids
  Index step_messages;
  int bid_pause, reflector_pause, eager;
};

// The reflector follows it if that is kept, and then the columns.
template <class N>
struct alignas(16) PassScalars {
  N products[kMostWarps][kMostColumns];
  N weights[kMostColumns];  // of the last reflector in each column's update
  RealOf<N> squares[kMostWarps][1];
  RealOf<N> best_scale;
  int best;  // the block's column, or -1
  bool has_won;
  bool goes_on;
};

// Long columns leave no room in shared memory to keep the reflector, which is then read again.
template <class N, bool KeepsReflector>
class CandidateFactorizer {
 public:
  TEPHRA_DEVICE explicit CandidateFactorizer(const PassJob<N>& job)
      : job_(job),
        shared_(*shared_memory<PassScalars<N>>()),
        packs_(narrow(job.room.ld / kPack)),
        threads_(blockDim.x),
        count_(narrow(ceil_div(job.room.cols - blockIdx.x, gridDim.x))),
        leads_(uniform_warp_index() == 0),
        kept_(reinterpret_cast<Rows*>(&shared_ + 1)),
        live_((1U << count_) - 1) {
    const bool is_on_chip = KeepsReflector || job.is_on_chip;
    columns_ = is_on_chip ? kept_ + (KeepsReflector ? packs_ + 1 : 0)
                          : reinterpret_cast<Rows*>(&job.room(0, blockIdx.x));
    pitch_ = is_on_chip ? Offset{packs_} : Offset{packs_} * static_cast<int>(gridDim.x);
  }

  TEPHRA_DEVICE void run() {
    load();
    for (; step_ < job_.steps; ++step_) {
      if (leads_) send_bid();
      __syncthreads();
      const int best = shared_.best;
      const R scale = shared_.best_scale;
      const unsigned others = best < 0 ? 0 : live_ & ~(1U << best);
      const Reflector<N> reflector = reflect_best(best, scale);
      if (job_.eager) update(others);
      if (leads_) compare_bids();
      __syncthreads();
      if (shared_.has_won) {
        publish(best, scale, reflector);
        live_ = others;
      }
      if (!job_.eager && (shared_.goes_on || job_.chosen == nullptr)) update(others);
      if (!shared_.goes_on) break;
      multiply();
      __syncthreads();
      if (leads_) downdate();
    }
    __syncthreads();
    if (step_ == job_.steps && job_.chosen == nullptr) update(live_);
    __syncthreads();
    store();
  }

 private:
  using R = RealOf<N>;
  using Rows = RowPack<N>;
  using Offset = std::conditional_t<KeepsReflector, int, Index>;

  static constexpr int kPack = Rows::kRows;
  static constexpr int kStrip = KeepsReflector ? 8 : 2;  // columns that a thread takes at once
  static constexpr int kLoads = KeepsReflector ? 1 : 4;  // and packs of each

  TEPHRA_DEVICE Rows& pack(int i, int own) const { return columns_[i + own * pitch_]; }
  TEPHRA_DEVICE N& entry(Index row, int own) const {
    return reinterpret_cast<N*>(&pack(0, own))[row];
  }
  TEPHRA_DEVICE int slot(int own) const { return blockIdx.x + own * gridDim.x; }
  TEPHRA_DEVICE int column(int slot) const {
    return job_.chosen != nullptr ? job_.chosen[slot] : slot;
  }

  // A step covers the last one's row too, so a thread keeps its rows from one barrier to the next.
  TEPHRA_DEVICE int first_pack() const { return max(step_ - 1, 0) / kPack + threadIdx.x; }

  TEPHRA_DEVICE WriteOnce<Rows>* message(int step) const {
    return job_.messages + step * job_.step_messages;
  }
  TEPHRA_DEVICE WriteOnce<Bid>* bids() const {
    return reinterpret_cast<WriteOnce<Bid>*>(message(step_ + 1)) - gridDim.x;
  }

  TEPHRA_DEVICE void load() {
    if (leads_ && lane_index() < count_) {
      position_ = column(slot(lane_index()));
      norm_ = job_.norms(position_);
      measured_ = job_.norms(position_, kMeasured);
      shrinkage_ = job_.norms(position_, kShrinkage);
    }
    if (leads_ && job_.chosen != nullptr) {
      const int j = column(narrow(job_.room.cols));
      outsider_ = {key(job_.norms(j), job_.norms(j, kShrinkage), j < job_.fixed), j};
    }
    for (int own = 0; own < count_; ++own) {
      const N* const given = &job_.a(0, column(slot(own)));
      const N* const arrears = &job_.room(0, slot(own));
      for (Index row = threadIdx.x; row < job_.room.ld; row += 8 * threads_) {
        const int count = narrow(ceil_div(job_.a.rows - row, threads_));
        N line[8];
        N lost[8];
        load_line(line, given + row, threads_, count);
        load_line(lost, arrears + row, threads_, job_.is_in_arrears ? count : 0);
#pragma unroll
        for (int i = 0; i < 8; ++i) line[i] = line[i] - lost[i];
        store_line(line, &entry(row, own), threads_,
                   narrow(ceil_div(job_.room.ld - row, threads_)));
      }
    }
  }

  TEPHRA_DEVICE void store() const {
    if (blockIdx.x == 0 && threadIdx.x == 0) *job_.taken = step_;
    for (int own = 0; own < count_; ++own) {
      if (job_.chosen != nullptr && (live_ >> own & 1) != 0) continue;
      N* const to = &job_.a(0, column(slot(own)));
#pragma unroll 4
      for (Index row = threadIdx.x; row < job_.a.rows; row += threads_) to[row] = entry(row, own);
    }
  }

  TEPHRA_DEVICE void send_bid() {
    const bool is_live = (live_ >> lane_index() & 1) != 0;
    const Bid bid{is_live ? key(norm_, shrinkage_, position_ < job_.fixed) : 0,
                  is_live ? position_ : -1 - lane_index(), is_spoiled(norm_, measured_)};
    const int best = bid.best_lane();
    bid_position_ = from_lane(bid.position, best);
    if (lane_index() != best) return;
    bids()[blockIdx.x].store(bid);
    shared_.best = is_live ? best : -1;
    shared_.best_scale = normalizer(norm_);
  }

  TEPHRA_DEVICE void compare_bids() {
    constexpr int kEach = kMaxGridBlocks / kWarpSize;
    Bid all[kEach];
    pause(job_.bid_pause);
    for (bool has_all = false; !has_all;) {
      has_all = true;
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const unsigned block = lane_index() + i * kWarpSize;
        if (block < gridDim.x) has_all &= bids()[block].load(all[i]);
      }
    }
#pragma unroll
    for (int half = kEach / 2; half > 0; half /= 2) {
#pragma unroll
      for (int i = 0; i < half; ++i) all[i] = all[i + half].beats(all[i]) ? all[i + half] : all[i];
    }
    const Bid pivot = words_from_lane(all[0], all[0].best_lane());
    const bool goes_on = pivot.is_spoiled == 0 && pivot.beats(outsider_);
    if (lane_index() == 0) {
      shared_.goes_on = goes_on;
      shared_.has_won = goes_on && pivot.position == bid_position_;
      if (blockIdx.x == 0) job_.pivots[step_] = job_.first + pivot.position;
    }
    position_ = after_swap(position_, step_, pivot.position);
  }

  // Waits for those of packs i, i + threads, ... of a step's message that lie before `end`.
  template <int Count>
  TEPHRA_DEVICE void receive(int step, int i, int end, Rows (&v)[Count]) const {
    for (bool has_all = false; !has_all;) {
      has_all = true;
#pragma unroll
      for (int l = 0; l < Count; ++l) {
        if (i + l * threads_ < end) has_all &= message(step)[i + l * threads_].load(v[l]);
      }
    }
  }

  // Calls visit(q, i, rows of column first + q, rows of a step's reflector) for this thread's packs
  // i, in those of Width columns that `mask` has.
  template <int Width, class Visit>
  TEPHRA_DEVICE void for_packs(int step, int first, unsigned mask, Visit visit) const {
#pragma unroll 1
    for (int i = first_pack(); i < packs_; i += kLoads * threads_) {
      const auto has = [&](int q, int l) {
        return (mask >> (first + q) & 1) != 0 && (l == 0 || i + l * threads_ < packs_);
      };
      Rows y[Width][kLoads];
#pragma unroll
      for (int q = 0; q < Width; ++q) {
#pragma unroll
        for (int l = 0; l < kLoads; ++l) {
          if (has(q, l)) y[q][l] = pack(i + l * threads_, first + q);
        }
      }
      Rows v[kLoads] = {};
      if (KeepsReflector && step >= 0) v[0] = kept_[i];
      if (!KeepsReflector && step >= 0) receive(step, i, packs_, v);
#pragma unroll
      for (int l = 0; l < kLoads; ++l) {
#pragma unroll
        for (int q = 0; q < Width; ++q) {
          if (has(q, l)) visit(q, i + l * threads_, y[q][l], v[l]);
        }
      }
    }
  }

  TEPHRA_DEVICE void reflect(int i, int own, Rows& y, const Rows& v, N weight) const {
#pragma unroll
    for (int r = 0; r < kPack; ++r) y.rows[r] = multiply_add(v.rows[r], weight, y.rows[r]);
    pack(i, own) = y;
  }

  // Applies the last reflector.
  TEPHRA_DEVICE void update(unsigned mask) const {
#pragma unroll 1
    for (int first = 0; step_ > 0 && mask >> first != 0; first += kStrip) {
      N weights[kStrip];
#pragma unroll
      for (int q = 0; q < kStrip; ++q) weights[q] = shared_.weights[first + q];
      for_packs<kStrip>(step_ - 1, first, mask, [&](int q, int i, Rows& y, const Rows& v) {
        reflect(i, first + q, y, v, weights[q]);
      });
    }
  }

  // The same for one column, whose own reflector it returns. `scale` takes its norm near 1.
  TEPHRA_DEVICE Reflector<N> reflect_best(int best, R scale) const {
    if (best < 0) return {};
    const N weight = step_ > 0 ? shared_.weights[best] : N{};
    R squares = 0;
    bool has_any = false;
    for_packs<1>(step_ - 1, best, ~0U, [&](int, int i, Rows& y, const Rows& v) {
      reflect(i, best, y, v, weight);
#pragma unroll
      for (int r = 0; r < kPack; ++r) {
        const N x = Offset{i} * kPack + r > step_ ? y.rows[r] * scale : N{};
        squares += squared_modulus(x);
        has_any |= !is_zero(x);
      }
    });
    // Light rows need their part of the reflector even if their squares underflow.
    if (has_any) squares += std::numeric_limits<R>::min();
    squares = warp_reduce(squares, Sum{});
    if (lane_index() == 0) shared_.squares[warp_index()][0] = squares;
    __syncthreads();
    return make_reflector(entry(step_, best) * scale,
                          tree_reduce<kMostWarps>(shared_.squares, threads_ / kWarpSize, 0, Sum{}));
  }

  TEPHRA_DEVICE void publish(int best, R scale, const Reflector<N>& reflector) const {
    const N beta = from_real<N>(reflector.beta * inverse_of_power(scale));
    if (threadIdx.x == threads_ - 1) {
      message(step_)[packs_].store({{reflector.tau}});
      job_.tau[step_] = reflector.tau;
    }
    for_packs<1>(-1, best, ~0U, [&](int, int i, Rows& y, const Rows&) {
      Rows v;
#pragma unroll
      for (int r = 0; r < kPack; ++r) {
        const Offset below = Offset{i} * kPack + r - step_;
        v.rows[r] = below > 0 ? y.rows[r] * scale * reflector.scale : from_real<N>(below == 0);
        if (below >= 0) y.rows[r] = below > 0 ? v.rows[r] : beta;
      }
      message(step_)[i].store(v);
      pack(i, best) = y;
    });
  }

  // Leaves each warp's part of the new reflector's products with the columns.
  TEPHRA_DEVICE void multiply() const {
    if (live_ == 0) return;
    pause(job_.reflector_pause);
    for (int i = first_pack(); KeepsReflector && i <= packs_; i += 4 * threads_) {
      Rows v[4];
      receive(step_, i, packs_ + 1, v);
#pragma unroll
      for (int l = 0; l < 4; ++l) {
        if (i + l * threads_ <= packs_) kept_[i + l * threads_] = v[l];
      }
    }
#pragma unroll 1
    for (int first = 0; live_ >> first != 0; first += kStrip) {
      N sums[kStrip] = {};
      for_packs<kStrip>(step_, first, live_, [&](int q, int, Rows& y, const Rows& v) {
#pragma unroll
        for (int r = 0; r < kPack; ++r)
          sums[q] = multiply_add(conjugated(v.rows[r]), y.rows[r], sums[q]);
      });
      const N sum = warp_reduce_scatter<kWarpSize>(sums, Sum{});
      constexpr int kSharers = kWarpSize / kStrip;
      if (lane_index() % kSharers == 0)
        shared_.products[warp_index()][first + lane_index() / kSharers] = sum;
    }
  }

  TEPHRA_DEVICE void downdate() {
    const int own = lane_index();
    if ((live_ >> own & 1) == 0) return;
    Rows tau[1];
    if (KeepsReflector) tau[0] = kept_[packs_];
    if (!KeepsReflector) receive(step_, packs_, packs_ + 1, tau);
    const N product = tree_reduce<kMostWarps>(shared_.products, threads_ / kWarpSize, own, Sum{});
    const N weight = shared_.weights[own] = -(conjugated(tau[0].rows[0]) * product);
    norm_ = downdated(norm_, measured_, share_of(entry(step_, own) + weight, norm_));
  }

  const PassJob<N>& job_;
  PassScalars<N>& shared_;
  int packs_;  // of a column
  int threads_;
  int count_;  // of the block's columns
  bool leads_;
  Rows* kept_;
  Rows* columns_;
  Offset pitch_;
  unsigned live_;  // the columns that are not pivots
  int step_ = 0;

  // Of the leading warp.
  int position_ = -1;
  R norm_ = 0;
  R measured_ = 0;
  R shrinkage_ = 0;
  int bid_position_ = -1;
  Bid outsider_;
};

}  // namespace tephra::magmablas::pivoted_qr
