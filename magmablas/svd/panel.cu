// A panel of the reduction to a bidiagonal, in one cooperative launch of any number of blocks.
//
// The matrix is A - L R', where A stays as it was and each step adds a column to L and to R. Even
// steps clear a column and odd ones a row, which is the same on the adjoint with L and R exchanged.
// So let B be A or A', with the factors `own` and `other`. A step has two phases, each of which
// ends at a barrier of the grid:
//   1. The reflector v of the line joins `own`. Blocks take tiles of B' v and of own' v.
//   2. Blocks take strips of z = tau (B' v - other own' v), which joins `other`, and of the next
//      line, whose squares they sum.
#include "magmablas/device/grid.cuh"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/svd/bidiagonalization.hpp"

namespace tephra::magmablas {
namespace bidiagonal_panels {

constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kStrip = kWarpSize;  // the results of a tile
constexpr int kMostSteps = 2 * kBand;
constexpr int kShortestPart = 256;  // of the terms of a product, which tiles divide
constexpr int kMostParts = 32;

template <class N>
constexpr int kAtOnce = sizeof(N) == 16 ? 4 : 8;  // entries of a line that a thread loads together

constexpr Index most_parts(Index terms) {
  return std::min(ceil_div(terms, kShortestPart), Index{kMostParts});
}

// The sum of the squares of entries times `scale`, a power of two that takes the largest near 1.
template <class R>
struct Squares {
  R scale;
  R sum;

  template <class N>
  static TEPHRA_DEVICE Squares of(N x) {
    const R scale = normalizer(magnitude(x));
    return {scale, squared_modulus(x * scale)};
  }

  TEPHRA_DEVICE R sum_at(R smaller_scale) const {
    const R ratio = smaller_scale * inverse_of_power(scale);
    return sum * ratio * ratio;
  }

  TEPHRA_DEVICE Squares operator+(Squares other) const {
    const R smaller = fmin(scale, other.scale);
    return {smaller, sum_at(smaller) + other.sum_at(smaller)};
  }
};

template <class N>
struct Job {
  Matrix<N> a;
  BothSides<Matrix<N>> factors;  // L and R
  BothSides<RealOf<N>*> betas;   // d and e
  BothSides<N*> tau;
  Squares<RealOf<N>>* squares;  // of each block
  N* line;                      // from the entry that is kept
  N* overlaps;                  // the parts of own' v, kMostSteps apart
  N* products;                  // the parts of B' v, one after another
};

template <class N>
struct Memory {
  N sums[2][kWarps][kStrip];
  N overlap[kMostSteps];
  N head[kMostSteps];  // the adjoint of own's row beside the next line
  Squares<RealOf<N>> slots[kWarps];
};

// `Row` says that the line is a row of A. Here each view starts at the line's kept entry, or at the
// line after it.
template <class N, bool Row>
class Step {
 public:
  using R = RealOf<N>;

  TEPHRA_DEVICE Step(const Job<N>& job, Memory<N>& shared, int step)
      : job_(job),
        shared_(shared),
        step_(step),
        terms_((Row ? job.a.cols : job.a.rows) - first()),
        results_((Row ? job.a.rows : job.a.cols) - next()) {}

  // Takes this thread's share of the squares under the kept entry, and returns that of the next
  // line.
  TEPHRA_DEVICE Squares<R> run(Squares<R> squares) {
    find_reflector(grid_reduce(squares, Sum{}, shared_.slots, job_.squares));
    store_reflector();
    if (results_ == 0) return squares;
    const int parts = multiply();
    sync_grid();
    return finish(parts);
  }

 private:
  TEPHRA_DEVICE int first() const { return (step_ + 1) / 2; }
  TEPHRA_DEVICE int next() const { return step_ / 2 + 1; }

  TEPHRA_DEVICE Matrix<N> own() const {
    return (Row ? job_.factors.p : job_.factors.q).block(first(), 0, terms_, step_);
  }
  TEPHRA_DEVICE Matrix<N> other() const {
    return (Row ? job_.factors.q : job_.factors.p).block(next(), 0, results_, step_);
  }

  // The part of A that is B.
  TEPHRA_DEVICE Matrix<N> rest() const {
    return Row ? job_.a.block(next(), first(), results_, terms_)
               : job_.a.block(first(), next(), terms_, results_);
  }

  TEPHRA_DEVICE void find_reflector(Squares<R> below) {
    const N alpha = job_.line[0];
    prescale_ = fmin(below.scale, normalizer(magnitude(alpha)));
    // Light rows need their part of the reflector even if their squares underflow.
    const R least = below.sum > 0 ? std::numeric_limits<R>::min() : 0;
    reflector_ = make_reflector(alpha * prescale_, fmax(below.sum_at(prescale_), least));
  }

  // Entry i of v, from that of the line.
  TEPHRA_DEVICE N vector_entry(Index i, N entry) const {
    return i == 0 ? from_real<N>(1) : entry * prescale_ * reflector_.scale;
  }

  TEPHRA_DEVICE void store_reflector() const {
    const int index = step_ / 2;
    const R beta = reflector_.beta * inverse_of_power(prescale_);
    for (Index i = Index{blockIdx.x} * kThreads + threadIdx.x; i < terms_;
         i += Index{gridDim.x} * kThreads) {
      const N v = vector_entry(i, job_.line[i]);
      own()(i, step_) = v;
      (Row ? job_.a(index, first() + i) : job_.a(first() + i, index)) =
          i == 0 ? from_real<N>(beta) : conj_if(Row, v);
    }
    if (blockIdx.x != 0 || threadIdx.x != 0) return;
    (Row ? job_.betas.p : job_.betas.q)[index] = beta;
    (Row ? job_.tau.p : job_.tau.q)[index] = reflector_.tau;
    if (results_ == 0) {  // the last column has no row to clear
      job_.betas.p[index] = 0;
      job_.tau.p[index] = N{};
    }
  }

  // Returns the number of parts. A small matrix has a tile for each block, and a large one enough
  // to even out their shares.
  TEPHRA_DEVICE int multiply() const {
    constexpr Index kTileEntries = 512 * kStrip;
    const Index blocks = gridDim.x;
    const Index strips = ceil_div(results_, kStrip);
    const Index all_strips = strips + ceil_div(step_, kStrip);
    const Index rounds = std::clamp<Index>(results_ * terms_ / (blocks * kTileEntries), 1, 8);
    const Index parts = std::clamp<Index>(rounds * blocks / all_strips, 1, most_parts(terms_));
    const Index length = round_up(ceil_div(terms_, parts), kWarpSize);
    for (Index tile = blockIdx.x; tile < all_strips * parts; tile += blocks) {
      const Index strip = tile % all_strips;
      const Index part = tile / all_strips;
      const Range terms = Range{0, terms_}.piece(part * length, length);
      N* const products = job_.products + part * results_;
      if (strip >= strips) {
        multiply_columns(own(), (strip - strips) * kStrip, terms,
                         job_.overlaps + part * kMostSteps);
      } else if constexpr (Row) {
        multiply_rows(rest(), strip * kStrip, terms, products);
      } else {
        multiply_columns(rest(), strip * kStrip, terms, products);
      }
    }
    return narrow(parts);
  }

  // A strip of M' v. A warp takes two columns.
  TEPHRA_DEVICE void multiply_columns(Matrix<N> m, Index from, Range terms, N* results) const {
    constexpr int kCount = kAtOnce<N>;
    const Index col = from + 2 * warp_index();
    if (col >= m.cols) return;
    const bool has_second = col + 1 < m.cols;
    N sums[2] = {};
    for (Index row = terms.begin + lane_index(); row < terms.end; row += kCount * kWarpSize) {
      const int count = narrow(ceil_div(terms.end - row, kWarpSize));
      N line[kCount];
      N x[2][kCount];
      load_line(line, job_.line + row, kWarpSize, count);
      load_line(x[0], &m(row, col), kWarpSize, count);
      load_line(x[1], &m(row, has_second ? col + 1 : col), kWarpSize, count);
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const N v = vector_entry(row + i * kWarpSize, line[i]);
        sums[0] = multiply_add(conjugated(x[0][i]), v, sums[0]);
        sums[1] = multiply_add(conjugated(x[1][i]), v, sums[1]);
      }
    }
    for (N& sum : sums) sum = warp_reduce(sum, Sum{});
    if (lane_index() == 0) results[col] = sums[0];
    if (lane_index() == 0 && has_second) results[col + 1] = sums[1];
  }

  // A strip of M v. A lane takes a row, and the warps deal out the columns.
  TEPHRA_DEVICE void multiply_rows(Matrix<N> m, Index from, Range terms, N* results) const {
    constexpr int kCount = 3 * kAtOnce<N> / 2;
    const Index row = from + lane_index();
    N sum{};
    for (Index col = terms.begin + warp_index(); row < m.rows && col < terms.end;
         col += kCount * kWarps) {
      const int count = narrow(ceil_div(terms.end - col, kWarps));
      N line[kCount];
      N x[kCount];
      load_line(line, job_.line + col, kWarps, count);
      load_line(x, &m(row, col), kWarps * m.ld, count);
#pragma unroll
      for (int i = 0; i < kCount; ++i)
        sum = multiply_add(x[i], vector_entry(col + i * kWarps, line[i]), sum);
    }
    shared_.sums[0][warp_index()][lane_index()] = sum;
    __syncthreads();
    if (warp_index() == 0 && row < m.rows) results[row] = total(0);
    __syncthreads();
  }

  TEPHRA_DEVICE N total(int which) const {
    return tree_reduce<kWarps>(shared_.sums[which], kWarps, lane_index(), Sum{});
  }

  // A lane takes a result, and the warps deal out the parts and the columns of `other`.
  TEPHRA_DEVICE Squares<R> finish(int parts) const {
    const Matrix<N> factor = other();
    if (const int col = static_cast<int>(threadIdx.x); col < step_) {
      N sum{};
#pragma unroll 4
      for (int part = 0; part < parts; ++part) sum = sum + job_.overlaps[part * kMostSteps + col];
      shared_.overlap[col] = sum;
      shared_.head[col] = conjugated(own()(0, col));
    }
    auto squares = Squares<R>::of(N{});
    for (Index from = Index{blockIdx.x} * kStrip; from < results_; from += gridDim.x * kStrip) {
      constexpr int kCount = kMostSteps / kWarps;
      const Index j = std::min(from + lane_index(), results_ - 1);
      N entries[kCount];
      load_line(entries, &factor(j, 0) + warp_index() * factor.ld, kWarps * factor.ld,
                narrow(ceil_div(step_ - warp_index(), kWarps)));
      N z{};
      N line{};
      if (warp_index() == 0) line = Row ? rest()(j, 0) : conjugated(rest()(0, j));
      for (int part = warp_index(); part < parts; part += kWarps)
        z = z + job_.products[part * results_ + j];
      __syncthreads();  // the overlaps are there, and the last strip's sums have been read
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const int col = warp_index() + i * kWarps;
        if (col >= step_) break;
        z = multiply_add(-entries[i], shared_.overlap[col], z);
        line = multiply_add(-entries[i], shared_.head[col], line);
      }
      shared_.sums[0][warp_index()][lane_index()] = z;
      shared_.sums[1][warp_index()][lane_index()] = line;
      __syncthreads();
      if (warp_index() != 0 || from + lane_index() >= results_) continue;
      factor(j, step_) = z = reflector_.tau * total(0);
      job_.line[j] = line = total(1) - z;
      if (j > 0) squares = squares + Squares<R>::of(line);
    }
    return squares;
  }

  const Job<N>& job_;
  Memory<N>& shared_;
  int step_;
  Index terms_;    // the length of the line
  Index results_;  // that of the next one
  R prescale_;
  Reflector<N> reflector_;
};

template <class N>
__global__ void __launch_bounds__(kThreads)
    bidiagonal_panel_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  Memory<N>& shared = *shared_memory<Memory<N>>();
  auto squares = Squares<RealOf<N>>::of(N{});
  for (Index i = Index{blockIdx.x} * kThreads + threadIdx.x; i < job.a.rows;
       i += Index{gridDim.x} * kThreads) {
    const N entry = job.line[i] = job.a(i, 0);
    if (i > 0) squares = squares + Squares<RealOf<N>>::of(entry);
  }
  for (int step = 0; step < job.factors.q.cols; step += 2) {
    squares = Step<N, false>(job, shared, step).run(squares);
    if (step / 2 + 1 < job.a.cols) squares = Step<N, true>(job, shared, step + 1).run(squares);
  }
}

// Where the arrays start in the workspace. A Squares takes two entries at most.
constexpr Index kOverlapsAt = Index{2} * kMaxGridBlocks;
constexpr Index line_at(Index rows) { return kOverlapsAt + kMostSteps * most_parts(rows); }

}  // namespace bidiagonal_panels

Index bidiagonal_panel_work(Index rows, Index cols) {
  using bidiagonal_panels::most_parts;
  return bidiagonal_panels::line_at(rows) + rows +
         std::max(rows * most_parts(cols), cols * most_parts(rows));
}

template <Scalar T>
void bidiagonal_panel(Stream& stream, DeviceView<T> a, DeviceView<T> left, DeviceView<T> right,
                      Bidiagonal<Real<T>> b, BothSides<DeviceView<T>> tau, DeviceView<T> work) {
  namespace own = bidiagonal_panels;
  using N = Number<T>;
  N* const start = to_matrix(work).data;
  N* const line = start + own::line_at(a.rows());
  const own::Job<N> job{to_matrix(a),
                        {to_matrix(left), to_matrix(right)},
                        {b.d.data(), b.e.data()},
                        {to_matrix(tau.q).data, to_matrix(tau.p).data},
                        reinterpret_cast<own::Squares<Real<T>>*>(start),
                        line,
                        start + own::kOverlapsAt,
                        line + a.rows()};
  const Index tiles = (ceil_div(a.rows(), own::kStrip) + 1) * own::most_parts(a.cols());
  launch_grid<own::bidiagonal_panel_kernel<N>>("bidiagonal panel", stream,
                                               {tiles, own::kThreads, sizeof(own::Memory<N>)}, job);
}

#define TEPHRA_INSTANTIATE(T)                                                          \
  template void bidiagonal_panel(Stream&, DeviceView<T>, DeviceView<T>, DeviceView<T>, \
                                 Bidiagonal<Real<T>>, BothSides<DeviceView<T>>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
