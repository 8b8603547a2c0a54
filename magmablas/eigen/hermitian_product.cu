// Y <- A V + X C, for a Hermitian A of which one triangle is stored, and at most 32 columns of V.
// A block takes a band of rows and a slice of the depth, and slices are summed in a fixed order.
//
// Each tile of the triangle serves two bands. In round t, band i takes tile (t - i), so band (t -
// i) takes tile i at the same time, and one of the two finds it in the L2 cache.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/warp_tile.cuh"
#include "magmablas/eigen/eigen.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kProductWarps = 4;
constexpr int kProductThreads = kProductWarps * kWarpSize;
constexpr int kProductBlocksPerSm = 4;

template <class N>
constexpr int kBandRows = sizeof(N) == 16 ? 64 : 128;
template <class N>
constexpr int kStepDepth = 128 / sizeof(N);
template <class N>
constexpr int kStepsPerRound = kBandRows<N> / kStepDepth<N>;

template <class N>
struct HermitianProduct {
  bool is_lower;
  Matrix<const N> a;
  Matrix<const N> v;
  Matrix<const N> x;
  Matrix<const N> c;
  bool is_aligned;  // all four, to 16 bytes
  int bands;
  int steps;
  int slice_steps;
  Matrix<N> y;
  Index slice_stride;
};

template <class N>
struct alignas(16) ProductStage {
  union {
    N direct[kStepDepth<N>][kBandRows<N> + kPadding];
    N mirrored[kBandRows<N>][kStepDepth<N> + kPadding];
  };
  N right[kBand][kStepDepth<N> + kPadding];
};

// Starts to copy the tile at (top, left), with zeros outside the source and where row - col is not
// among the `skews`.
template <class N, int Cols, int Ld>
TEPHRA_DEVICE void fetch_tile(N (&tile)[Cols][Ld], Matrix<const N> source, int top, int left,
                              bool is_aligned, Range skews = {-(1 << 30), 1 << 30}) {
  constexpr int kRows = Ld - kPadding;
  const auto copy = [&](auto pack, auto is_inside) {
    constexpr int kRun = kRows / pack;
    const int i = static_cast<int>(threadIdx.x) % kRun * pack;
    const int j = static_cast<int>(threadIdx.x) / kRun;
    const N* from = &source(top + i, left + j);
#pragma unroll
    for (int step = 0; step < Cols; step += kProductThreads / kRun) {
      constexpr int kBytes = pack * sizeof(N);
      copy_async<kBytes>(&tile[j + step][i], from,
                         is_inside(top + i, left + j + step) ? kBytes : 0);
      from += kProductThreads / kRun * source.ld;
    }
  };
  if (is_aligned && top + kRows <= source.rows && left + Cols <= source.cols &&
      top - left - Cols + 1 >= skews.begin && top + kRows - left <= skews.end) {
    return copy(std::integral_constant<int, 16 / sizeof(N)>{}, [](int, int) { return true; });
  }
  const int rows = static_cast<int>(source.rows);
  const int cols = static_cast<int>(source.cols);
  const int least = static_cast<int>(skews.begin);
  const int end = static_cast<int>(skews.end);
  copy(std::integral_constant<int, 1>{}, [&](int row, int col) {
    return (row < rows) & (col < cols) & (row - col >= least) & (row - col < end);
  });
}

// After the rounds comes one for the mirror image of the band's diagonal tile, and then X.
// Returns whether the tile is mirrored.
template <class N>
TEPHRA_DEVICE bool fetch_step(const HermitianProduct<N>& job, int band, int step,
                              ProductStage<N>& stage) {
  constexpr Index kFar = 1 << 30;
  const int round = step / kStepsPerRound<N>;
  const int top = band * kBandRows<N>;
  const bool is_x = round > job.bands;
  int tile = is_x ? round - job.bands - 1 : (round == job.bands ? band : round - band);
  if (tile < 0) tile += job.bands;
  const int depth = tile * kBandRows<N> + step % kStepsPerRound<N> * kStepDepth<N>;
  const bool is_mirrored =
      !is_x && (tile == band ? round == job.bands : (tile > band) == job.is_lower);
  if (is_mirrored) {
    fetch_tile(stage.mirrored, job.a, depth, top, job.is_aligned,
               job.is_lower ? Range{1, kFar} : Range{-kFar, 0});
  } else {
    fetch_tile(stage.direct, is_x ? job.x : job.a, top, depth, job.is_aligned,
               {is_x || !job.is_lower ? -kFar : 0, is_x || job.is_lower ? kFar : 1});
  }
  fetch_tile(stage.right, is_x ? job.c : job.v, depth, 0, job.is_aligned);
  commit_copies();
  return is_mirrored;
}

template <class N>
__global__ void __launch_bounds__(kProductThreads, kProductBlocksPerSm)
    hermitian_product_kernel(const __grid_constant__ HermitianProduct<N> job) {
  constexpr int kWarpRows = kBandRows<N> / kProductWarps;
  ProductStage<N>* const stages = shared_memory<ProductStage<N>>();
  const int band = blockIdx.x % job.bands;
  const int slice = blockIdx.x / job.bands;
  const int first = slice * job.slice_steps;
  const int end = min(first + job.slice_steps, job.steps);
  const int top = warp_index() * kWarpRows;
  WarpTile<N, kWarpRows, kBand> sum{};
  await_previous_kernel();
  bool next_is_mirrored = false;
  for (int step = first - 1; step < end; ++step) {
    const bool is_mirrored = next_is_mirrored;
    await_copies<0>();
    __syncthreads();
    if (step + 1 < end) next_is_mirrored = fetch_step(job, band, step + 1, stages[(step + 1) & 1]);
    if (step < first) continue;
    const ProductStage<N>& stage = stages[step & 1];
    const auto right = [&](int k, int j) { return stage.right[j][k]; };
    if (is_mirrored) {
      sum.template add_products<kStepDepth<N>>(
          [&](int i, int k) { return conjugated(stage.mirrored[top + i][k]); }, right);
    } else {
      sum.template add_products<kStepDepth<N>>(
          [&](int i, int k) { return stage.direct[k][top + i]; }, right);
    }
  }
  admit_next_kernel();
  const Index row = Index{band} * kBandRows<N> + top;
  sum.for_each_in(&job.y(row, 0) + slice * job.slice_stride, 1, job.y.ld,
                  [&](N entry, N* stored, int i, int j) {
                    if ((row + i < job.y.rows) & (j < job.y.cols)) *stored = entry;
                  });
}

// A thread takes an entry.
template <class N>
__global__ void sum_few_slices_kernel(const N* slices, int count, Matrix<N> y) {
  await_previous_kernel();
  admit_next_kernel();
  const int entries = static_cast<int>(y.rows * y.cols);
  const int entry = blockIdx.x * blockDim.x + threadIdx.x;
  if (entry >= entries) return;
  N sum{};
#pragma unroll 4
  for (int slice = 0; slice < count; ++slice) sum = sum + slices[slice * entries + entry];
  y(entry % static_cast<int>(y.rows), entry / static_cast<int>(y.rows)) = sum;
}

}  // namespace

template <Scalar T>
void hermitian_product(Stream& stream, Uplo uplo, DeviceView<const T> a, DeviceView<const T> v,
                       DeviceView<const T> x, DeviceView<const T> c, DeviceView<T> y) {
  using N = Number<T>;
  const Index bands = ceil_div(a.rows(), kBandRows<N>);
  const Index steps = (bands + 1) * kStepsPerRound<N> + ceil_div(x.cols(), kStepDepth<N>);
  const Index entries = y.rows() * y.cols();
  const Index wanted = std::min({Index{stream.card().multiprocessors} * kProductBlocksPerSm / bands,
                                 steps / 4, Scratch::kPartialBytes / (entries * Index{sizeof(N)})});
  const Index slice_steps = ceil_div(steps, std::max<Index>(wanted, 1));
  const Index slices = ceil_div(steps, slice_steps);
  N* const partials = reinterpret_cast<N*>(stream.scratch()->partials);
  const HermitianProduct<N> job{
      .is_lower = uplo == Uplo::lower,
      .a = to_matrix(a),
      .v = to_matrix(v),
      .x = to_matrix(x),
      .c = to_matrix(c),
      .is_aligned = is_aligned(a) && is_aligned(v) && is_aligned(x) && is_aligned(c),
      .bands = narrow(bands),
      .steps = narrow(steps),
      .slice_steps = narrow(slice_steps),
      .y = slices > 1 ? Matrix<N>{partials, y.rows(), y.cols(), y.rows()} : to_matrix(y),
      .slice_stride = entries};
  launch<hermitian_product_kernel<N>>(
      "hemm", stream, {bands * slices, kProductThreads, 2 * sizeof(ProductStage<N>)}, job);
  if (slices == 1) return;
  launch<sum_few_slices_kernel<N>>("hemm's sum", stream, {ceil_div(entries, 256), 256},
                                   static_cast<const N*>(partials), narrow(slices), to_matrix(y));
}

#define TEPHRA_INSTANTIATE(T)                                                              \
  template void hermitian_product(Stream&, Uplo, DeviceView<const T>, DeviceView<const T>, \
                                  DeviceView<const T>, DeviceView<const T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
