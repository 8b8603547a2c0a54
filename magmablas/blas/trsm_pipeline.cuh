// L X = B by true substitution, cut into strips of 32 right-hand sides and tiles of kTile rows.
#pragma once

#include "magmablas/blas/lower_system.cuh"
#include "magmablas/device/shared_tile.cuh"

namespace tephra::magmablas {

inline constexpr int kStripWidth = kWarpSize;

// Solutions are kept transposed, so that a lane reads and writes one right-hand side.
template <class N>
using Solution = SharedTile<N, kStripWidth, kTile<N>>;

// One tile of a strip, in the registers of a warp, on its way from B to X.
template <class N>
class Unknowns {
 public:
  TEPHRA_DEVICE Unknowns(const LowerSystem<N>& system, Index strip)
      : system_(system), left_(strip * kStripWidth) {}

  // Only starts the loads; `begin` is the first to need them.
  TEPHRA_DEVICE void load(int tile) {
    for_each_in_b(tile, [](N& entry, const N* stored, bool inside, int, int) {
      entry = inside ? *stored : N{};
    });
  }

  TEPHRA_DEVICE void begin() {
    negated_.for_each([&](N& entry, int, int) { entry = -conj_if(system_.conjugate, entry); });
  }

  TEPHRA_DEVICE void subtract(const SharedTile<N>& l, const Solution<N>& x) {
    negated_.template add_products<kTile<N>>([&](int i, int p) { return l(i, p); },
                                             [&](int p, int j) { return x(j, p); });
  }

  TEPHRA_DEVICE void write(Solution<N>& x) {
    negated_.for_each([&](N& entry, int i, int j) { x(j, i) = -entry; });
    __syncwarp();
  }

  TEPHRA_DEVICE void store(int tile, const Solution<N>& x) {
    for_each_in_b(tile, [&](N&, N* stored, bool inside, int i, int j) {
      const N value = conj_if(system_.conjugate, x(j, i));
      if (inside) *stored = value;
    });
  }

 private:
  template <class Visit>
  TEPHRA_DEVICE void for_each_in_b(int tile, Visit visit) {
    const Strided<N>& b = system_.b;
    const int rows = static_cast<int>(b.rows) - tile * kTile<N>;
    const int cols = static_cast<int>(min(b.cols - left_, Index{kStripWidth}));
    negated_.for_each_in(&b(tile * kTile<N>, left_), b.row_stride, b.col_stride,
                         [&](N& entry, N* stored, int i, int j) {
                           visit(entry, stored, (i < rows) & (j < cols), i, j);
                         });
  }

  const LowerSystem<N>& system_;
  Index left_;
  WarpTile<N, kTile<N>, kStripWidth> negated_;
};

template <class N>
TEPHRA_DEVICE void divide_in_place(const SharedTile<N>& l, Divisor<N> own, Solution<N>& solution) {
#pragma unroll 1
  for (int k = 0; k < kTile<N>; ++k) {
    const N known = from_lane(own, k).divide(solution(lane_index(), k));
    solution(lane_index(), k) = known;
#pragma unroll 1
    for (int i = k + 1; i < kTile<N>; ++i) {
      solution(lane_index(), i) = multiply_add(l(i, k), -known, solution(lane_index(), i));
    }
  }
}

// Lane k has `scale`, the reciprocal of the tile's diagonal entry k.
template <class N>
TEPHRA_DEVICE void solve_in_place(const LowerSystem<N>& system, int tile, const SharedTile<N>& l,
                                  N scale, Solution<N>& solution) {
  if (__builtin_expect(__any_sync(~0U, system.overflowed(scale)), 0)) {
    return divide_in_place(l, system.diagonal_divisor(tile * kTile<N> + lane_index(), scale),
                           solution);
  }
  substitute_rhs(l, scale, solution, lane_index());
}

// Two solutions, then two tiles of L for each warp.
template <class N>
constexpr std::size_t pipeline_bytes(int warps) {
  return 2 * sizeof(Solution<N>) + 2 * warps * sizeof(SharedTile<N>);
}

// A block takes a strip, and each of its warps one tile. In turn one warp substitutes, and those
// below it subtract its result.
template <class N>
TEPHRA_DEVICE void solve_pipelined(const LowerSystem<N>& system, Index strip) {
  auto* solutions = shared_memory<Solution<N>>();
  const int own = warp_index();
  auto* tiles = reinterpret_cast<SharedTile<N>*>(solutions + 2) + 2 * own;
  const auto fetch = [&](int col) {
    tiles[col % 2].template fetch<kWarpSize>(system.l, own * kTile<N>, col * kTile<N>,
                                             lane_index());
  };
  fetch(0);
  Unknowns<N> unknowns(system, strip);
  unknowns.load(own);
  const N scale = system.diagonal_reciprocal(own * kTile<N> + lane_index());
  unknowns.begin();
  for (int step = 0; step < own; ++step) {
    __syncwarp();
    fetch(step + 1);
    await_copies<1>();
    sync_block();
    unknowns.subtract(tiles[step % 2], solutions[step % 2]);
  }
  admit_next_kernel();
  await_copies<0>();
  unknowns.write(solutions[own % 2]);
  solve_in_place(system, own, tiles[own % 2], scale, solutions[own % 2]);
  sync_block();
  unknowns.store(own, solutions[own % 2]);
  for (int step = own + 1; step < blockDim.x / kWarpSize; ++step) sync_block();
}

}  // namespace tephra::magmablas
