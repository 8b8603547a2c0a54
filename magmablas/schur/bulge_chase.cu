// Chases chains of bulges through diagonal windows of a Hessenberg matrix, and accumulates the
// transformations. A block holds one window in shared memory, which limits the order.
//
// In a step, every bulge moves one column. The chain's rows and columns form tiles of order 3, and
// each entry has one owner, so a step needs one barrier. A thread has one of five roles:
//   - It takes a bulge's tile on the diagonal, and then finds the next reflector.
//   - It takes a tile above the diagonal, which has a reflector from each side.
//   - It takes a row above the chain, a column right of it, or a row of U.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/schur/bulge_chase.hpp"

namespace tephra::magmablas {
namespace bulge_chase {

// The first two roles share the last scheduler. Each of the others has 32 lines for the other
// three.
constexpr int kPieces = kSchedulers - 1;
constexpr int kWarps = 3 * kSchedulers - 1;
static_assert(kPieces * kWarpSize == kWidestWindow);
static_assert(kMaxBulges * (kMaxBulges - 1) / 2 <= kWarpSize);

constexpr int kLength = kMaxBulges * kBulgeSpacing;  // of a chain, in rows
constexpr int kMargin = 2;  // zeros around a window, which the tiles at its ends reach
constexpr int kLd = kWidestWindow + 2 * kMargin + 1;  // odd, to spread a row over the banks

// They are constexpr only so that the shared code may call them.
struct FastMath {
  template <class R>
  static constexpr TEPHRA_DEVICE R root(R x) {
    return moderate_root(x).value;
  }
  template <class R>
  static constexpr TEPHRA_DEVICE R reciprocal(R x) {
    return moderate_reciprocal(x);
  }
};

template <class N>
using Reflector = BulgeReflector<N, RealOf<N>, FastMath>;

// Of even and of odd steps. A bulge that is missing or outside the window has the identity.
template <class N>
struct alignas(16) Reflectors {
  Reflector<N> of[2][kMaxBulges];
};

template <class N>
struct Window {
  N* data;

  constexpr N& operator()(int row, int col) const { return data[row + col * kLd]; }
};

// Three columns in registers.
template <class N, int Rows>
struct Tile {
  N x[Rows][3];

  TEPHRA_DEVICE explicit Tile(Window<N> from) {
#pragma unroll
    for (int e = 0; e < 3 * Rows; ++e) x[e % Rows][e / Rows] = from(e % Rows, e / Rows);
  }

  constexpr N operator()(int row, int col) const { return x[row][col]; }

  TEPHRA_DEVICE void reflect(const Reflector<N>& left, const Reflector<N>& right) {
#pragma unroll
    for (int j = 0; j < 3; ++j) left.from_left(x[0][j], x[1][j], x[2][j]);
#pragma unroll
    for (auto& row : x) right.from_right(row[0], row[1], row[2]);
  }

  TEPHRA_DEVICE void store(Window<N> to) const {
#pragma unroll
    for (int e = 0; e < 3 * Rows; ++e) to(e % Rows, e / Rows) = x[e % Rows][e / Rows];
  }
};

constexpr int window_entries(int order) { return kLd * (order + 2 * kMargin); }

template <class N>
constexpr std::size_t shared_bytes(int order) {
  return sizeof(Reflectors<N>) + sizeof(N) * window_entries(order);
}

template <class N>
struct Job {
  Shifts<RealOf<N>> shifts;
  Windows windows;
  BulgeChains chains;
  Matrix<N> h;
  Matrix<N> u;
};

template <class N>
struct Chase {
  BulgeChain chain;
  int order;
  Reflectors<N>& reflectors;
  Window<N> h;

  TEPHRA_DEVICE bool has(int bulge, int step) const {
    return bulge < chain.bulges && is_bulge_inside(chain.column(bulge, step), order);
  }
  TEPHRA_DEVICE int top(int step) const { return chain.column(kMaxBulges - 1, step) + 1; }

  // The reflector of a bulge that is new to the window.
  TEPHRA_DEVICE Reflector<N> pick_up(int k, const ShiftPair<RealOf<N>>& shifts) const {
    const Reflector<N> reflector(h, order, k, shifts);
    if (k >= 0) reflector.clear(h, k);
    return reflector;
  }

  TEPHRA_DEVICE void lead(int bulge, const ShiftPair<RealOf<N>>& shifts) const {
    Reflector<N> reflector;
    for (int step = 0; step < chain.steps; ++step) {
      const int k = chain.column(bulge, step);
      const bool is_inside = has(bulge, step);
      if (is_inside & ((step == 0) | (k < 0))) reflector = pick_up(k, shifts);
      if (bulge < kMaxBulges) reflectors.of[step % 2][bulge] = reflector;
      __syncwarp();
      sync_block();
      if (!is_inside) continue;
      // The fourth row is the one that fills in.
      const Window<N> place{&h(k + 1, k + 1)};
      Tile<N, 4> tile(place);
      tile.reflect(reflector, reflector);
      tile.store(place);
      reflector = {};
      if (step + 1 == chain.steps || k + 3 == order) continue;
      reflector = {tile, order - k - 1, 0, shifts};
      reflector.clear(place, 0);
    }
  }

  TEPHRA_DEVICE void reflect_tiles(int tile) const {
    int behind = 1;
    int ahead = tile;
    for (; ahead >= behind; ++behind) ahead -= behind;
    for (int step = 0; step < chain.steps; ++step) {
      const int row = chain.column(behind, step) + 1;
      const int col = chain.column(ahead, step) + 1;
      __syncwarp();
      sync_block();
      if (behind >= kMaxBulges || row < -kMargin || col >= order) continue;
      const Reflector<N> left = reflectors.of[step % 2][behind];
      const Reflector<N> right = reflectors.of[step % 2][ahead];
      const Window<N> place{&h(row, col)};
      Tile<N, 3> tile(place);
      tile.reflect(left, right);
      tile.store(place);
    }
  }

  // Lines count away from the chain.
  template <Side From>
  TEPHRA_DEVICE void reflect_line(int distance) const {
    constexpr int kStride = From == Side::left ? 1 : kLd;
    for (int step = 0; step < chain.steps; ++step) {
      const int line =
          From == Side::left ? top(step) + kLength + distance : top(step) - 1 - distance;
      __syncwarp();
      sync_block();
      if (line < 0 || line >= order) continue;
      N* const entries = From == Side::left ? &h(top(step), line) : &h(line, top(step));
      // The chain may stick out of the window, but only at its other end.
      const int inside = From == Side::left ? -top(step) : order - top(step);
      const auto is_inside = [&](int i) { return From == Side::left ? i >= inside : i < inside; };
      N x[kLength];
#pragma unroll
      for (int i = 0; i < kLength; ++i) x[i] = is_inside(i / 3 * 3) ? entries[i * kStride] : N{};
      reflect_all<From>(step, x);
#pragma unroll
      for (int i = 0; i < kLength; ++i) {
        if (is_inside(i / 3 * 3)) entries[i * kStride] = x[i];
      }
    }
  }

  // The row's entries in the chain's columns are in registers, and slide along with it.
  TEPHRA_DEVICE void accumulate(int row, Matrix<N> u) const {
    const auto identity = [&](int col) { return from_real<N>(row == col ? 1 : 0); };
    const auto store = [&](int col, N entry) {
      if (row < order && col >= 0 && col < order) u(row, col) = entry;
    };
    for (int col = 0; col < top(0); ++col) store(col, identity(col));
    N x[kLength];
#pragma unroll
    for (int i = 0; i < kLength; ++i) x[i] = identity(top(0) + i);
    for (int step = 0; step < chain.steps; ++step) {
      __syncwarp();
      sync_block();
      reflect_all<Side::right>(step, x);
      store(top(step), x[0]);
#pragma unroll
      for (int i = 0; i < kLength; ++i)
        x[i] = i + 1 < kLength ? x[i + 1] : identity(top(step) + kLength);
    }
#pragma unroll
    for (int i = 0; i < kLength; ++i) store(top(chain.steps) + i, x[i]);
    for (int col = top(chain.steps) + kLength; col < order; ++col) store(col, identity(col));
  }

  template <Side From>
  TEPHRA_DEVICE void reflect_all(int step, N (&x)[kLength]) const {
#pragma unroll
    for (int i = 0; i < kLength; i += kBulgeSpacing) {
      const Reflector<N> reflector = reflectors.of[step % 2][kMaxBulges - 1 - i / kBulgeSpacing];
      if constexpr (From == Side::left) {
        reflector.from_left(x[i], x[i + 1], x[i + 2]);
      } else {
        reflector.from_right(x[i], x[i + 1], x[i + 2]);
      }
    }
  }
};

template <class N>
__global__ void __launch_bounds__(kWarps* kWarpSize, 1)
    chase_chains_kernel(const __grid_constant__ Job<N> job) {
  const BulgeChain chain = job.chains[blockIdx.x];
  const Range rows = job.windows.rows[blockIdx.x];
  const int order = narrow(rows.size());
  const int warp = uniform_warp_index();
  const int lane = lane_index();
  const Matrix<N> window = job.h.block(rows.begin, rows.begin, order, order);
  Reflectors<N>* const reflectors = shared_memory<Reflectors<N>>();
  N* const entries = reinterpret_cast<N*>(reflectors + 1);
  const Chase<N> chase{chain, order, *reflectors, {entries + kMargin * (kLd + 1)}};
  const auto shifts = job.shifts.pairs[(chain.first + lane) % job.shifts.count];
  for (int e = static_cast<int>(threadIdx.x); e < window_entries(order); e += kWarps * kWarpSize)
    entries[e] = N{};
  __syncthreads();

  await_previous_kernel();  // nothing above touches global memory
  // This lane's entries of a column, as far down as a bulge reaches.
  const auto own_entries = [&](int col) {
    return (min(col + 4, order) - lane + kWarpSize - 1) / kWarpSize;
  };
  for (int j = warp; j < order; j += kWarps) {
    const N* const column = &window(lane, j);
#pragma unroll
    for (int p = 0; p < kPieces; ++p) {
      if (p < own_entries(j))
        copy_async<sizeof(N)>(&chase.h(lane + p * kWarpSize, j), column + p * kWarpSize, sizeof(N));
    }
  }
  commit_copies();
  await_copies<0>();
  __syncthreads();

  const int role = warp / kSchedulers;
  const int line = warp % kSchedulers * kWarpSize + lane;
  if (warp % kSchedulers == kPieces) {
    role == 0 ? chase.lead(lane, shifts) : chase.reflect_tiles(lane);
  } else if (role == 0) {
    chase.accumulate(line, job.u.block(0, blockIdx.x * job.u.rows, order, order));
  } else if (role == 1) {
    chase.template reflect_line<Side::left>(line);
  } else {
    // Rows are many when columns are few, so this evens out the schedulers.
    chase.template reflect_line<Side::right>(kWidestWindow - 1 - line);
  }
  __syncthreads();

  admit_next_kernel();
  for (int j = warp; j < order; j += kWarps) {
    N column[kPieces];
    load_line(column, &chase.h(lane, j), kWarpSize, kPieces);
    store_line(column, &window(lane, j), kWarpSize, own_entries(j));
  }
}

}  // namespace bulge_chase

template <Scalar T>
Index widest_chase(const Capabilities& card) {
  const auto room = static_cast<std::size_t>(card.shared_bytes);
  int order = kWidestWindow;
  while (bulge_chase::shared_bytes<Number<T>>(order) > room) --order;
  return order;
}

template <Scalar T>
void chase_chains(Stream& stream, const Shifts<Real<T>>& shifts, const Windows& windows,
                  const BulgeChains& chains, DeviceView<T> h, DeviceView<T> u) {
  namespace own = bulge_chase;
  using N = Number<T>;
  launch<own::chase_chains_kernel<N>>(
      "chase_bulges", stream,
      {windows.count, own::kWarps * kWarpSize, own::shared_bytes<N>(narrow(u.rows()))},
      own::Job<N>{shifts, windows, chains, to_matrix(h), to_matrix(u)});
}

#define TEPHRA_INSTANTIATE(T)                                                                     \
  template Index widest_chase<T>(const Capabilities&);                                            \
  template void chase_chains(Stream&, const Shifts<Real<T>>&, const Windows&, const BulgeChains&, \
                             DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
