// Chases a chain of bulges through a diagonal window of a Hessenberg matrix, and accumulates the
// transformation. One block holds both in shared memory, which limits the window's order. Each warp
// has a bulge. In a step all warps reflect their own rows, and after a barrier their own columns.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/schur/bulge_chase.hpp"

namespace tephra::magmablas {
namespace bulge_chase {

constexpr int kMostThreads = kMaxBulges * kWarpSize;

// An odd leading dimension spreads a row over the banks.
constexpr int padded(int order) { return order | 1; }

template <class N>
constexpr std::size_t shared_bytes(Index order) {
  return 2 * sizeof(N) * order * padded(narrow(order));
}

template <class N>
struct Window {
  N* data;
  int ld;

  constexpr N& operator()(int row, int col) const { return data[row + col * ld]; }
};

template <class N>
__global__ void __launch_bounds__(kMostThreads, 1)
    chase_chain_kernel(const BulgeChain<RealOf<N>> chain, Matrix<N> window, Matrix<N> product) {
  await_previous_kernel();
  const int order = static_cast<int>(window.rows);
  const int lane = lane_index();
  const int bulge = warp_index();
  const Window<N> h{shared_memory<N>(), padded(order)};
  const Window<N> u{h.data + order * h.ld, h.ld};
  const ShiftPair<RealOf<N>> shifts = chain.shifts[bulge];

  for (int j = bulge; j < order; j += chain.bulges) {
    for (int i = lane; i < order; i += kWarpSize) {
      h(i, j) = window(i, j);
      u(i, j) = from_real<N>(i == j ? 1 : 0);
    }
  }
  __syncthreads();

  for (int step = 0; step < chain.steps; ++step) {
    const int k = chain.column(bulge, step);
    const bool is_inside = is_bulge_inside(k, order);
    BulgeReflector<N, RealOf<N>> reflector;
    if (is_inside) {
      reflector = {h, order, k, shifts};
      __syncwarp();  // every lane has read the bulge
      if (lane == 0) reflector.clear_bulge(h);
      for (int j = k + 1 + lane; j < order; j += kWarpSize) reflector.reflect_column(h, j);
    }
    __syncthreads();
    if (is_inside) {
      const int rows = reflector.rows_reached(order);
      for (int i = lane; i < rows; i += kWarpSize) reflector.reflect_row(h, i);
      for (int i = lane; i < order; i += kWarpSize) reflector.reflect_row(u, i);
    }
    __syncthreads();
  }

  for (int j = bulge; j < order; j += chain.bulges) {
    for (int i = lane; i < order; i += kWarpSize) {
      window(i, j) = h(i, j);
      product(i, j) = u(i, j);
    }
  }
}

}  // namespace bulge_chase

template <Scalar T>
Index max_bulges(const Capabilities& card) {
  const auto room = static_cast<std::size_t>(card.shared_bytes);
  Index bulges = kMaxBulges;
  while (bulges > 1 && bulge_chase::shared_bytes<T>(window_of_chain(bulges)) > room) --bulges;
  return bulges;
}

template <Scalar T>
void chase_chain(Stream& stream, const BulgeChain<Real<T>>& chain, DeviceView<T> h,
                 DeviceView<T> u) {
  launch<bulge_chase::chase_chain_kernel<Number<T>>>(
      "chase_bulges", stream, {1, chain.bulges * kWarpSize, bulge_chase::shared_bytes<T>(h.rows())},
      chain, to_matrix(h), to_matrix(u));
}

#define TEPHRA_INSTANTIATE(T)                        \
  template Index max_bulges<T>(const Capabilities&); \
  template void chase_chain(Stream&, const BulgeChain<Real<T>>&, DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
