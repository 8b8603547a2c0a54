// Applies the transformations of diagonal windows in place. A block copies a strip of 32 lines of
// one window's rows or columns to shared memory, and each warp multiplies it by 16 columns of U.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/warp_tile.cuh"
#include "magmablas/schur/bulge_chase.hpp"

namespace tephra::magmablas {
namespace window_transforms {

constexpr int kStrip = 32;
constexpr int kSlab = 16;   // columns of U for a warp
constexpr int kChunk = 32;  // of the depth
constexpr int kMostThreads = kWidestWindow / kSlab * kWarpSize;

// Hopper's tensor cores are faster in double precision than its plain arithmetic is in single.
template <class N>
using Wide = std::conditional_t<TEPHRA_ARCH == 900, DoubleOf<N>, N>;

constexpr int strips(Range lines) {
  return lines.empty() ? 0 : narrow(ceil_div(lines.size(), kStrip));
}
constexpr int depth_of(Index order) { return narrow(round_up(order, kChunk)); }

template <class N>
struct Job {
  Windows windows;
  Reach reach;
  Matrix<const N> u;
  Matrix<N> h;
  Matrix<N> z;

  constexpr int blocks_per_window() const {
    return strips(reach.columns) + strips(reach.rows) + strips({0, z.rows});
  }
};

// A <- U' A or A U.
template <bool Left, class N>
TEPHRA_DEVICE void transform_strip(Matrix<const N> u, Matrix<N> a) {
  const int order = narrow(u.rows);
  const int depth = depth_of(order);
  const int rows = narrow(a.rows);
  const int cols = narrow(a.cols);
  const int ld = (Left ? depth : kStrip) + kPadding;
  N* const strip = shared_memory<N>();
  const int warps = static_cast<int>(blockDim.x) / kWarpSize;
  for (int i = lane_index(); i < (Left ? depth : kStrip); i += kWarpSize) {
    const int valid = i < rows ? cols : 0;
    const N* from = &a(i, warp_index());
#pragma unroll 4
    for (int j = warp_index(); j < (Left ? kStrip : depth); j += warps, from += warps * a.ld)
      copy_async<sizeof(N)>(strip + i + j * ld, from, j < valid ? sizeof(N) : 0);
  }
  commit_copies();
  await_copies<0>();
  __syncthreads();

  const int slab = uniform_warp_index() * kSlab;
  if (slab >= order) return;
  const auto of_u = [&](int k, int j) {
    const N* const column = &u(0, min(slab + j, order - 1));
    return convert<Wide<N>>(k < order ? conj_if(Left, column[k]) : N{});
  };
  const auto of_a = [&](int i, int j) { return convert<Wide<N>>(strip[i + j * ld]); };
  WarpTile<Wide<N>, Left ? kSlab : kStrip, Left ? kStrip : kSlab> tile{};
  for (int from = 0; from < order; from += kChunk) {
    if constexpr (Left) {
      tile.template add_products<kChunk>([&](int i, int k) { return of_u(from + k, i); },
                                         [&](int k, int j) { return of_a(from + k, j); });
    } else {
      tile.template add_products<kChunk>([&](int i, int k) { return of_a(i, from + k); },
                                         [&](int k, int j) { return of_u(from + k, j); });
    }
  }
  admit_next_kernel();
  const int top = Left ? slab : 0;
  const int left = Left ? 0 : slab;
  tile.for_each_in(&a(top, left), 1, a.ld, [&](Wide<N> sum, N* entry, int i, int j) {
    if (top + i < rows && left + j < cols) *entry = convert<N>(sum);
  });
}

template <class N>
__global__ void __launch_bounds__(kMostThreads)
    transform_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  const int which = static_cast<int>(blockIdx.x) / job.blocks_per_window();
  int strip = static_cast<int>(blockIdx.x) % job.blocks_per_window();
  const Range window = job.windows.rows[which];
  const Index order = window.size();
  const Matrix<const N> u = job.u.block(0, which * job.u.rows, order, order);
  const auto own_lines = [&](Range all) {
    return all.piece(all.begin + Index{strip} * kStrip, kStrip);
  };

  if (strip < strips(job.reach.columns)) {
    const Range lines = own_lines(job.reach.beside(window));
    if (!lines.empty())
      transform_strip<true>(u, job.h.block(window.begin, lines.begin, order, lines.size()));
    return;
  }
  strip -= strips(job.reach.columns);
  const bool is_z = strip >= strips(job.reach.rows);
  if (is_z) strip -= strips(job.reach.rows);
  const Range lines = own_lines(is_z ? Range{0, job.z.rows} : job.reach.above(window));
  if (!lines.empty())
    transform_strip<false>(
        u, (is_z ? job.z : job.h).block(lines.begin, window.begin, lines.size(), order));
}

}  // namespace window_transforms

template <Scalar T>
void transform_windows(Stream& stream, const Windows& windows, DeviceView<const T> u, Reach reach,
                       DeviceView<T> h, DeviceView<T> z) {
  namespace own = window_transforms;
  using N = Number<T>;
  const own::Job<N> job{windows, reach, to_matrix(u), to_matrix(h), to_matrix(z)};
  launch<own::transform_kernel<N>>("transform_windows", stream,
                                   {Index{windows.count} * job.blocks_per_window(),
                                    narrow(ceil_div(u.rows(), own::kSlab)) * kWarpSize,
                                    sizeof(N) * own::depth_of(u.rows()) * (own::kStrip + kPadding)},
                                   job);
}

#define TEPHRA_INSTANTIATE(T)                                                          \
  template void transform_windows(Stream&, const Windows&, DeviceView<const T>, Reach, \
                                  DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
