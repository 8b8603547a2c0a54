// All the outputs of a QR leaf from unblocked_qr, for the inputs that the fast kernel cannot hold.
#pragma once

#include "magmablas/device/unblocked_qr.cuh"
#include "magmablas/qr_householder.cuh"

namespace tephra::magmablas {

// The threads of the block share the calls of visit(row, col).
template <class N, class Visit>
TEPHRA_DEVICE void for_each_entry(Matrix<N> a, Visit visit) {
  const int rows = static_cast<int>(a.rows);
#pragma unroll 1
  for (int entry = static_cast<int>(threadIdx.x); entry < rows * a.cols; entry += blockDim.x) {
    visit(entry % rows, entry / rows);
  }
}

// By one block. The last chunk of a tall leaf may have fewer rows than columns, and the outputs
// for its missing rows are left as they are.
template <class N>
TEPHRA_DEVICE void factor_unblocked(const Householder<N>& job) {
  constexpr int kAtOnce = 8;
  const Stacked<N> a{job.top, job.below};
  unblocked_qr<kAtOnce, Threads::block>(a, job.tau);
  for_each_entry(job.top, [&](int row, int col) {
    const N entry = job.top(row, col);
    if (job.r.data != nullptr) job.r(row, col) = col < row ? N{} : entry;
    if (job.v_top.data != nullptr) {
      job.v_top(row, col) = col < row ? entry : from_real<N>(col == row);
    }
  });
  if (job.v_below.data != nullptr) {
    for_each_entry(job.below,
                   [&](int row, int col) { job.v_below(row, col) = job.below(row, col); });
  }
  if (job.gram.data == nullptr) return;
#pragma unroll 1
  for (int row = 1; row < job.top.rows; ++row) {
#pragma unroll 1
    for (int col = warp_index(); col < row; col += blockDim.x / kWarpSize) {
      const N product = reflector_product<kAtOnce>(a, row, col);
      if (lane_index() == 0) job.gram(row, col) = product;
    }
  }
}

}  // namespace tephra::magmablas
