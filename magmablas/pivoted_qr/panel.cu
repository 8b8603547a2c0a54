// A panel of pivoted QR, in one cooperative launch. Each column takes two steps, with a barrier
// over the grid after each:
//
// 1. The blocks divide the rows. They swap the pivot in, bring it up to date, and sum its squares
//    and its products with the earlier reflectors.
// 2. The blocks divide the remaining columns. Each derives the reflector from those sums,
// multiplies
//    its columns by it, finishes their row of R, downdates their norms and proposes the next pivot.
//
// The second step reads the rest of the matrix once, which is nearly all the time. Any shape and
// any number of blocks is fine, but that step keeps no more blocks busy than there are columns.
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/pivoted_qr/column_norm.cuh"
#include "magmablas/pivoted_qr/pivoted_qr.hpp"

namespace tephra::magmablas {
namespace pivoted_qr {

constexpr int kThreads = 512;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kWidth = kPivotedPanelWidth;  // a lane for each reflector
constexpr int kBatch = 64;                  // of the columns that a block has in hand
constexpr int kLeastSlab = 64;              // of the rows that a block takes

// What a lane loads at once, to keep the memory busy.
template <class N>
constexpr int kLoads = sizeof(N) == 16 ? 8 : 16;

template <class R>
struct Candidate {
  R key = -2;
  int col = 0;
};

struct Better {
  template <class R>
  TEPHRA_DEVICE Candidate<R> operator()(Candidate<R> x, Candidate<R> y) const {
    return y.key > x.key || (y.key == x.key && y.col < x.col) ? y : x;
  }
};

// In global memory. A block's sums are x' V, and in the last lane the squares below the diagonal.
template <class N>
struct Exchange {
  N sums[kMaxGridBlocks][kWidth];
  Candidate<RealOf<N>> candidates[kMaxGridBlocks];
};

template <class N>
struct Operands {
  Matrix<N> a;
  int first;
  int end;
  int fixed;
  N* tau;
  int* pivots;
  N* factors;
  Matrix<RealOf<N>> norms;
  Matrix<N> w;
  Exchange<N>* exchange;
  N* x;            // the pivot column from row `first`, scaled to a norm near 1
  bool x_is_kept;  // in shared memory, after Shared
};

template <class N>
struct alignas(16) Shared {
  N sums[kWarps][kWidth];
  N products[kBatch][kWarps];  // x' times a column, in parts
  N w[kWidth];                 // of the column that the block brings up to date
  Candidate<RealOf<N>> candidates[kWarps];
  RealOf<N> slots[kWarps];
  bool spoiled[kBatch];
};

// One column of the panel, as one thread sees it.
template <class N>
class Step {
 public:
  using R = RealOf<N>;

  TEPHRA_DEVICE Step(const Operands<N>& in, Shared<N>& shared, int k, int pivot)
      : in_(in),
        shared_(shared),
        k_(k),
        done_(k - in.first),
        pivot_(pivot),
        slab_(max(round_up(ceil_div(in.a.rows, gridDim.x), kWarpSize), Index{kLeastSlab})),
        top_(blockIdx.x * slab_),
        bottom_(min(top_ + slab_, in.a.rows)),
        scale_(in.norms(pivot)) {}

  TEPHRA_DEVICE void fetch_pivot() {
    if (top_ >= bottom_) return;
    const Matrix<N>& a = in_.a;
    load_w(pivot_, done_);
    R squares = 0;
    for (Index i = top_ + threadIdx.x; i < bottom_; i += kThreads) {
      const N entry = a(i, pivot_);
      const N displaced = a(i, k_);
      if (i < k_) {
        a(i, k_) = entry;
      } else {
        const N x = scale_.apply(up_to_date(entry, i));
        x_at(i) = x;
        // Light rows need their part of the reflector even if their squares underflow.
        if (i > k_ && !is_zero(x))
          squares = fmax(squares, std::numeric_limits<R>::min()) + squared_modulus(x);
      }
      a(i, pivot_) = displaced;
    }
    squares = block_reduce(squares, Sum{}, shared_.slots);
    N* const sums = in_.exchange->sums[blockIdx.x];
    if (threadIdx.x == 0) sums[kWidth - 1] = from_real<N>(squares);
    for (int l = warp_index(); l < done_; l += kWarps) {
      const N sum = product(in_.first + l, max(top_, Index{k_} + 1), bottom_, 1);
      if (lane_index() == 0) sums[l] = sum;
    }
  }

  TEPHRA_DEVICE void form_reflector() {
    const Matrix<N>& a = in_.a;
    const int lane = lane_index();
    const N alpha = x_at(k_);
    v_row_ = lane < done_ ? a(k_, in_.first + lane) : N{};
    N sum{};
    if (lane < done_ || lane == kWidth - 1) {
      const int blocks = static_cast<int>(ceil_div(a.rows, slab_));
      for (int block = warp_index(); block < blocks; block += kWarps)
        sum = sum + in_.exchange->sums[block][lane];
    }
    shared_.sums[warp_index()][lane] = sum;
    if (in_.x_is_kept) {
      x_ = reinterpret_cast<N*>(&shared_ + 1);
#pragma unroll 4
      for (Index i = done_ + 1 + threadIdx.x; i < a.rows - in_.first; i += kThreads)
        x_[i] = in_.x[i];
    }
    __syncthreads();

    sum = tree_reduce<kWarps>(shared_.sums, kWarps, lane, Sum{});
    h_ = make_reflector(alpha, real_part(from_lane(sum, kWidth - 1)));
    gram_ = lane < done_ ? h_.product(v_row_, sum) : N{};
    for (Index i = max(top_, Index{k_} + 1) + threadIdx.x; i < bottom_; i += kThreads)
      a(i, k_) = x_at(i) * h_.scale;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
      a(k_, k_) = from_real<N>(scale_.undo(h_.beta));
      in_.tau[k_] = h_.tau;
      in_.pivots[k_] = pivot_;
    }
  }

  // Returns the best of the columns that this thread has seen.
  TEPHRA_DEVICE Candidate<R> reflect_columns() {
    const Index count = ceil_div(max(in_.a.cols - k_ - 1 - blockIdx.x, Index{0}), gridDim.x);
    // The same for all columns, so that equal ones stay equal.
    const int parts =
        static_cast<int>(min(max(ceil_div(in_.a.rows - k_ - 1, kChunk), Index{1}), Index{kWarps}));
    for (Index base = 0; base < count; base += kBatch) {
      const int batch = static_cast<int>(min(count - base, Index{kBatch}));
      for (int task = warp_index(); task < batch * parts; task += kWarps) {
        const int part = task % parts;
        const N sum =
            product(column(base + task / parts), Index{k_} + 1 + part * kChunk, in_.a.rows, parts);
        if (lane_index() == 0) shared_.products[task / parts][part] = sum;
      }
      __syncthreads();
      bool any_spoiled = false;
      for (int slot = warp_index(); slot < batch; slot += kWarps) {
        const N part = lane_index() < parts ? shared_.products[slot][lane_index()] : N{};
        const bool spoiled = finish_column(column(base + slot), part);
        if (lane_index() == 0) shared_.spoiled[slot] = spoiled;
        any_spoiled |= spoiled;
      }
      if (!__syncthreads_or(any_spoiled)) continue;
      for (int slot = 0; slot < batch; ++slot) {
        if (shared_.spoiled[slot]) measure_again(column(base + slot));
      }
    }
    return best_;
  }

 private:
  static constexpr Index kChunk = kLoads<N> * kWarpSize;

  TEPHRA_DEVICE N& x_at(Index row) const { return x_[row - in_.first]; }

  // The block's columns. Every other step goes backwards, to start with what the L2 cache holds.
  TEPHRA_DEVICE int column(Index number) const {
    const Index offset = blockIdx.x + number * gridDim.x;
    return static_cast<int>(k_ % 2 == 0 ? k_ + 1 + offset : in_.a.cols - 1 - offset);
  }

  // By the block.
  TEPHRA_DEVICE void load_w(int col, int count) {
    if (static_cast<int>(threadIdx.x) < count) shared_.w[threadIdx.x] = in_.w(threadIdx.x, col);
    __syncthreads();
  }

  // An entry of the column of load_w, after the earlier steps' reflectors.
  TEPHRA_DEVICE N up_to_date(N entry, Index row) const {
    for (int first = 0; first < done_; first += kLoads<N>) {
      N v[kLoads<N>];
      load_line(v, &in_.a(row, in_.first + first), in_.a.ld, done_ - first);
#pragma unroll
      for (int l = 0; l < kLoads<N>; ++l) {
        if (first + l < done_) entry = multiply_add(-v[l], shared_.w[first + l], entry);
      }
    }
    return entry;
  }

  // By a warp: x' times a column, over one in every `parts` chunks of these rows.
  TEPHRA_DEVICE N product(int col, Index top, Index bottom, int parts) const {
    N sum{};
    for (Index row = top + lane_index(); row < bottom; row += parts * kChunk) {
      const int count = static_cast<int>(ceil_div(bottom - row, kWarpSize));
      N y[kLoads<N>];
      load_line(y, &in_.a(row, col), kWarpSize, count);
#pragma unroll
      for (int i = 0; i < kLoads<N>; ++i) {
        if (i < count) sum = multiply_add(conjugated(x_at(row + i * kWarpSize)), y[i], sum);
      }
    }
    return warp_reduce(sum, Sum{});
  }

  // By a warp, whose lanes have the parts of x' times the column. The pivot's old place still has
  // the pivot's W, norms and factor. Lane 0 returns whether the norm must be measured again.
  TEPHRA_DEVICE bool finish_column(int col, N part) {
    const int lane = lane_index();
    const int source = col == pivot_ ? k_ : col;
    const N w = lane < done_ ? in_.w(lane, source) : N{};
    const N top = lane == 0 ? in_.a(k_, col) : N{};
    const R norm = lane == 0 ? in_.norms(source) : R{};
    const R measured = lane == 0 ? in_.norms(source, 1) : R{};
    const N factor = lane == 0 ? in_.factors[source] : N{};
    const N new_w = conjugated(h_.tau) * warp_reduce(h_.product(top, part) - gram_ * w, Sum{});
    const N r = warp_reduce(top - v_row_ * w, Sum{}) - new_w;
    if (lane == done_ || (lane < done_ && source != col))
      in_.w(lane, col) = lane < done_ ? w : new_w;
    if (lane != 0) return false;

    in_.a(k_, col) = r;
    if (source != col) {
      in_.factors[source] = in_.factors[col];
      in_.factors[col] = factor;
      in_.norms(col, 1) = measured;
    }
    if (k_ + 1 == in_.a.rows) return false;
    const R modulus = kIsComplex<N> ? hypot(real_part(r), imaginary_part(r)) : magnitude(r);
    const R left = downdated_norm(norm, measured, modulus);
    if (left < 0) return true;
    in_.norms(col) = left;
    best_ = Better{}(best_, {pivot_key(left, real_part(factor)), col});
    return false;
  }

  // By the block. Other blocks may still be writing this step's reflector into A.
  TEPHRA_DEVICE void measure_again(int col) {
    load_w(col, done_ + 1);
    if (static_cast<int>(threadIdx.x) <= done_) in_.w(threadIdx.x, col) = N{};
    const Index top = Index{k_} + 1;
    for (Index i = top + threadIdx.x; i < in_.a.rows; i += kThreads) {
      in_.a(i, col) =
          multiply_add(-(x_at(i) * h_.scale), shared_.w[done_], up_to_date(in_.a(i, col), i));
    }
    const R norm = block_column_norm(&in_.a(top, col), in_.a.rows - top, shared_.slots);
    if (threadIdx.x != 0) return;
    in_.norms(col) = in_.norms(col, 1) = norm;
    best_ = Better{}(best_, {pivot_key(norm, real_part(in_.factors[col])), col});
  }

  const Operands<N>& in_;
  Shared<N>& shared_;
  int k_;
  int done_;  // reflectors of the panel
  int pivot_;
  Index slab_;
  Index top_;  // of the block's rows
  Index bottom_;
  UnitScale<R> scale_;
  N* x_ = in_.x;
  Reflector<N> h_{};
  N v_row_{};  // the lane's reflector, in row k
  N gram_{};   // the new reflector's product with it
  Candidate<R> best_;
};

template <class N>
__global__ void __launch_bounds__(kThreads, 1) pivoted_panel_kernel(const Operands<N> in) {
  await_previous_kernel();
  Shared<N>& shared = *shared_memory<Shared<N>>();
  Candidate<RealOf<N>> best;
  for (Index j = in.first + Index{blockIdx.x} * kThreads + threadIdx.x; j < in.a.cols;
       j += Index{gridDim.x} * kThreads) {
    best = Better{}(best, {pivot_key(in.norms(j), real_part(in.factors[j])), static_cast<int>(j)});
  }
  for (int k = in.first; k < in.end; ++k) {
    best = grid_reduce(best, Better{}, shared.candidates, in.exchange->candidates);
    Step<N> step(in, shared, k, k < in.fixed ? k : best.col);
    step.fetch_pivot();
    sync_grid();
    step.form_reflector();
    best = step.reflect_columns();
  }
}

}  // namespace pivoted_qr

template <Scalar T>
void pivoted_panel(Stream& stream, const PivotedPanel<T>& panel) {
  using N = Number<T>;
  using Exchange = pivoted_qr::Exchange<N>;
  static_assert(sizeof(Exchange) <= kPivotedExchange * sizeof(N));
  const Index rows = panel.a.rows() - panel.cols.begin;
  const Index cols = panel.a.cols() - panel.cols.begin;
  const std::size_t with_x = sizeof(pivoted_qr::Shared<N>) + rows * sizeof(N);
  const bool keeps_x = with_x <= static_cast<std::size_t>(stream.card().shared_bytes);
  N* const scratch = to_matrix(panel.scratch).data;
  launch_grid<pivoted_qr::pivoted_panel_kernel<N>>(
      "pivoted_panel", stream,
      {std::max(ceil_div(cols, pivoted_qr::kWarps), ceil_div(rows * cols, 8192)),
       pivoted_qr::kThreads, keeps_x ? with_x : sizeof(pivoted_qr::Shared<N>)},
      pivoted_qr::Operands<N>{to_matrix(panel.a), narrow(panel.cols.begin), narrow(panel.cols.end),
                              narrow(panel.fixed), to_matrix(panel.tau).data, panel.pivots.data(),
                              to_matrix(panel.factors).data, to_matrix(panel.norms),
                              to_matrix(panel.w), reinterpret_cast<Exchange*>(scratch),
                              scratch + kPivotedExchange, keeps_x});
}

#define TEPHRA_INSTANTIATE(T) template void pivoted_panel(Stream&, const PivotedPanel<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
