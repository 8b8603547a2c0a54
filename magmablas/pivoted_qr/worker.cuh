// The warps that do the arithmetic of a pass. A thread keeps to the same rows of every column.
#pragma once

#include "magmablas/pivoted_qr/pass.cuh"

namespace tephra::magmablas::pivoted_qr {

template <class N, bool KeepsReflector>
class Worker {
 public:
  TEPHRA_DEVICE explicit Worker(const PassJob<N>& job)
      : job_(job),
        columns_(job),
        shared_(columns_.scalars()),
        threads_(blockDim.x - kWarpSize),
        live_((1U << columns_.count()) - 1) {}

  TEPHRA_DEVICE void run() {
    load();
    for (; step_ < job_.steps; ++step_) {
      sync_block();  // the block has sent its bid
      const int best = shared_.best;
      const int position = shared_.best_position;
      const R scale = shared_.best_scale;
      const unsigned others = best < 0 ? 0 : live_ & ~(1U << best);
      const Reflector<N> reflector = reflect_best(best, scale);
      sync_block();  // it has compared all bids
      const int pivot = shared_.pivot;
      if (pivot == position) {
        publish(best, scale, reflector);
        live_ = others;
      }
      if (pivot >= 0 || job_.chosen == nullptr) update(others);
      if (pivot < 0) break;
      multiply();
      sync_block();
    }
    sync_block();
    if (step_ == job_.steps && job_.chosen == nullptr) update(live_);
    sync_warps(threads_ / kWarpSize);
    store();
  }

 private:
  using R = RealOf<N>;
  using Rows = RowPack<N>;
  using Offset = typename BlockColumns<N, KeepsReflector>::Offset;

  static constexpr int kPack = Rows::kRows;
  static constexpr int kStrip = KeepsReflector ? kMostColumns : 2;  // that a thread takes at once

  // A step covers the last one's row too, so a thread keeps its rows from one barrier to the next.
  TEPHRA_DEVICE int first_pack() const { return max(step_ - 1, 0) / kPack + threadIdx.x; }

  TEPHRA_DEVICE void load() const {
    // The parts of the warps that the block lacks stay zero.
    for (int i = threadIdx.x; i < kMostWarps * kMostColumns; i += threads_)
      shared_.products[i / kMostColumns][i % kMostColumns] = N{};
    if (threadIdx.x < kMostWarps) shared_.squares[threadIdx.x][0] = 0;
    for (int own = 0; own < columns_.count(); ++own) {
      const N* const given = &job_.a(0, job_.column(columns_.slot(own)));
      const N* const arrears = &job_.room(0, columns_.slot(own));
      for (Index row = threadIdx.x; row < job_.room.ld; row += 8 * threads_) {
        N line[8];
        N lost[8];
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          const Index at = row + i * threads_;
          line[i] = at < job_.a.rows ? given[at] : N{};
          lost[i] = at < job_.a.rows && job_.is_in_arrears ? arrears[at] : N{};
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          const Index at = row + i * threads_;
          if (at < job_.room.ld) columns_.entry(at, own) = line[i] - lost[i];
        }
      }
    }
  }

  TEPHRA_DEVICE void store() const {
    for (int own = 0; own < columns_.count(); ++own) {
      if (job_.chosen != nullptr && (live_ >> own & 1) != 0) continue;
      N* const to = &job_.a(0, job_.column(columns_.slot(own)));
#pragma unroll 4
      for (Index row = threadIdx.x; row < job_.a.rows; row += threads_)
        to[row] = columns_.entry(row, own);
    }
  }

  // Waits for packs i, i + threads, ... of a step's reflector. Those past its end repeat the first.
  template <int Count>
  TEPHRA_DEVICE void receive(int step, int i, Rows (&v)[Count]) const {
    const WriteOnce<Rows>* const message = job_.message(step) + i;
    for (bool has_all = false; !has_all;) {
      has_all = true;
#pragma unroll
      for (int l = 0; l < Count; ++l)
        has_all &= message[i + l * threads_ < job_.packs ? l * threads_ : 0].load(v[l]);
    }
  }

  // Calls visit(q, i, rows of column first + q, rows of a step's reflector) for this thread's packs
  // i, in those of Width columns that `mask` has.
  template <int Width, class Visit>
  TEPHRA_DEVICE void for_packs(int step, int first, unsigned mask, Visit visit) const {
    constexpr int kLoads = !KeepsReflector ? 4 : Width == 1 ? 2 : 1;
#pragma unroll 1
    for (int i = first_pack(); i < job_.packs; i += kLoads * threads_) {
      const auto has = [&](int q, int l) {
        return (mask >> (first + q) & 1) != 0 && (l == 0 || i + l * threads_ < job_.packs);
      };
      Rows y[Width][kLoads];
#pragma unroll
      for (int q = 0; q < Width; ++q) {
#pragma unroll
        for (int l = 0; l < kLoads; ++l) {
          if (has(q, l)) y[q][l] = columns_.pack(i + l * threads_, first + q);
        }
      }
      Rows v[kLoads] = {};
#pragma unroll
      for (int l = 0; l < kLoads; ++l) {
        if (KeepsReflector && step >= 0)
          v[l] = columns_.kept(min(i + l * threads_, job_.packs - 1));
      }
      if (!KeepsReflector && step >= 0) receive(step, i, v);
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
    columns_.pack(i, own) = y;
  }

  // Applies the last reflector.
  TEPHRA_DEVICE void update(unsigned mask) const {
#pragma unroll 1
    for (int first = 0; first < kMostColumns && step_ > 0 && mask >> first != 0; first += kStrip) {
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
    sync_warps(threads_ / kWarpSize);
    return make_reflector(columns_.entry(step_, best) * scale,
                          tree_reduce<kMostWarps>(shared_.squares, kMostWarps, 0, Sum{}));
  }

  TEPHRA_DEVICE void publish(int best, R scale, const Reflector<N>& reflector) const {
    const N beta = from_real<N>(reflector.beta * inverse_of_power(scale));
    if (threadIdx.x == threads_ - 1) {
      job_.message(step_)[job_.packs].store({{reflector.tau}});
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
      job_.message(step_)[i].store(v);
      columns_.pack(i, best) = y;
    });
  }

  template <int Loads>
  TEPHRA_DEVICE void keep_reflector() const {
#pragma unroll 1
    for (int i = first_pack(); i < job_.packs; i += Loads * threads_) {
      Rows v[Loads];
      receive(step_, i, v);
#pragma unroll
      for (int l = 0; l < Loads; ++l) {
        if (i + l * threads_ < job_.packs) columns_.kept(i + l * threads_) = v[l];
      }
    }
  }

  // Leaves each warp's part of the new reflector's products with the columns.
  TEPHRA_DEVICE void multiply() const {
    if (live_ == 0) return;
    pause(kReflectorPause);
    if constexpr (KeepsReflector)
      job_.packs > 2 * threads_ ? keep_reflector<5>() : keep_reflector<2>();
#pragma unroll 1
    for (int first = 0; first < kMostColumns && live_ >> first != 0; first += kStrip) {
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

  const PassJob<N>& job_;
  BlockColumns<N, KeepsReflector> columns_;
  PassScalars<N>& shared_;
  int threads_;
  unsigned live_;  // the columns that are not pivots
  int step_ = 0;
};

}  // namespace tephra::magmablas::pivoted_qr
