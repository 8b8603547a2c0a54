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
constexpr int kProductBlocksPerSm = 3;
constexpr int kFar = 1 << 29;

template <class N>
constexpr int kBandRows = kIsComplex<N> ? 64 : 128;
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

// One operand's tiles, one after the other along the depth, which runs down the source or across
// it. Only the entries whose row - col is among the `skews` are read, and the rest are zeros.
template <class N, int Rows, int Cols, bool Down>
class TileStream {
 public:
  TEPHRA_DEVICE TileStream(const Matrix<const N>& source, int top, int left, int steps,
                           bool is_aligned, Range skews = {-kFar, kFar})
      : ld_(source.ld),
        rows_left_(static_cast<int>(source.rows) - top),
        cols_left_(static_cast<int>(source.cols) - left),
        least_skew_(static_cast<int>(skews.begin) - top + left),
        skews_(static_cast<int>(skews.size())) {
    const int rows = Down ? steps * Rows : Rows;
    const int cols = Down ? Cols : steps * Cols;
    is_whole_ = is_aligned && rows <= rows_left_ && cols <= cols_left_ && least_skew_ <= 1 - cols &&
                rows <= least_skew_ + skews_;
    next_ = is_whole_ ? &source(top + row<kPack>(), left + col<kPack>())
                      : &source(top + row<1>(), left + col<1>());
  }

  TEPHRA_DEVICE void fetch(N (&tile)[Cols][Rows + kPadding]) {
    if (is_whole_) {
      copy<kPack>(tile, [](int, int) { return true; });
    } else {
      copy<1>(tile, [&](int i, int j) {
        return (i < rows_left_) & (j < cols_left_) &
               (static_cast<unsigned>(i - j - least_skew_) < static_cast<unsigned>(skews_));
      });
      (Down ? rows_left_ : cols_left_) -= Down ? Rows : Cols;
      least_skew_ += Down ? -Rows : Cols;
    }
    next_ += Down ? Rows : Cols * ld_;
  }

 private:
  static constexpr int kPack = 16 / sizeof(N);

  template <int Pack>
  TEPHRA_DEVICE static int row() {
    return threadIdx.x % (Rows / Pack) * Pack;
  }
  template <int Pack>
  TEPHRA_DEVICE static int col() {
    return threadIdx.x / (Rows / Pack);
  }

  template <int Pack, class IsInside>
  TEPHRA_DEVICE void copy(N (&tile)[Cols][Rows + kPadding], IsInside is_inside) const {
    constexpr int kBytes = Pack * sizeof(N);
    constexpr int kStride = kProductThreads / (Rows / Pack);
    const N* from = next_;
#pragma unroll(Pack == kPack ? Cols : 2)
    for (int step = 0; step < Cols; step += kStride, from += kStride * ld_) {
      const int j = col<Pack>() + step;
      copy_async<kBytes>(&tile[j][row<Pack>()], from, is_inside(row<Pack>(), j) ? kBytes : 0);
    }
  }

  const N* next_;
  Index ld_;
  int rows_left_;
  int cols_left_;
  int least_skew_;
  int skews_;
  bool is_whole_;
};

// A block's sum. Each step starts the copy of its own tiles, and multiplies those of the one
// before.
template <class N, class Wide>
class BandProduct {
 public:
  TEPHRA_DEVICE BandProduct(const HermitianProduct<N>& job, int band) : job_(job), band_(band) {}

  // After a round for each tile comes one for the mirror image of the diagonal tile, and then X.
  TEPHRA_DEVICE void run_round(int round, int first_step, int steps) {
    const bool is_x = round > job_.bands;
    int tile = is_x ? round - job_.bands - 1 : (round == job_.bands ? band_ : round - band_);
    if (tile < 0) tile += job_.bands;
    const int top = band_ * kBandRows<N>;
    const int depth = tile * kBandRows<N> + first_step * kDepth;
    const bool lower = job_.is_lower;
    const bool is_mirrored =
        !is_x && (tile == band_ ? round == job_.bands : (tile > band_) == lower);
    TileStream<N, kDepth, kBand, true> right(is_x ? job_.c : job_.v, depth, 0, steps,
                                             job_.is_aligned);
    const auto run = [&](auto left, auto target) {
#pragma unroll 1
      for (int step = 0; step < steps; ++step) {
        await_copies<0>();
        __syncthreads();
        ProductStage<N>& vacant = shared_memory<ProductStage<N>>()[1 - ready_];
        left.fetch(vacant.*target);
        right.fetch(vacant.right);
        commit_copies();
        multiply();
        ready_ = 1 - ready_;
        pending_ = is_mirrored ? Pending::mirrored : Pending::direct;
      }
    };
    if (is_mirrored) {
      run(TileStream<N, kDepth, kBandRows<N>, true>(job_.a, depth, top, steps, job_.is_aligned,
                                                    lower ? Range{1, kFar} : Range{-kFar, 0}),
          &ProductStage<N>::mirrored);
    } else {
      run(TileStream<N, kBandRows<N>, kDepth, false>(
              is_x ? job_.x : job_.a, top, depth, steps, job_.is_aligned,
              {is_x || !lower ? -kFar : 0, is_x || lower ? kFar : 1}),
          &ProductStage<N>::direct);
    }
  }

  TEPHRA_DEVICE void finish(int slice) {
    await_copies<0>();
    __syncthreads();
    multiply();
    admit_next_kernel();
    const Index row = Index{band_} * kBandRows<N> + warp_index() * kWarpRows;
    sum_.for_each_in(&job_.y(row, 0) + slice * job_.slice_stride, 1, job_.y.ld,
                     [&](Wide entry, N* stored, int i, int j) {
                       if ((row + i < job_.y.rows) & (j < job_.y.cols)) *stored = convert<N>(entry);
                     });
  }

 private:
  static constexpr int kDepth = kStepDepth<N>;
  static constexpr int kWarpRows = kBandRows<N> / kProductWarps;

  using Tile = WarpTile<Wide, kWarpRows, kBand>;
  enum class Pending { nothing, direct, mirrored };

  TEPHRA_DEVICE void multiply() {
    const ProductStage<N>& stage = shared_memory<ProductStage<N>>()[ready_];
    const int top = warp_index() * kWarpRows;
    const auto add = [&](auto left) {
#pragma unroll(kUsesMma <Wide> ? kDepth : 1)
      for (int first = 0; first < kDepth; first += Tile::kDepth) {
        sum_.add_product([&](int i, int k) { return convert<Wide>(left(top + i, k)); },
                         [&](int k, int j) { return convert<Wide>(stage.right[j][k]); }, first);
      }
    };
    if (pending_ == Pending::mirrored) {
      add([&](int i, int k) { return conjugated(stage.mirrored[i][k]); });
    } else if (pending_ == Pending::direct) {
      add([&](int i, int k) { return stage.direct[k][i]; });
    }
  }

  const HermitianProduct<N>& job_;
  int band_;
  int ready_ = 0;
  Pending pending_ = Pending::nothing;
  Tile sum_{};
};

template <class N, class Wide>
__global__ void __launch_bounds__(kProductThreads, kProductBlocksPerSm)
    hermitian_product_kernel(const __grid_constant__ HermitianProduct<N> job) {
  constexpr int kRound = kStepsPerRound<N>;
  const int slice = blockIdx.x / job.bands;
  const int end = min((slice + 1) * job.slice_steps, job.steps);
  BandProduct<N, Wide> product(job, blockIdx.x % job.bands);
  await_previous_kernel();
  for (int step = slice * job.slice_steps; step < end;) {
    const int steps = min(kRound - step % kRound, end - step);
    product.run_round(step / kRound, step % kRound, steps);
    step += steps;
  }
  product.finish(slice);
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
  const Shape shape{bands * slices, kProductThreads, 2 * sizeof(ProductStage<N>)};
  stream.card().has_fast_double_mma()
      ? launch<hermitian_product_kernel<N, DoubleOf<N>>>("hemm", stream, shape, job)
      : launch<hermitian_product_kernel<N, N>>("hemm", stream, shape, job);
  if (slices == 1) return;
  launch<sum_few_slices_kernel<N>>("hemm's sum", stream, {ceil_div(entries, 256), 256},
                                   static_cast<const N*>(partials), narrow(slices), to_matrix(y));
}

#define TEPHRA_INSTANTIATE(T)                                                              \
  template void hermitian_product(Stream&, Uplo, DeviceView<const T>, DeviceView<const T>, \
                                  DeviceView<const T>, DeviceView<const T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
