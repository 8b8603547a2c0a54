// Triangular solves by true substitution, so that their accuracy is LAPACK's. Every form becomes
// L X = B through strides. A block takes 32 right-hand sides and a warp kTile of their rows, in
// registers: in turn one warp substitutes, and those below subtract its result.
#include "magmablas/blas.hpp"
#include "magmablas/device/shared_tile.cuh"
#include "magmablas/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kMaxWarps = 8;
constexpr int kSides = kWarpSize;

template <class N>
struct LowerSystem {
  Strided<const N> l;
  Strided<N> b;
  const N* tau;
  bool unit;
  bool conjugate;  // L; B and X are conjugated in its place
};

// Followed by two tiles of L for each warp. The solutions are kept transposed.
template <class N>
struct Solutions {
  SharedTile<N, kSides, kTile<N>> transposed[2];
};

template <class N>
constexpr std::size_t shared_bytes(int warps) {
  return sizeof(Solutions<N>) + 2 * warps * sizeof(SharedTile<N>);
}

template <class N>
TEPHRA_DEVICE N diagonal_reciprocal(const LowerSystem<N>& system, int row) {
  if (row >= system.l.rows || system.unit) return from_real<N>(1);
  return system.tau != nullptr ? conjugated(system.tau[row]) : reciprocal(system.l(row, row));
}

template <class N>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize) trsm_kernel(LowerSystem<N> system) {
  constexpr int kEdge = kTile<N>;
  await_previous_kernel();
  auto* solutions = shared_memory<Solutions<N>>();
  const int warp = warp_index();
  const int lane = lane_index();
  auto* tiles = reinterpret_cast<SharedTile<N>*>(solutions + 1) + 2 * warp;
  const int top = warp * kEdge;
  const Index left = Index{blockIdx.x} * kSides;
  const Strided<N> b = system.b;

  tiles[0].template fetch<kWarpSize>(system.l, top, 0, lane);
  WarpTile<N, kEdge, kSides> negated;
  const int rows = static_cast<int>(b.rows - top);
  const int cols = static_cast<int>(min(b.cols - left, Index{kSides}));
  const auto in_b = [&](int i, int j) { return (i < rows) & (j < cols); };
  negated.for_each_in(
      &b(top, left), b.row_stride, b.col_stride,
      [&](N& entry, const N* stored, int i, int j) { entry = in_b(i, j) ? *stored : N{}; });
  negated.for_each([&](N& entry, int, int) { entry = -conj_if(system.conjugate, entry); });
  const N scale = diagonal_reciprocal(system, top + lane);

  for (int step = 0; step < warp; ++step) {
    __syncwarp();
    tiles[(step + 1) % 2].template fetch<kWarpSize>(system.l, top, (step + 1) * kEdge, lane);
    await_copies<1>();
    __syncthreads();
    const auto& l = tiles[step % 2];
    const auto& x = solutions->transposed[step % 2];
    negated.template add_products<kEdge>([&](int i, int p) { return l(i, p); },
                                         [&](int p, int j) { return x(j, p); });
  }

  admit_next_kernel();
  auto& solution = solutions->transposed[warp % 2];
  negated.for_each([&](N& entry, int i, int j) { solution(j, i) = -entry; });
  await_copies<0>();
  __syncwarp();
  N x[kEdge];
#pragma unroll
  for (int i = 0; i < kEdge; ++i) x[i] = solution(lane, i);
  substitute(tiles[warp % 2], scale, x);
#pragma unroll
  for (int i = 0; i < kEdge; ++i) solution(lane, i) = x[i];
  __syncthreads();

  negated.for_each_in(&b(top, left), b.row_stride, b.col_stride, [&](N&, N* stored, int i, int j) {
    const N value = conj_if(system.conjugate, solution(j, i));
    if (in_b(i, j)) *stored = value;
  });
  for (int step = warp + 1; step < blockDim.x / kWarpSize; ++step) __syncthreads();
}

}  // namespace

template <Scalar T>
Index max_substitution_order(const Capabilities& card, Index sides) {
  // Once the card is full, two smaller blocks keep a multiprocessor busier than one.
  int warps = sides > Index{kSides} * card.multiprocessors ? kMaxWarps / 2 : kMaxWarps;
  while (shared_bytes<Number<T>>(warps) > static_cast<std::size_t>(card.shared_bytes)) warps /= 2;
  return warps * kTile<Number<T>>;
}

template <Scalar T>
void substitute(Stream& stream, const Substitution<T>& problem) {
  using N = Number<T>;
  LowerSystem<N> system{Strided(to_matrix(problem.a)), Strided(to_matrix(problem.b)),
                        to_matrix(problem.tau).data, problem.diag == Diag::unit,
                        problem.op == Op::adjoint};
  const bool transposed = (problem.op != Op::none) != (problem.side == Side::right);
  if (transposed) system.l.transpose();
  if (problem.side == Side::right) system.b.transpose();
  if ((problem.uplo == Uplo::upper) != transposed) {
    system.l.reverse_rows();
    system.l.reverse_cols();
    system.b.reverse_rows();
  }
  const int warps = static_cast<int>(ceil_div(system.l.rows, kTile<N>));
  launch<trsm_kernel<N>>(
      "trsm", stream, {ceil_div(system.b.cols, kSides), warps * kWarpSize, shared_bytes<N>(warps)},
      system);
}

#define TEPHRA_INSTANTIATE(T)                                           \
  template Index max_substitution_order<T>(const Capabilities&, Index); \
  template void substitute(Stream&, const Substitution<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
