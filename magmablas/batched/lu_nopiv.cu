// LU without pivoting that replaces tiny pivots, for members of varying size with at most kTile
// rows and columns. A warp takes a member, and a lane holds a row.
#include "magmablas/batched/teams.cuh"
#include "magmablas/device/pivot.cuh"

namespace tephra::magmablas::batched {
namespace {

// The registers shift by one after each column, so the loop need not be unrolled.
template <class N>
__global__ void __launch_bounds__(kWarpSize)
    lu_nopiv_kernel(VaryingBatch<N> batch, PivotTolerances<RealOf<N>> tolerances,
                    BatchReport report) {
  for_each_in_class({0, kTile<N>}, batch, [&](Index member) {
    const Matrix<N> a = member_of(alone(batch, member), 0);
    const RealOf<N> tolerance = tolerances[member];
    const int row = lane_index();
    const int cols = static_cast<int>(a.cols);
    const int steps = static_cast<int>(min(a.rows, a.cols));
    N x[kTile<N>];
    load_line(x, &a(row, 0), a.ld, row < a.rows ? cols : 0);
    int replaced = 0;
    int failure = 0;
#pragma unroll 1
    for (int col = 0; col < steps; ++col) {
      N pivot = from_lane(x[0], col);
      if (magnitude(pivot) < tolerance) {
        pivot = from_real<N>(real_part(pivot) < 0 ? -tolerance : tolerance);
        ++replaced;
      }
      if (failure == 0 && !(magnitude(pivot) > 0)) failure = col + 1;
      const N entry = row < col ? x[0] : row == col ? pivot : make_divisor(pivot).divide(x[0]);
      if (row < a.rows) store_global(&a(row, col), entry);
#pragma unroll
      for (int k = 1; k < kTile<N>; ++k) {
        if (k % kStep == 1 && col + k >= cols) break;
        const N above = from_lane(x[k], col);
        x[k - 1] = row > col ? multiply_add(-entry, above, x[k]) : x[k];
      }
    }
    store_line(x, &a(row, steps), a.ld, row < a.rows ? cols - steps : 0);
    if (row == 0) tolerances.note(report, member, replaced, failure);
  });
}

}  // namespace

template <Scalar T>
void varying_lu_nopiv(Stream& stream, VaryingBatch<T> a, PivotTolerances<Real<T>> tolerances,
                      BatchReport report) {
  launch_batch<lu_nopiv_kernel<Number<T>>>("vbatched LU", stream,
                                           team_shape(stream, a.count(), 1, kWarpSize),
                                           to_numbers(a), tolerances, report);
}

#define TEPHRA_INSTANTIATE(T) \
  template void varying_lu_nopiv(Stream&, VaryingBatch<T>, PivotTolerances<Real<T>>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
