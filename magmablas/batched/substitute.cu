// Triangular solves on each member of a batch, by true substitution.
#include "magmablas/batched/teams.cuh"
#include "magmablas/blas/trsm_pipeline.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kPipelineWarps = 2;

// With no more right-hand sides or rows than these, most lanes of a strip would idle.
constexpr int kFewVectors = 4;
constexpr int kShortVector = 16;

template <class N>
struct Systems {
  Side side;
  Uplo uplo;
  Op op;
  Diag diag;
  Batch<const N> a;
  Batch<N> b;

  TEPHRA_DEVICE LowerSystem<N> operator[](Index member) const {
    return to_lower_system(side, uplo, op, diag, member_of(a, member), member_of(b, member));
  }
};

// A block takes 32 right-hand sides of a member, and a warp one tile of them. The order is at most
// kPipelineWarps tiles.
template <class N>
__global__ void __launch_bounds__(kPipelineWarps* kWarpSize)
    strips_kernel(Systems<N> systems, int strips) {
  const BlockPosition own(strips);
  if (!systems.b.has_failed(own.member)) solve_pipelined(systems[own.member], own.part);
}

// A group of `lanes` takes one right-hand side of any length, a row to a lane. A lane loads AtOnce
// entries of L together.
template <int AtOnce, class N>
TEPHRA_DEVICE void solve_vector(const Systems<N>& systems, const LinePosition& own, int lanes) {
  const bool present = own.present && !systems.b.has_failed(own.member);
  const LowerSystem<N> system = systems[own.member];
  const int order = systems.a.rows();
  const auto unknown = [&](int row) {
    return present && row < order ? conj_if(system.conjugate, system.b(row, own.line)) : N{};
  };
  for (int top = 0; top < order; top += lanes) {
    const int row = top + own.lane;
    const bool has_row = present && row < order;
    N l[AtOnce];
    const auto load_from = [&](int col) {
      load_line(l, &system.l(row, col), system.l.col_stride, has_row ? row - col : 0);
    };
    N x = unknown(row);
    const N reciprocal = system.diagonal_reciprocal(row);
    for (int left = 0; left < top; left += AtOnce) {
      load_from(left);
      const N known = unknown(left + own.lane % AtOnce);
      __syncwarp();  // or the compiler puts each load off until its use
#pragma unroll
      for (int k = 0; k < AtOnce; ++k) x = multiply_add(-l[k], from_lane(known, k), x);
    }
    const Divisor<N> divisor = system.diagonal_divisor(row, reciprocal);
    for (int left = 0; left < min(lanes, order - top) - 1; left += AtOnce) {
      load_from(top + left);
#pragma unroll
      for (int k = 0; k < AtOnce; ++k) {
        const N known = from_lane(divisor.divide(x), threadIdx.x - own.lane + left + k);
        if (own.lane > left + k) x = multiply_add(-l[k], known, x);
      }
    }
    if (has_row) system.b(row, own.line) = conj_if(system.conjugate, divisor.divide(x));
    __syncwarp();
  }
}

template <class N, int AtOnce>
__global__ void __launch_bounds__(LinePosition::kThreads)
    vectors_kernel(Systems<N> systems, int nrhs, int lanes) {
  solve_vector<AtOnce>(systems, LinePosition(systems.b.count(), nrhs, lanes), lanes);
}

template <class N>
struct VaryingSystems {
  Side side;
  Uplo uplo;
  Op op;
  Diag diag;
  VaryingBatch<const N> a;
  VaryingBatch<N> b;

  // Calls solve(the member alone, part) for each `width` of its right-hand sides.
  template <class Solve>
  TEPHRA_DEVICE void for_each(int width, Solve solve) const {
    const auto parts_of = [&](Index member) {
      const Index rows = b.rows_of(member);
      const Index cols = b.cols_of(member);
      return min(rows, cols) == 0 || b.has_failed(member)
                 ? 0
                 : ceil_div(side == Side::left ? cols : rows, width);
    };
    for_each_part(b.count(), parts_of, [&](Index member, int part) {
      const Batch<N> x = alone(b, member);
      const Range order{0, side == Side::left ? x.rows() : x.cols()};
      solve(Systems<N>{side, uplo, op, diag, alone(a, member).block(order, order), x}, part);
    });
  }
};

template <class N>
__global__ void __launch_bounds__(kPipelineWarps* kWarpSize)
    varying_strips_kernel(VaryingSystems<N> systems) {
  systems.for_each(kStripWidth,
                   [](const Systems<N>& one, int strip) { solve_pipelined(one[0], strip); });
}

// A block is one warp.
template <class N>
__global__ void __launch_bounds__(kWarpSize) varying_vectors_kernel(VaryingSystems<N> systems) {
  systems.for_each(1, [](const Systems<N>& one, int line) {
    solve_vector<kTile<N>>(one, LinePosition(line), kWarpSize);
  });
}

}  // namespace

template <Scalar T>
Index max_substitution_order(Index nrhs) {
  return nrhs <= kFewVectors ? std::numeric_limits<int>::max() : kPipelineWarps * kTile<Number<T>>;
}

template <Scalar T>
void substitute(Stream& stream, Side side, Uplo uplo, Op op, Diag diag, Batch<const T> a,
                Batch<T> b) {
  using N = Number<T>;
  const Systems<N> systems{side, uplo, op, diag, to_numbers(a), to_numbers(b)};
  const int nrhs = side == Side::left ? b.cols() : b.rows();
  if (nrhs <= kFewVectors || a.rows() <= kShortVector) {
    const int lanes = LinePosition::lanes_for(a.rows());
    const auto run = a.rows() <= kWarpSize
                         ? launch_batch<vectors_kernel<N, 8>, Systems<N>, int, int>
                         : launch_batch<vectors_kernel<N, kTile<N>>, Systems<N>, int, int>;
    return run("batched trsv", stream, LinePosition::shape(b.count(), nrhs, lanes), systems, nrhs,
               lanes);
  }
  const Index strips = ceil_div(nrhs, kStripWidth);
  const int warps = static_cast<int>(ceil_div(a.rows(), kTile<N>));
  launch_batch<strips_kernel<N>>("batched trsm", stream,
                                 {strips * b.count(), warps * kWarpSize, pipeline_bytes<N>(warps)},
                                 systems, narrow(strips));
}

template <Scalar T>
void varying_substitute(Stream& stream, Side side, Uplo uplo, Op op, Diag diag,
                        VaryingBatch<const T> a, VaryingBatch<T> b) {
  using N = Number<T>;
  const VaryingSystems<N> systems{side, uplo, op, diag, to_numbers(a), to_numbers(b)};
  const Index nrhs = side == Side::left ? b.cols() : b.rows();
  if (nrhs <= kFewVectors) {
    return launch_batch<varying_vectors_kernel<N>>(
        "vbatched trsv", stream, team_shape(stream, b.count(), nrhs, kWarpSize), systems);
  }
  const int warps = narrow(ceil_div(a.rows(), kTile<N>));
  launch_batch<varying_strips_kernel<N>>("vbatched trsm", stream,
                                         team_shape(stream, b.count(), ceil_div(nrhs, kStripWidth),
                                                    warps * kWarpSize, pipeline_bytes<N>(warps)),
                                         systems);
}

#define TEPHRA_INSTANTIATE(T)                                                            \
  template Index max_substitution_order<T>(Index);                                       \
  template void varying_substitute(Stream&, Side, Uplo, Op, Diag, VaryingBatch<const T>, \
                                   VaryingBatch<T>);                                     \
  template void substitute(Stream&, Side, Uplo, Op, Diag, Batch<const T>, Batch<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
