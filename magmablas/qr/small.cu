// Householder QR of a matrix of order at most kSmallOrder in the registers of one block. Eight
// lanes hold a column, so its products need no other warp and a column costs one barrier.
// Columns are first scaled by powers of two, so that no square overflows.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/unblocked_qr.cuh"
#include "magmablas/qr/qr.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kLanesDown = 8;
constexpr int kThreads = kSmallOrder * kLanesDown;

template <class N>
struct SharedState {
  N x[2][kSmallOrder];  // the current column, in turn; its reflector's scale is still to come
  Reflector<N> reflectors[kSmallOrder];
  RealOf<N> scales[kSmallOrder];
};

// One thread's part of a column. All the lanes of a warp make each call.
template <class N>
class Column {
 public:
  TEPHRA_DEVICE void load(Matrix<N> a, int col, SharedState<N>& shared) {
    load_line(entry_, &a(row(0), col), kLanesDown, count(a, col));
    const RealOf<N> largest = warp_reduce(largest_part(entry_), Largest{}, kLanesDown);
    const RealOf<N> scale = column_scale(largest);
    if (row(0) == 0) shared.scales[col] = scale;
#pragma unroll
    for (int r = 0; r < kRows; ++r) entry_[r] = entry_[r] * scale;
    has_entries_ = largest > 0;
  }

  TEPHRA_DEVICE bool is_out_of_range(Matrix<N> a, int col, const SharedState<N>& shared) const {
    const Reflector<N>& h = shared.reflectors[col];
    if (loses_entry(&a(row(0), col), kLanesDown, count(a, col), shared.scales[col])) return true;
    if (!is_zero(h.tau)) return false;
    bool found = has_entries_ & has_vanished(h.beta);
#pragma unroll
    for (int r = 0; r < kRows; ++r) found |= (row(r) > col) & !is_zero(entry_[r]);
    return found;
  }

  TEPHRA_DEVICE void store(Matrix<N> a, N* tau, int col, const SharedState<N>& shared) {
    if (col >= a.cols) return;
    const Reflector<N> h = shared.reflectors[col];
    const auto unscale = inverse_of_power(shared.scales[col]);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      entry_[r] = entry_[r] * (row(r) > col ? h.scale : from_real<N>(unscale));
    }
    store_line(entry_, &a(row(0), col), kLanesDown, count(a, col));
    if (row(0) != col % kLanesDown) return;
    a(col, col) = from_real<N>(h.beta * unscale);
    tau[col] = h.tau;
  }

  // The column itself stays as it is until it is stored.
  TEPHRA_DEVICE void form_reflector(int col, bool owner, SharedState<N>& shared) {
    N* const x = shared.x[col % 2];
    RealOf<N> squares[2] = {};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (owner) x[row(r)] = row(r) >= col ? entry_[r] : N{};
      if (row(r) > col) squares[r % 2] += squared_modulus(entry_[r]);
    }
    const auto sum = warp_reduce(squares[0] + squares[1], Sum{}, kLanesDown);
    if (!owner || row(0) != col % kLanesDown) return;
    // Less beta, the diagonal entry makes x a multiple of v.
    const Reflector<N> h = make_reflector(x[col], sum);
    x[col] = x[col] - from_real<N>(h.beta);
    shared.reflectors[col] = h;
  }

  TEPHRA_DEVICE void reflect(int col, bool pending, const SharedState<N>& shared) {
    const Reflector<N>& h = shared.reflectors[col];
    const N weight = conjugated(h.tau * h.scale) * h.scale;
    N x[kRows];
    N products[2] = {};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      x[r] = shared.x[col % 2][row(r)];
      products[r % 2] = multiply_add(conjugated(x[r]), entry_[r], products[r % 2]);
    }
    const N change = weight * warp_reduce(products[0] + products[1], Sum{}, kLanesDown);
    if (!pending) return;
#pragma unroll
    for (int r = 0; r < kRows; ++r) entry_[r] = multiply_add(-x[r], change, entry_[r]);
  }

 private:
  static constexpr int kRows = kSmallOrder / kLanesDown;

  TEPHRA_DEVICE static int row(int r) { return r * kLanesDown + lane_index() % kLanesDown; }
  TEPHRA_DEVICE static int count(Matrix<N> a, int col) {
    return col < a.cols ? (static_cast<int>(a.rows) - row(0) + kLanesDown - 1) / kLanesDown : 0;
  }

  N entry_[kRows];
  bool has_entries_;
};

template <class N>
__device__ __noinline__ void factor_unblocked(Matrix<N> a, N* tau) {
  unblocked_qr<kSmallOrder / kWarpSize, Threads::block>(Stacked<N>{a}, tau);
}

template <class N>
__global__ void __launch_bounds__(kThreads, 1) qr_small_kernel(Matrix<N> a, N* tau) {
  constexpr int kWarpColumns = kWarpSize / kLanesDown;
  await_previous_kernel();
  SharedState<N>& shared = *shared_memory<SharedState<N>>();
  const int own = static_cast<int>(threadIdx.x) / kLanesDown;
  Column<N> column;
  column.load(a, own, shared);
#pragma unroll 1
  for (int col = 0; col < static_cast<int>(a.cols); ++col) {
    if (col / kWarpColumns == warp_index()) column.form_reflector(col, col == own, shared);
    __syncthreads();
    if ((col + 1) / kWarpColumns <= warp_index()) column.reflect(col, col < own, shared);
  }
  admit_next_kernel();
  if (__syncthreads_or(own < a.cols && column.is_out_of_range(a, own, shared))) {
    return factor_unblocked(a, tau);
  }
  column.store(a, tau, own, shared);
}

}  // namespace

template <Scalar T>
void qr_small(Stream& stream, DeviceView<T> a, DeviceView<T> tau) {
  using N = Number<T>;
  const Index threads = round_up(a.cols() * kLanesDown, kWarpSize);
  launch<qr_small_kernel<N>>("qr_small", stream,
                             {1, static_cast<int>(threads), sizeof(SharedState<N>)}, to_matrix(a),
                             to_matrix(tau).data);
}

#define TEPHRA_INSTANTIATE(T) template void qr_small(Stream&, DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
