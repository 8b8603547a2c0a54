// Chases chains of bulges through diagonal windows of a Hessenberg matrix, and accumulates the
// transformations. A block holds one window and its U in shared memory, which limits the order.
//
// In a step, every bulge moves one column. The chain's rows and columns form tiles of order 3, and
// each entry has one owner, so a step needs one barrier:
//   - In the first warp, a lane takes a bulge's diagonal tile, and then finds its next reflector.
//   - Each bulge has a warp for its rows and columns outside the chain, and for U.
//   - In the other warps, a thread takes a tile above the diagonal, which has two reflectors.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/schur/bulge_chase.hpp"

namespace tephra::magmablas {
namespace bulge_chase {

constexpr int warps_for(int bulges) {
  return 1 + bulges + narrow(ceil_div(bulges * (bulges - 1) / 2, kWarpSize));
}

constexpr int kMostThreads = warps_for(kMaxBulges) * kWarpSize;
constexpr int kMargin = 2;  // zeros around a window, which the tiles at its ends reach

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

// Of even and of odd steps. A bulge outside the window has the identity.
template <class N>
struct alignas(16) Reflectors {
  Reflector<N> of[2][kMaxBulges];
};

template <class N>
struct Window {
  N* data;
  int ld;

  constexpr N& operator()(int row, int col) const { return data[row + col * ld]; }
};

// An odd leading dimension spreads a row over the banks.
constexpr int padded(int order) { return (order + 2 * kMargin) | 1; }
constexpr int entries_of_h(int order) { return padded(order) * (order + 2 * kMargin); }

template <class N>
constexpr std::size_t shared_bytes(int order) {
  return sizeof(Reflectors<N>) + sizeof(N) * (entries_of_h(order) + order * (order + 1));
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
  Window<N> u;

  TEPHRA_DEVICE void reflect_tile(const Reflector<N>& left, const Reflector<N>& right, int row,
                                  int col) const {
    N x[3][3];
#pragma unroll
    for (int e = 0; e < 9; ++e) x[e % 3][e / 3] = h(row + e % 3, col + e / 3);
#pragma unroll
    for (int j = 0; j < 3; ++j) left.from_left(x[0][j], x[1][j], x[2][j]);
#pragma unroll
    for (auto& line : x) right.from_right(line[0], line[1], line[2]);
#pragma unroll
    for (int e = 0; e < 9; ++e) h(row + e % 3, col + e / 3) = x[e % 3][e / 3];
  }

  TEPHRA_DEVICE void lead(int bulge, const ShiftPair<RealOf<N>>& shifts) const {
    const bool exists = bulge < chain.bulges;
    for (int step = 0; step < chain.steps; ++step) {
      const int k = chain.column(bulge, step);
      const bool is_inside = exists && is_bulge_inside(k, order);
      Reflector<N> reflector;
      if (is_inside) {
        reflector = {h, order, k, shifts};
        if (k >= 0) reflector.clear(h, k);
      }
      if (exists) reflectors.of[step % 2][bulge] = reflector;
      __syncwarp();
      sync_block();
      if (is_inside) {
        N below[3] = {N{}, N{}, h(k + 4, k + 3)};
        reflect_tile(reflector, reflector, k + 1, k + 1);
        reflector.from_right(below[0], below[1], below[2]);
#pragma unroll
        for (int j = 0; j < 3; ++j) h(k + 4, k + 1 + j) = below[j];
      }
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
      if (behind >= chain.bulges || row < -kMargin || col >= order) continue;
      const Reflector<N> left = reflectors.of[step % 2][behind];
      const Reflector<N> right = reflectors.of[step % 2][ahead];
      reflect_tile(left, right, row, col);
    }
  }

  // A lane takes Pieces lines of H, and as many rows of U.
  template <int Pieces>
  TEPHRA_DEVICE void reflect_lines(int bulge) const {
    // Two of a reflector's columns of U are also the next one's, and so stay in registers.
    N carried[Pieces][3] = {};
    for (int step = 0; step < chain.steps; ++step) {
      const int k = chain.column(bulge, step);
      const int top = chain.column(chain.bulges - 1, step) + 1;
      const int bottom = chain.column(0, step) + 4;
      __syncwarp();
      sync_block();
      if (!is_bulge_inside(k, order)) continue;
      const Reflector<N> reflector = reflectors.of[step % 2][bulge];
      const bool is_first = step == 0 || k < 0;
      const bool is_last = step == chain.steps - 1 || k + 3 == order;
      N x[Pieces][3] = {};
      const auto for_each_entry = [&](auto visit_h, auto visit_u) {
#pragma unroll
        for (int p = 0; p < Pieces; ++p) {
          const int line = lane_index() + p * kWarpSize;
          const bool is_row = line < top;
          N* const first = is_row ? &h(line, k + 1) : &h(k + 1, line);
#pragma unroll
          for (int i = 0; i < 3; ++i) {
            if (is_row || (line >= bottom && line < order))
              visit_h(x[p][i], first[is_row ? i * h.ld : i], !is_row);
            if (line < order) visit_u(carried[p][i], u(line, k + 1 + i), i);
          }
        }
      };
      // From the left, a reflector does to conjugates what it does from the right.
      for_each_entry([](N& own, N entry, bool is_left) { own = conj_if(is_left, entry); },
                     [&](N& own, const N& entry, int i) {
                       if (i == 2 || is_first) own = entry;
                     });
#pragma unroll
      for (int p = 0; p < Pieces; ++p) {
        reflector.from_right(x[p][0], x[p][1], x[p][2]);
        reflector.from_right(carried[p][0], carried[p][1], carried[p][2]);
      }
      for_each_entry([](N own, N& entry, bool is_left) { entry = conj_if(is_left, own); },
                     [&](N own, N& entry, int i) {
                       if (i == 0 || is_last) entry = own;
                     });
#pragma unroll
      for (auto& row : carried) row[0] = row[1], row[1] = row[2];
    }
  }
};

template <class N, int Pieces>
__global__ void __launch_bounds__(kMostThreads, 1)
    chase_chains_kernel(const __grid_constant__ Job<N> job) {
  const BulgeChain chain = job.chains[blockIdx.x];
  const Range rows = job.windows.rows[blockIdx.x];
  const int order = narrow(rows.size());
  const int warp = uniform_warp_index();
  const int warps = static_cast<int>(blockDim.x) / kWarpSize;
  const Matrix<N> window = job.h.block(rows.begin, rows.begin, order, order);
  Reflectors<N>* const reflectors = shared_memory<Reflectors<N>>();
  N* const entries = reinterpret_cast<N*>(reflectors + 1);
  const Chase<N> chase{chain,
                       order,
                       *reflectors,
                       {entries + kMargin * (padded(order) + 1), padded(order)},
                       {entries + entries_of_h(order), order}};
  const auto for_each_entry = [&](auto visit) {
#pragma unroll 2
    for (int j = warp; j < order; j += warps) {
#pragma unroll
      for (int p = 0; p < Pieces; ++p) {
        if (const int i = lane_index() + p * kWarpSize; i < order) visit(i, j);
      }
    }
  };
  const auto shifts = job.shifts.pairs[(chain.first + lane_index()) % job.shifts.count];
  for (int e = static_cast<int>(threadIdx.x); e < entries_of_h(order) + order * (order + 1);
       e += warps * kWarpSize)
    entries[e] = N{};
  __syncthreads();
  for (int i = static_cast<int>(threadIdx.x); i < order; i += warps * kWarpSize)
    chase.u(i, i) = from_real<N>(1);

  await_previous_kernel();  // nothing above touches global memory
  for_each_entry([&](int i, int j) {
    if (i <= j + 3) copy_async<sizeof(N)>(&chase.h(i, j), &window(i, j), sizeof(N));
  });
  commit_copies();
  await_copies<0>();
  __syncthreads();

  if (warp == 0) {
    chase.lead(lane_index(), shifts);
  } else if (warp <= chain.bulges) {
    chase.template reflect_lines<Pieces>(warp - 1);
  } else {
    chase.reflect_tiles((warp - 1 - chain.bulges) * kWarpSize + lane_index());
  }
  __syncthreads();

  admit_next_kernel();
  for_each_entry([&](int i, int j) {
    if (i <= j + 3) window(i, j) = chase.h(i, j);
    job.u(i, blockIdx.x * job.u.rows + j) = chase.u(i, j);
  });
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
  int bulges = 0;
  for (int i = 0; i < windows.count; ++i) bulges = std::max(bulges, chains.at(i).bulges);
  const own::Job<N> job{shifts, windows, chains, to_matrix(h), to_matrix(u)};
  const Shape shape{windows.count, own::warps_for(bulges) * kWarpSize,
                    own::shared_bytes<N>(narrow(u.rows()))};
  if (u.rows() <= 64) return launch<own::chase_chains_kernel<N, 2>>("chase_bulges", stream, shape, job);
  launch<own::chase_chains_kernel<N, 3>>("chase_bulges", stream, shape, job);
}

#define TEPHRA_INSTANTIATE(T)                                                                    \
  template Index widest_chase<T>(const Capabilities&);                                           \
  template void chase_chains(Stream&, const Shifts<Real<T>>&, const Windows&, const BulgeChains&, \
                             DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
