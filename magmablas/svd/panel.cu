// A panel of the reduction to a bidiagonal, in one cooperative launch of any number of blocks.
//
// The matrix is A - L R', where A stays as it was and each step adds a column to L and to R. Even
// steps clear a column and odd ones a row, which is the same on the adjoint with L and R exchanged.
// So let B be A or A', with the factors `own` and `other`. A step has two phases, each of which
// ends at a barrier of the grid:
//   1. The reflector v of the line joins `own`. Blocks take tiles of B' v and of own' v.
//   2. Blocks take strips of z = tau (B' v - other own' v), which joins `other`, and of the next
//      line, whose squares they sum.
#include "magmablas/device/line_reflector.cuh"
#include "magmablas/svd/bidiagonalization.hpp"

namespace tephra::magmablas {
namespace bidiagonal_panels {

using namespace line_reflectors;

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
    v_ = {job_.line, grid_reduce(squares, Sum{}, shared_.slots, job_.squares)};
    store_reflector();
    if (results_ == 0) return squares;
    const int parts =
        v_.template multiply<Row>(rest(), own(), job_.products, job_.overlaps, shared_.sums[0]);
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

  TEPHRA_DEVICE void store_reflector() const {
    const int index = step_ / 2;
    const R beta = v_.beta();
    for (Index i = Index{blockIdx.x} * kThreads + threadIdx.x; i < terms_;
         i += Index{gridDim.x} * kThreads) {
      const N v = v_(i);
      own()(i, step_) = v;
      (Row ? job_.a(index, first() + i) : job_.a(first() + i, index)) =
          i == 0 ? from_real<N>(beta) : conj_if(Row, v);
    }
    if (blockIdx.x != 0 || threadIdx.x != 0) return;
    (Row ? job_.betas.p : job_.betas.q)[index] = beta;
    (Row ? job_.tau.p : job_.tau.q)[index] = v_.tau();
    if (results_ == 0) {  // the last column has no row to clear
      job_.betas.p[index] = 0;
      job_.tau.p[index] = N{};
    }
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
      factor(j, step_) = z = v_.tau() * total(0);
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
  LineReflector<N> v_;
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
