// Undoes the balancing in vectors, and normalises eigenvectors. A block takes a vector.
#include "magmablas/device/line_reflector.cuh"
#include "magmablas/nonsymmetric/eigenvector.cuh"
#include "magmablas/nonsymmetric/nonsymmetric.hpp"

namespace tephra::magmablas {
namespace unbalancing {

using line_reflectors::Squares;

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarpSize;

// The first of the largest entries.
template <class R>
struct Peak {
  R square;
  int row;

  TEPHRA_DEVICE Peak operator+(Peak other) const {
    return other.square > square || (other.square == square && other.row < row) ? other : *this;
  }
};

template <class R>
struct Memory {
  Squares<R> squares[kWarps];
  Peak<R> peaks[kWarps];
  R moduli[kWarps];
};

template <class N>
__global__ void __launch_bounds__(kThreads)
    unbalance_kernel(int direction, const int* order, const int* exponents, Matrix<const N> t,
                     Matrix<const N> from, Matrix<N> to) {
  using R = RealOf<N>;
  await_previous_kernel();
  Memory<R>& shared = *shared_memory<Memory<R>>();
  const int n = narrow(from.rows);
  const int start = static_cast<int>(threadIdx.x);
  const Index col = blockIdx.x;
  if (t.rows == 0) {
    for (int i = start; i < n; i += kThreads) to(order[i], col) = from(i, col);
    return;
  }
  if (ends_pair(t, col)) return;
  const Eigenvector vector{col, ends_pair(t, col + 1) ? col + 1 : col};
  const auto entry = [&](int i) {
    return vector.load(from, i) * scalbn(R{1}, direction * exponents[order[i]]);
  };

  auto squares = Squares<R>::of(N{});
  for (int i = start; i < n; i += kThreads) squares = squares + Squares<R>::of(entry(i));
  squares = block_reduce(squares, Sum{}, shared.squares);
  Complex<R> factor{1 / sqrt(squares.sum), 0};

  Peak<R> peak{0, -1};
  if (kIsComplex<N> || vector.last != col) {
    peak.row = 0;
    for (int i = start; i < n; i += kThreads)
      peak = peak + Peak<R>{squared_modulus(entry(i) * squares.scale), i};
    peak = block_reduce(peak, Sum{}, shared.peaks);
    factor = conjugated(entry(peak.row) * squares.scale) * (factor.re / sqrt(peak.square));
  }
  R largest = 0;
  for (int i = start; i < n; i += kThreads) {
    const Complex<R> value = entry(i) * squares.scale * factor;
    largest = fmax(largest, squared_modulus(value));
    if (i != peak.row) vector.store(to, order[i], value);
  }
  // Rounding must not let an entry of the same size overtake the real one.
  largest = block_reduce(largest, Largest{}, shared.moduli);
  if (start == 0 && peak.row >= 0) vector.store(to, order[peak.row], Complex<R>{sqrt(largest), 0});
}

}  // namespace unbalancing

template <Scalar T>
void unbalance(Stream& stream, Side side, Balancing how, DeviceView<const T> t,
               DeviceView<const T> from, DeviceView<T> to) {
  namespace own = unbalancing;
  launch<own::unbalance_kernel<Number<T>>>(
      "unbalance", stream, {to.cols(), own::kThreads, sizeof(own::Memory<Real<T>>)},
      side == Side::left ? -1 : 1, how.order.data(), how.exponents.data(), to_matrix(t),
      to_matrix(from), to_matrix(to));
}

#define TEPHRA_INSTANTIATE(T)                                                                 \
  template void unbalance(Stream&, Side, Balancing, DeviceView<const T>, DeviceView<const T>, \
                          DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
