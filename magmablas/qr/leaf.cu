// A QR leaf of any height. Householder QR sees the rows below the top square only through their
// Gram matrix. So if they are Q times a short stack of triangles, the QR of the square on that
// stack has the same R, tau and V' V, and Q takes its reflectors to the true ones.
// The result is LAPACK's for any condition number. fallback.cuh sees to rows of unequal weight.
#include "core/qr_limits.hpp"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/shared_tile.cuh"
#include "magmablas/qr/householder.cuh"
#include "magmablas/qr/qr.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kWarpSize;

// The factors of the chunks, stacked.
template <class N>
struct Reduction {
  Matrix<N> stack;
  Matrix<N> gram;
  N* tau;
};

template <class N>
struct Expansion {
  N v[kTile<N>][kTile<N> + 1];     // the chunk's top square, by rows
  N gram[kTile<N>][kTile<N> + 1];  // by rows
  SharedTile<N> s;
  SharedTile<N> z;
};

// Z <- T V' S, where the chunk's Q is I - V T V' and S is its square of the stack.
// A warp takes a few columns, and a lane one row. Returns whether S, and so Z, is upper triangular.
template <class N>
TEPHRA_DEVICE bool form_coefficients(Expansion<N>& shared, Matrix<N> square, const N* tau) {
  constexpr int kColumns = kTile<N> / kWarps;
  const int row = lane_index() % kTile<N>;
  const N own_tau = row < square.rows ? tau[row] : N{};
  N s[kColumns];
  N y[kColumns];
  bool is_triangular = true;
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    const int col = warp_index() * kColumns + c;
    y[c] = s[c] = row < square.rows && col < square.cols ? square(row, col) : N{};
    is_triangular &= row <= col || is_zero(s[c]);
  }
  is_triangular = __syncthreads_and(is_triangular) != 0;
#pragma unroll 8
  for (int k = 1; k < kTile<N>; ++k) {
#pragma unroll
    for (int c = 0; c < kColumns; ++c) {
      y[c] = multiply_add(conjugated(shared.v[k][row]), from_lane(s[c], k), y[c]);
    }
  }
#pragma unroll 8
  for (int k = kTile<N> - 1; k > 0; --k) {
#pragma unroll
    for (int c = 0; c < kColumns; ++c) {
      y[c] = multiply_add(-conjugated(shared.gram[k][row]), from_lane(own_tau * y[c], k), y[c]);
    }
  }
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    if (lane_index() >= kTile<N>) break;
    shared.s(row, warp_index() * kColumns + c) = s[c];
    shared.z(row, warp_index() * kColumns + c) = own_tau * y[c];
  }
  __syncthreads();
  return is_triangular;
}

// Replaces the reflectors V of a chunk by Q (S; 0) = (S; 0) - V Z. A block takes a chunk, and a
// thread one row.
template <class N>
__global__ void __launch_bounds__(kThreads)
    expand_kernel(Matrix<N> a, Reduction<N> reduction, Matrix<N> copy) {
  constexpr int kWidth = kTile<N>;
  static_assert(kWidth + kQrBlockRows <= kThreads);
  await_previous_kernel();
  Expansion<N>& shared = *shared_memory<Expansion<N>>();
  const int cols = static_cast<int>(a.cols);
  const int i = static_cast<int>(threadIdx.x);
  const Index row = Index{blockIdx.x} * chunk_rows(cols) + i;
  const bool inside = i < chunk_rows(cols) && row < a.rows;
  const Index stacked = Index{blockIdx.x} * cols;
  const Matrix<N> square = reduction.stack.block(stacked, 0, cols, cols);

  N v[kWidth];
  load_line(v, &a(row, 0), a.ld, inside ? min(i, cols) : 0);
  for (int entry = i; entry < kWidth * kWidth; entry += kThreads) {
    const int r = entry % kWidth;
    const int c = entry / kWidth;
    const bool strictly_lower = c < r && r < cols;
    shared.gram[r][c] = strictly_lower ? reduction.gram(stacked + r, c) : N{};
    shared.v[r][c] = strictly_lower && row - i + r < a.rows ? a(row - i + r, c) : N{};
  }
  const bool is_triangular = form_coefficients(shared, square, reduction.tau + stacked);
  admit_next_kernel();
  if (!inside) return;

#pragma unroll
  for (int c = 0; c < kWidth; ++c) {
    if (c == i) v[c] = from_real<N>(1);
  }
  if (__builtin_expect(!is_triangular, 0)) {
#pragma unroll 1
    for (int c = 0; c < cols; ++c) {
      N sum = i < cols ? shared.s(i, c) : N{};
#pragma unroll
      for (int k = 0; k < kWidth; ++k) sum = multiply_add(-v[k], shared.z(k, c), sum);
      a(row, c) = sum;
      if (copy.data != nullptr) copy(row, c) = sum;
    }
    return;
  }
  // With a triangular Z, the product can overwrite v from the right.
#pragma unroll
  for (int c = kWidth - 1; c >= 0; --c) {
    N sum{};
#pragma unroll
    for (int k = 0; k <= c; ++k) sum = multiply_add(-v[k], shared.z(k, c), sum);
    v[c] = sum;
  }
  if (i < cols) {
#pragma unroll
    for (int c = 0; c < kWidth; ++c) v[c] = v[c] + shared.s(i, c);
  }
  store_line(v, &a(row, 0), a.ld, cols);
  store_line(v, &copy(row, 0), copy.ld, copy.data != nullptr ? cols : 0);
}

template <class N>
void factor(Stream& stream, Householder<N> job, Matrix<N> scratch) {
  if (try_factor_stack(stream, job)) return;
  const Matrix<N> tall = job.below;
  const Index chunks = ceil_div(tall.rows, chunk_rows(tall.cols));
  const Index height = chunks * tall.cols;
  const Reduction<N> reduction{scratch.block(0, 0, height, tall.cols),
                               scratch.block(0, kTile<N>, height, tall.cols),
                               scratch.block(0, 2 * kTile<N>, height, 1).data};
  factor_chunks(stream, job.top, tall, reduction.tau, reduction.gram, reduction.stack);
  const Matrix<N> copy = std::exchange(job.v_below, {});
  job.below = reduction.stack;
  factor(stream, job, scratch.block(height, 0, scratch.rows - height, scratch.cols));
  launch<expand_kernel<N>>("qr_expand", stream, {chunks, kThreads, sizeof(Expansion<N>)}, tall,
                           reduction, copy);
}

template <class T>
auto unless_empty(DeviceView<T> view) {
  return to_matrix(view.empty() ? DeviceView<T>{} : view);
}

}  // namespace

template <Scalar T>
void qr_leaf(Stream& stream, DeviceView<T> a, DeviceView<T> tau, DeviceView<T> v,
             DeviceView<T> gram, DeviceView<T> scratch) {
  const auto [top, below] = a.split_rows(a.cols());
  const auto [v_top, v_below] = v.split_rows(v.cols());
  factor<Number<T>>(stream,
                    {to_matrix(top),
                     to_matrix(below),
                     to_matrix(tau).data,
                     unless_empty(gram),
                     unless_empty(v_top),
                     unless_empty(v_below),
                     {},
                     {}},
                    to_matrix(scratch));
}

#define TEPHRA_INSTANTIATE(T)                                                                \
  template void qr_leaf(Stream&, DeviceView<T>, DeviceView<T>, DeviceView<T>, DeviceView<T>, \
                        DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
