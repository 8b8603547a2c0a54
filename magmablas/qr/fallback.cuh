// What one block does with a QR leaf, or a chunk of one, that the fast kernel cannot take.
#pragma once

#include "magmablas/device/pivot.cuh"
#include "magmablas/device/unblocked_qr.cuh"
#include "magmablas/qr/householder.cuh"

namespace tephra::magmablas {

inline constexpr int kLoadedAtOnce = 8;

// The threads of the block share the calls of visit(row, col).
template <class N, class Visit>
TEPHRA_DEVICE void for_each_entry(Matrix<N> a, Visit visit) {
  const int rows = static_cast<int>(a.rows);
#pragma unroll 1
  for (int entry = static_cast<int>(threadIdx.x); entry < rows * a.cols; entry += blockDim.x) {
    visit(entry % rows, entry / rows);
  }
}

// A chunk that is no taller than wide is its own R, with the identity for Q.
template <class N>
TEPHRA_DEVICE void keep_unfactored(const Householder<N>& job) {
  for_each_entry(job.r.block(0, 0, job.top.cols, job.top.cols), [&](int row, int col) {
    job.r(row, col) = row < job.top.rows ? job.top(row, col) : N{};
    job.gram(row, col) = N{};
    if (row < job.top.rows) job.top(row, col) = N{};
    if (col == 0) job.tau[row] = N{};
  });
}

// A chunk's reflectors pivot on other rows than LAPACK's would. If its rows differ much in weight,
// they can swamp a light row with a heavy one where LAPACK's do not. Column pivoting prevents that.
inline constexpr int kMaxGrowth = 16;

// By one warp. Whether each row of the leaf's top square is about as heavy as a chunk, as it is
// when rows are sorted by weight. If one is not, LAPACK swamps that row too.
template <class N>
TEPHRA_DEVICE bool outweighs(Matrix<N> leaf_top, RealOf<N> heaviest) {
  constexpr int kSlack = 1024;  // a stack of triangles has heavier rows than its matrix
  RealOf<N> weight = 0;
#pragma unroll 4
  for (int col = 0; col < leaf_top.cols; ++col) {
    weight = fmax(weight, magnitude(leaf_top(min(Index{lane_index()}, leaf_top.rows - 1), col)));
  }
  return __all_sync(~0U, weight >= heaviest / kSlack);
}

// Exchanges column j with the later one that has the largest remainder, and returns that one.
// `sizes` is in shared memory.
template <class N>
TEPHRA_DEVICE int bring_largest_column(const Stacked<N>& a, int j, RealOf<N>* sizes) {
  __syncthreads();
#pragma unroll 1
  for (int col = j + warp_index(); col < a.top.cols; col += blockDim.x / kWarpSize) {
    const RealOf<N> size = largest_from<kLoadedAtOnce>(a, j, col);
    if (lane_index() == 0) sizes[col] = size;
  }
  __syncthreads();
  int best = j;
  for (int col = j + 1; col < a.top.cols; ++col) best = sizes[col] > sizes[best] ? col : best;
  for (Index row = threadIdx.x; row < a.top.rows + a.below.rows; row += blockDim.x) {
    const Matrix<N> line = row < a.top.rows ? a.top.block(row, 0, 1, a.top.cols)
                                            : a.below.block(row - a.top.rows, 0, 1, a.top.cols);
    const N kept = line(0, j);
    line(0, j) = line(0, best);
    line(0, best) = kept;
  }
  __syncthreads();
  return best;
}

// Gives all of the job's outputs. A chunk has its columns pivoted, and put back in order in its R.
// `sizes` has room for a row, in shared memory.
template <class N>
TEPHRA_DEVICE void factor_unblocked(const Householder<N>& job, RealOf<N>* sizes) {
  const Stacked<N> a{job.top, job.below};
  int position = lane_index();  // of the column that began at this lane's
  unblocked_qr<kLoadedAtOnce, Threads::block>(a, job.tau, [&](int j) {
    if (job.is_chunk()) position = after_swap(position, j, bring_largest_column(a, j, sizes));
  });
  for (int row = warp_index(); row < job.top.rows; row += blockDim.x / kWarpSize) {
    const int col = lane_index();
    if (col >= job.top.cols) break;
    const N entry = job.top(row, position);
    if (job.is_chunk()) job.r(row, col) = position < row ? N{} : entry;
    if (job.v_top.data != nullptr) {
      job.v_top(row, col) = col < row ? entry : from_real<N>(col == row);
    }
  }
  if (job.v_below.data != nullptr) {
    for_each_entry(job.below,
                   [&](int row, int col) { job.v_below(row, col) = job.below(row, col); });
  }
  if (job.gram.data == nullptr) return;
#pragma unroll 1
  for (int row = 1; row < job.top.rows; ++row) {
#pragma unroll 1
    for (int col = warp_index(); col < row; col += blockDim.x / kWarpSize) {
      const N product = reflector_product<kLoadedAtOnce>(a, row, col);
      if (lane_index() == 0) job.gram(row, col) = product;
    }
  }
}

}  // namespace tephra::magmablas
