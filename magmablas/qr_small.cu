// Householder QR of a matrix of order at most kSmallOrder in the registers of one block. Eight
// lanes hold a column, so its products need no other warp and a column costs one barrier.
// Columns are first scaled by powers of two, so that no square overflows.
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/kernels.hpp"
#include "magmablas/launch.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kThreads = 512;
constexpr int kLanesDown = 8;
constexpr int kSlotColumns = kThreads / kLanesDown;

// Columns alternate between two of these.
template <class N>
struct Broadcast {
  N v[kSmallOrder<N>];
  N tau;
};

template <class Value, class Combine>
TEPHRA_DEVICE Value down_column(Value value, Combine combine) {
#pragma unroll
  for (int distance = kLanesDown / 2; distance > 0; distance /= 2) {
    value = combine(value, from_lane(value, lane_index() ^ distance));
  }
  return value;
}

template <class Value>
TEPHRA_DEVICE Value column_sum(Value value) {
  return down_column(value, [](Value x, Value y) { return x + y; });
}

// One thread's share of a column. All the lanes of a warp make each call.
template <class N>
class Column {
 public:
  TEPHRA_DEVICE void load(Matrix<N> a, int col) {
    load_line(entry_, &a(row(0), col), kLanesDown, count(a, col));
    RealOf<N> largest = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) largest = fmax(largest, magnitude(entry_[r]));
    scale_ = normalizer(down_column(largest, [](auto x, auto y) { return fmax(x, y); }));
#pragma unroll
    for (int r = 0; r < kRows; ++r) entry_[r] = entry_[r] * scale_;
  }

  TEPHRA_DEVICE void store(Matrix<N> a, int col) {
    const auto unscale = 1 / scale_;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      entry_[r] = row(r) > col    ? entry_[r] * reflector_.scale
                  : row(r) == col ? from_real<N>(reflector_.beta * unscale)
                                  : entry_[r] * unscale;
    }
    store_line(entry_, &a(row(0), col), kLanesDown, count(a, col));
  }

  // The column itself stays as it is until it is stored.
  TEPHRA_DEVICE void form_reflector(int col, bool owner, Broadcast<N>& out, N* tau) {
    N alpha{};
    RealOf<N> squares[2] = {};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (row(r) > col) squares[r % 2] += squared_modulus(entry_[r]);
      if (r == col / kLanesDown) alpha = entry_[r];
    }
    alpha = from_lane(alpha, lane_index() - row(0) + col % kLanesDown);
    const auto sum = column_sum(squares[0] + squares[1]);
    if (!owner) return;
    reflector_ = make_reflector(alpha, sum);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      out.v[row(r)] = row(r) > col ? entry_[r] * reflector_.scale : from_real<N>(row(r) == col);
    }
    if (row(0) == 0) tau[col] = out.tau = reflector_.tau;
  }

  TEPHRA_DEVICE void reflect(const Broadcast<N>& h, bool pending) {
    N v[kRows];
    N products[2] = {};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      v[r] = h.v[row(r)];
      products[r % 2] = multiply_add(conjugated(v[r]), entry_[r], products[r % 2]);
    }
    const N change = conjugated(h.tau) * column_sum(products[0] + products[1]);
    if (!pending) return;
#pragma unroll
    for (int r = 0; r < kRows; ++r) entry_[r] = multiply_add(-v[r], change, entry_[r]);
  }

 private:
  static constexpr int kRows = kSmallOrder<N> / kLanesDown;

  TEPHRA_DEVICE static int row(int r) { return r * kLanesDown + lane_index() % kLanesDown; }
  TEPHRA_DEVICE static int count(Matrix<N> a, int col) {
    return col < a.cols ? (static_cast<int>(a.rows) - row(0) + kLanesDown - 1) / kLanesDown : 0;
  }

  N entry_[kRows];
  RealOf<N> scale_;
  Reflector<N> reflector_{};
};

template <class N>
__global__ void __launch_bounds__(kThreads, 1) qr_small_kernel(Matrix<N> a, N* tau) {
  constexpr int kSlots = kSmallOrder<N> / kSlotColumns;
  await_previous_kernel();
  Broadcast<N>* broadcasts = shared_memory<Broadcast<N>>();
  const int cols = static_cast<int>(a.cols);
  const int own = static_cast<int>(threadIdx.x) / kLanesDown;
  const int warp_first = warp_index() * kWarpSize / kLanesDown;
  const int warp_last = warp_first + kWarpSize / kLanesDown - 1;
  Column<N> columns[kSlots];
#pragma unroll
  for (int slot = 0; slot < kSlots; ++slot) columns[slot].load(a, slot * kSlotColumns + own);
#pragma unroll
  for (int slot = 0; slot < kSlots; ++slot) {
    const int first = slot * kSlotColumns;
#pragma unroll 1
    for (int at = 0; at < min(cols - first, kSlotColumns); ++at) {
      Broadcast<N>& h = broadcasts[at % 2];
      if (warp_first <= at && at <= warp_last) {
        columns[slot].form_reflector(first + at, at == own, h, tau);
      }
      __syncthreads();
      if (at < warp_last) columns[slot].reflect(h, at < own);
#pragma unroll
      for (int later = slot + 1; later < kSlots; ++later) {
        if (later * kSlotColumns + warp_first < cols) columns[later].reflect(h, true);
      }
    }
  }
  admit_next_kernel();
#pragma unroll
  for (int slot = 0; slot < kSlots; ++slot) columns[slot].store(a, slot * kSlotColumns + own);
}

}  // namespace

template <Scalar T>
void qr_small(Stream& stream, DeviceView<T> a, DeviceView<T> tau) {
  using N = Number<T>;
  const Index threads = std::min<Index>(round_up(a.cols() * kLanesDown, kWarpSize), kThreads);
  launch<qr_small_kernel<N>>("qr_small", stream,
                             {1, static_cast<int>(threads), 2 * sizeof(Broadcast<N>)}, to_matrix(a),
                             to_matrix(tau).data);
}

#define TEPHRA_INSTANTIATE(T) template void qr_small(Stream&, DeviceView<T>, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
