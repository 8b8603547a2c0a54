// L x = b by substitution, in one launch. A block takes 64 rows. It subtracts each tile to its left
// as soon as that tile's unknowns arrive, and then one warp solves the diagonal tile and publishes
// the result. Blocks take their rows in the order in which they start, so none waits for one that
// has no multiprocessor yet. The order is at most kMaxVectorOrder.
#include "magmablas/blas/lower_system.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/tagged.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kWarps = 8;
constexpr int kPerLane = 2;
constexpr int kEdge = kPerLane * kWarpSize;
constexpr int kPerWarp = kEdge / kWarps;
constexpr int kAtOnce = 4;

template <class N>
struct SharedState {
  N triangle[kEdge * (kEdge + 1) / 2];  // packed by columns
  N reciprocals[kEdge];
  N unknowns[2][kEdge];
  N sums[kWarps][kEdge];
  int tile;

  TEPHRA_DEVICE N& below_diagonal(int row, int col) {
    return triangle[col * kEdge - col * (col + 1) / 2 + row];
  }
};

// Passes solved unknowns from block to block, as tagged words in the L2 cache.
template <class N>
struct SolutionExchange {
  Tagged<N>* rows;
  unsigned tag;

  TEPHRA_DEVICE void publish(int row, N value) const { rows[row].store(value, tag); }
  TEPHRA_DEVICE bool try_read(int row, N& value) const { return rows[row].load(value, tag); }

  // By one warp. All blocks wait for the same words, so all but the next to solve poll slowly.
  TEPHRA_DEVICE void await_tile(int tile, bool is_next, N (&unknowns)[kEdge]) const {
    const int row = tile * kEdge + lane_index();
    N first;
    N second;
    while (!__all_sync(~0U, try_read(row, first) & try_read(row + kWarpSize, second))) {
      while (!is_next && !try_read(tile * kEdge, first)) __nanosleep(200);
    }
    unknowns[lane_index()] = first;
    unknowns[lane_index() + kWarpSize] = second;
  }
};

// A thread's entries of a tile. Lanes run along whichever direction is contiguous in memory.
template <class N, bool ColumnsContiguous>
struct Fragment {
  static constexpr int kRows = ColumnsContiguous ? kPerLane : kPerWarp;
  static constexpr int kCols = ColumnsContiguous ? kPerWarp : kPerLane;

  N entries[kRows][kCols];

  TEPHRA_DEVICE static int of_lane(int i) { return lane_index() + i * kWarpSize; }
  TEPHRA_DEVICE static int of_warp(int i) { return warp_index() * kPerWarp + i; }
  TEPHRA_DEVICE static int row(int i) { return ColumnsContiguous ? of_lane(i) : of_warp(i); }
  TEPHRA_DEVICE static int col(int j) { return ColumnsContiguous ? of_warp(j) : of_lane(j); }

  template <class Visit>
  TEPHRA_DEVICE void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
#pragma unroll
      for (int j = 0; j < kCols; ++j) visit(entries[i][j], i, j);
    }
  }
};

// A lane holds two rows, which go from right-hand sides to unknowns. Every lane solves for Group
// unknowns by itself, so that they share the wait for a shuffle. divide(x, row) is x over that
// row's diagonal entry.
template <int Group, int Unroll, class N, class Divide>
TEPHRA_DEVICE void solve_diagonal_tile(SharedState<N>& shared, N (&x)[kPerLane], Divide divide) {
#pragma unroll
  for (int half = 0; half < kPerLane; ++half) {
#pragma unroll Unroll
    for (int first = half * kWarpSize; first < (half + 1) * kWarpSize; first += Group) {
      N known[Group];
#pragma unroll
      for (int g = 0; g < Group; ++g) known[g] = from_lane(x[half], (first + g) % kWarpSize);
#pragma unroll
      for (int g = 0; g < Group; ++g) {
        const int col = first + g;
        known[g] = divide(known[g], col);
#pragma unroll
        for (int h = g + 1; h < Group; ++h) {
          known[h] = multiply_add(-shared.below_diagonal(first + h, col), known[g], known[h]);
        }
#pragma unroll
        for (int i = half; i < kPerLane; ++i) {
          const int row = lane_index() + i * kWarpSize;
          const N updated = multiply_add(-shared.below_diagonal(row, col), known[g], x[i]);
          if (i > half || row > col) x[i] = updated;
        }
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) x[i] = divide(x[i], lane_index() + i * kWarpSize);
}

template <class N, bool ColumnsContiguous>
__global__ void __launch_bounds__(kWarps* kWarpSize, 2)
    trsv_kernel(LowerSystem<N> system, unsigned* next_tile, SolutionExchange<N> exchange) {
  using Tile = Fragment<N, ColumnsContiguous>;
  await_previous_kernel();
  SharedState<N>& shared = *shared_memory<SharedState<N>>();
  if (threadIdx.x == 0) shared.tile = static_cast<int>(atomicInc(next_tile, gridDim.x - 1));
  __syncthreads();
  const int own = shared.tile;
  const int top = own * kEdge;
  const int height = min(kEdge, static_cast<int>(system.l.rows) - top);

  const bool solves = uniform_warp_index() == 0;

  Tile tile;
  tile.for_each([&](N& entry, int i, int j) {
    const int row = Tile::row(i);
    entry = Tile::col(j) < row && row < height ? system.l(top + row, top + Tile::col(j)) : N{};
  });
  N scale[kPerLane];
  N x[kPerLane];
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const int row = Tile::of_lane(i);
    scale[i] = system.diagonal_reciprocal(top + row);
    if (solves) shared.reciprocals[row] = scale[i];
    x[i] = solves && row < height ? conj_if(system.conjugate, system.b(top + row, 0)) : N{};
  }
  const bool subnormal = __any_sync(~0U, system.overflowed(scale[0]) | system.overflowed(scale[1]));
  tile.for_each([&](N entry, int i, int j) {
    if (Tile::col(j) < Tile::row(i)) shared.below_diagonal(Tile::row(i), Tile::col(j)) = entry;
  });

  N sums[Tile::kRows] = {};
#pragma unroll 1
  for (int left = 0; left < own; ++left) {
    tile.for_each([&](N& entry, int i, int j) {
      entry = system.l(top + min(Tile::row(i), height - 1), left * kEdge + Tile::col(j));
    });
    N(&unknowns)[kEdge] = shared.unknowns[left % 2];
    if (solves) exchange.await_tile(left, left + 1 == own, unknowns);
    __syncthreads();
    tile.for_each([&](N entry, int i, int j) {
      sums[i] = multiply_add(entry, unknowns[Tile::col(j)], sums[i]);
    });
  }
#pragma unroll
  for (int i = 0; i < Tile::kRows; ++i) {
    if constexpr (ColumnsContiguous) {
      shared.sums[warp_index()][Tile::row(i)] = sums[i];
    } else {
      const N sum = warp_reduce(sums[i], Sum{});
      if (lane_index() == 0) shared.sums[0][Tile::row(i)] = sum;
    }
  }
  __syncthreads();
  if (!solves) return;

#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
#pragma unroll
    for (int warp = 0; warp < (ColumnsContiguous ? kWarps : 1); ++warp) {
      x[i] = x[i] - shared.sums[warp][Tile::of_lane(i)];
    }
  }
  if (__builtin_expect(subnormal, 0)) {
    solve_diagonal_tile<1, 1>(shared, x, [&](N value, int row) {
      return system.diagonal_divisor(top + row, shared.reciprocals[row]).divide(value);
    });
  } else {
    solve_diagonal_tile<kAtOnce, kWarpSize / kAtOnce>(
        shared, x, [&](N value, int row) { return value * shared.reciprocals[row]; });
  }
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const int row = Tile::of_lane(i);
    if (row >= height) continue;
    exchange.publish(top + row, x[i]);
    system.b(top + row, 0) = conj_if(system.conjugate, x[i]);
  }
}

}  // namespace

template <class N>
void substitute_vectors(Stream& stream, LowerSystem<N> system) {
  const Shape shape{ceil_div(system.l.rows, kEdge), kWarps * kWarpSize, sizeof(SharedState<N>)};
  Scratch* const scratch = stream.scratch();
  for (Index rhs = 0; rhs < system.b.cols; ++rhs, system.b.data += system.b.col_stride) {
    const SolutionExchange<N> exchange{reinterpret_cast<Tagged<N>*>(scratch->messages),
                                       stream.fresh_tags(1)};
    if (std::abs(system.l.row_stride) == 1) {
      launch<trsv_kernel<N, true>>("trsv", stream, shape, system, &scratch->counter, exchange);
    } else {
      launch<trsv_kernel<N, false>>("trsv", stream, shape, system, &scratch->counter, exchange);
    }
  }
}

#define TEPHRA_INSTANTIATE(T) template void substitute_vectors(Stream&, LowerSystem<Number<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
