// The sizes of a matrix's rows, and of the columns of a residual and a solution. A block takes 32
// rows, or one column. There is no limit on the size.
#include "magmablas/device/grid.cuh"
#include "magmablas/refinement/scales.cuh"

namespace tephra::magmablas::refinement {
namespace {

constexpr int kMeasureWarps = 16;
constexpr int kMeasureThreads = kMeasureWarps * kWarpSize;

template <class N>
TEPHRA_DEVICE double modulus_of(N x) {
  if constexpr (kIsComplex<N>) {
    return hypot(x.re, x.im);
  } else {
    return fabs(x);
  }
}

struct RowSize {
  double sum;
  double largest;
};

TEPHRA_DEVICE RowSize joined(RowSize x, RowSize y) {
  return {x.sum + y.sum, fmax(x.largest, y.largest)};
}

// Of the entries first, first + step, ... before `end`, in a line whose entries lie `stride` apart.
template <class N>
TEPHRA_DEVICE RowSize measure_line(const N* line, Index stride, double factor, Diagonal weights,
                                   Index first, Index end, int step) {
  constexpr int kBatch = 8;  // entries that a thread loads at once
  RowSize total{};
  for (Index j = first; j < end; j += kBatch * step) {
    const auto count = static_cast<int>(std::min(ceil_div(end - j, step), Index{kBatch}));
    N batch[kBatch];
    load_line(batch, line + j * stride, step * stride, count);
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      const double size = k < count ? modulus_of(batch[k] * factor * weights(j + k * step)) : 0;
      total = joined(total, {size, size});
    }
  }
  return total;
}

// The j for which entry (i, j) of the matrix is stored in row i, or else in column i. A triangle's
// diagonal is in neither.
TEPHRA_DEVICE Range stored_in(bool row, Part form, Op op, Index i, Index order) {
  if (form == Part::all) return {0, row == (op == Op::none) ? order : 0};
  return row == (form == Part::lower) ? Range{0, i} : Range{i + 1, order};
}

// What each warp found in the stored rows, and last what was found in the stored columns.
using RowSizes = RowSize[kMeasureWarps + 1][kWarpSize];

// A warp reads a stored row with one lane and a stored column with all, so that its loads are
// contiguous in both.
template <class N>
__global__ void __launch_bounds__(kMeasureThreads)
    rows_kernel(Part form, Op op, Matrix<const N> a, double factor, Diagonal weights, double* sums,
                double* scales) {
  await_previous_kernel();
  auto& found = *shared_memory<RowSizes>();
  const Index top = Index{blockIdx.x} * kWarpSize;
  const Index row = top + lane_index();
  if (row < a.rows) {
    const Range cols = stored_in(true, form, op, row, a.rows);
    // The warps deal out the columns by their number, whichever row they are in.
    const Index first = cols.begin + ((warp_index() - cols.begin) & (kMeasureWarps - 1));
    found[warp_index()][lane_index()] =
        measure_line(&a(row, 0), a.ld, factor, weights, first, cols.end, kMeasureWarps);
  }
  for (int k = warp_index(); k < kWarpSize && top + k < a.rows; k += kMeasureWarps) {
    const Range rows = stored_in(false, form, op, top + k, a.rows);
    const RowSize own = measure_line(&a(0, top + k), 1, factor, weights, rows.begin + lane_index(),
                                     rows.end, kWarpSize);
    const RowSize all = reduce_lanes(own, [](RowSize x, RowSize y) { return joined(x, y); });
    if (lane_index() == 0) found[kMeasureWarps][k] = all;
  }
  __syncthreads();
  if (warp_index() > 0 || row >= a.rows) return;

  RowSize total{};
  for (const auto& part : found) total = joined(total, part[lane_index()]);
  total.largest /= factor;
  if (form != Part::all) {
    const double diagonal = fabs(real_part(a(row, row)));
    total = {total.sum + diagonal * factor * weights(row), sqrt(diagonal)};
  }
  sums[row] = total.sum;
  scales[row] = normalizer(total.largest);
}

template <class N>
__global__ void __launch_bounds__(kMeasureThreads)
    columns_kernel(Matrix<const N> r, Matrix<const N> x, Diagonal rows, Diagonal cols,
                   ColumnSizes* sizes) {
  await_previous_kernel();
  const auto size_of = [](N entry) {
    return fmin(modulus_of(entry), std::numeric_limits<double>::infinity());  // also for a NaN
  };
  const auto larger = [](ColumnSizes p, ColumnSizes q) {
    return ColumnSizes{fmax(p.residual, q.residual), fmax(p.solution, q.solution),
                       fmax(p.scaled_residual, q.scaled_residual),
                       fmax(p.scaled_solution, q.scaled_solution)};
  };
  ColumnSizes found{};
  for (Index i = threadIdx.x; i < r.rows; i += kMeasureThreads) {
    const double residual = size_of(r(i, blockIdx.x));
    const double solution = size_of(x(i, blockIdx.x));
    found = larger(found, {residual, solution, residual * rows(i), solution / cols(i)});
  }
  found = block_reduce(found, larger, shared_memory<ColumnSizes>());
  if (threadIdx.x == 0) sizes[blockIdx.x] = found;
}

}  // namespace

template <Scalar T>
void measure_rows(Stream& stream, Part form, Op op, DeviceView<const T> a, double factor,
                  Scales weights, DeviceView<double> sums, DeviceView<double> scales) {
  launch<rows_kernel<Number<T>>>(
      "sizes of rows", stream, {ceil_div(a.rows(), kWarpSize), kMeasureThreads, sizeof(RowSizes)},
      form, op, to_matrix(a), factor, Diagonal(weights), sums.data(), scales.data());
}

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> r, DeviceView<const T> x, Scales rows,
                     Scales cols, DeviceView<ColumnSizes> sizes) {
  launch<columns_kernel<Number<T>>>(
      "sizes of columns", stream, {r.cols(), kMeasureThreads, kMeasureWarps * sizeof(ColumnSizes)},
      to_matrix(r), to_matrix(x), Diagonal(rows), Diagonal(cols), sizes.data());
}

#define TEPHRA_INSTANTIATE(T)                                                                      \
  template void measure_rows(Stream&, Part, Op, DeviceView<const T>, double, Scales,               \
                             DeviceView<double>, DeviceView<double>);                              \
  template void measure_columns(Stream&, DeviceView<const T>, DeviceView<const T>, Scales, Scales, \
                                DeviceView<ColumnSizes>);
TEPHRA_FOR_EACH_DOUBLE(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::refinement
