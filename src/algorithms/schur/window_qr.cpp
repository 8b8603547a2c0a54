#include "algorithms/schur/window_qr.hpp"

#include <cstdint>

#include "algorithms/schur/lanes.hpp"
#include "algorithms/schur/splitting.hpp"

namespace tephra {
namespace {

template <class T>
constexpr Index kLanes = 32 / sizeof(T);  // of the CPU's vectors

constexpr int kSweepsPerException = 10;
constexpr int kMostSweeps = 500;

// The eigenvalues of a block of order 2 are its last entry plus these. For a conjugate pair of a
// real block, both are the real part.
template <Scalar T>
struct Offsets {
  T far{};
  T near{};
  Real<T> imaginary = 0;

  Offsets(HostView<T> t, Index i) {
    using R = Real<T>;
    const T half_gap = (t(i, i) - t(i + 1, i + 1)) / R{2};
    const T b = t(i, i + 1);
    const T c = t(i + 1, i);
    const R mean = std::sqrt(entry_size(b)) * std::sqrt(entry_size(c));
    const R scale = std::max(entry_size(half_gap), mean);
    if (scale == 0) return;
    const T gap = half_gap / scale;
    const T coupling = mean == 0 ? T{0} : b / entry_size(b) * (c / entry_size(c)) * (mean / scale);
    const T discriminant = gap * gap + coupling * (mean / scale);
    if (!ComplexScalar<T> && std::real(discriminant) < 0) {
      far = near = half_gap;
      imaginary = std::sqrt(entry_size(discriminant)) * scale;
      return;
    }
    const T root = std::sqrt(discriminant);
    const T sum = std::real(conjugate(gap) * root) < 0 ? gap - root : gap + root;
    far = sum * scale;
    near = -coupling * conjugate(sum) * (mean / std::real(conjugate(sum) * sum));
  }
};

template <Scalar T>
ShiftPair<Real<T>> block_shifts(HostView<T> t, Index i) {
  const Offsets<T> offsets(t, i);
  const T first = t(i + 1, i + 1) + offsets.near;
  const T second = t(i + 1, i + 1) + offsets.far;
  return {std::real(first), std::imag(first) + offsets.imaginary, std::real(second),
          std::imag(second) - offsets.imaginary};
}

// Three rows of `width` entries from the left, and then three columns from the right.
template <class Reflector, class T>
void reflect_lines(const Reflector& given, T* rows, Index width, T* columns, Index vectors,
                   Index ld) {
  using One = Lanes<T, 1>;
  using Many = Lanes<T, kLanes<T>>;
  const Reflector reflector = given;  // no store can change a copy
  for (; width > 0; --width, rows += ld) {
    if constexpr (ComplexScalar<T>) {
      One x0 = One::load(rows), x1 = One::load(rows + 1), x2 = One::load(rows + 2);
      reflector.from_left(x0, x1, x2);
      x0.store(rows), x1.store(rows + 1), x2.store(rows + 2);
    } else {
      reflector.from_left(rows[0], rows[1], rows[2]);
    }
  }
  for (; vectors > 0; --vectors, columns += kLanes<T>) {
    Many x0 = Many::load(columns), x1 = Many::load(columns + ld), x2 = Many::load(columns + 2 * ld);
    reflector.from_right(x0, x1, x2);
    x0.store(columns), x1.store(columns + ld), x2.store(columns + 2 * ld);
  }
}

#ifdef __x86_64__
template <class Reflector, class... Lines>
[[gnu::target("avx2,fma"), gnu::flatten]] void reflect_by_avx2(const Reflector& reflector,
                                                               Lines... lines) {
  reflect_lines(reflector, lines...);
}
#endif

template <class Reflector, class... Lines>
void reflect_fastest(const Reflector& reflector, Lines... lines) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return reflect_by_avx2(reflector, lines...);
#endif
  reflect_lines(reflector, lines...);
}

}  // namespace

template <Scalar T>
WindowQr<T>::WindowQr(HostView<const T> a, R tiny)
    : above_(round_up(a.rows(), kLanes<T>)), tiny_(tiny) {
  const Index n = a.rows();
  const Index ld = 2 * above_ + kLanes<T>;
  entries_.resize(ld * (n + 2) + kLanes<T>);
  const auto address = reinterpret_cast<std::uintptr_t>(entries_.data());
  v_ = {entries_.data() + ld + -(address / sizeof(T)) % kLanes<T>, n, n, ld};
  t_ = {v_.data() + above_, n, n, ld};
  for (Index j = 0; j < n; ++j) {
    v_(j, j) = 1;
    std::copy_n(&a(0, j), n, &t_(0, j));
  }
}

template <Scalar T>
void WindowQr<T>::to_hessenberg(Index end) {
  for (int j = -1; j + 2 < end; ++j) {
    for (int last = narrow(end) - 1; last > j + 1; last -= 2) {
      const Reflector reflector =
          last > j + 2 ? Reflector(last - 2, t_(last - 2, j), t_(last - 1, j), t_(last, j))
                       : Reflector(last - 1, t_(last - 1, j), t_(last, j));
      reflector.clear(t_, j);
      reflect(reflector, 0, {0, end}, {j + 1, t_.cols()});
    }
  }
}

template <Scalar T>
Range WindowQr<T>::converge(Index end, Values values) {
  for (int sweeps = 1;; ++sweeps) {
    const Range rows{split_last(end), end};
    if (rows.size() <= 2) break;
    if (sweeps == kMostSweeps) return {end, end};
    if (sweeps % kSweepsPerException != 0) {
      sweep(rows, block_shifts(t_, end - 2));
    } else if (sweeps < 3 * kSweepsPerException || !split_by_norm(rows)) {
      sweep(rows, exceptional_shifts<R>(t_, end - 1));
    }
  }
  const Index last = end - 1;
  if (t_(last, last - 1) != T{0}) standardize(last - 1);
  values(last) = t_(last, last);
  if (t_(last, last - 1) == T{0}) return {last, end};
  values(last).imag(-std::sqrt(entry_size(t_(last, last - 1))) *
                    std::sqrt(entry_size(t_(last - 1, last))));
  values(last - 1) = std::conj(values(last));
  return {last - 1, end};
}

// Returns the first row of the last unreduced block.
template <Scalar T>
Index WindowQr<T>::split_last(Index end) {
  Index top = end - 1;
  while (top > 0 && !is_negligible(t_, top - 1, {0, end}, tiny_)) --top;
  t_(top, top - 1) = 0;
  return top;
}

// Where products of entries underflow, the shifts may never reach the last rows. An entry that is
// negligible beside the largest then has to do.
template <Scalar T>
bool WindowQr<T>::split_by_norm(Range rows) {
  R largest = 0;
  T* least = &t_(rows.begin + 1, rows.begin);
  for (Index j = rows.begin; j < rows.end; ++j) {
    for (Index i = rows.begin; i < rows.end; ++i) largest = std::max(largest, entry_size(t_(i, j)));
    if (j + 1 < rows.end && entry_size(t_(j + 1, j)) < entry_size(*least)) least = &t_(j + 1, j);
  }
  if (!(entry_size(*least) <= largest * std::numeric_limits<R>::epsilon())) return false;
  *least = 0;
  return true;
}

template <Scalar T>
void WindowQr<T>::sweep(Range rows, const ShiftPair<R>& shifts) {
  const HostView<T> block = t_.block(rows, rows);
  const int order = narrow(rows.size());
  for (int k = -1; k + 2 < order; ++k) {
    const Reflector reflector(block, order, k, shifts);
    if (k >= 0) reflector.clear(block, k);
    reflect(reflector, rows.begin, rows.piece(rows.begin, reflector.rows_reached(order)),
            {rows.begin + k + 1, rows.end});
  }
}

// Makes the block of order 2 at row i triangular, or else gives it an even diagonal.
template <Scalar T>
void WindowQr<T>::standardize(Index i) {
  const auto turn_to = [&](T x0, T x1) {
    reflect(Reflector(0, x0, x1), i, {i, i + 2}, {i, i + 2});
  };
  Offsets<T> offsets(t_, i);
  if (offsets.imaginary != 0) {
    const R gap = std::real(t_(i, i) - t_(i + 1, i + 1));
    const R sum = std::real(t_(i, i + 1) + t_(i + 1, i));
    const T middle = t_(i + 1, i + 1) + offsets.far;
    turn_to(sum + std::copysign(std::hypot(gap, sum), sum), -gap);
    t_(i, i) = t_(i + 1, i + 1) = middle;
    offsets = {t_, i};
    if (offsets.imaginary != 0) return;  // rounding may have made the pair real
  }
  const T last = t_(i + 1, i + 1);
  turn_to(offsets.far, t_(i + 1, i));
  t_(i, i) = last + offsets.far;
  t_(i + 1, i) = 0;
  t_(i + 1, i + 1) = last + offsets.near;
}

// The reflector's rows count from `origin`. With vectors, it also reaches everything above the
// `rows` and right of the `columns`.
template <Scalar T>
void WindowQr<T>::reflect(const Reflector& reflector, Index origin, Range rows, Range columns) {
  if (reflector.is_identity()) return;
  const Index first = origin + reflector.first();
  const Index top = has_vectors_ ? -above_ : rows.begin / kLanes<T> * kLanes<T>;
  if (has_vectors_) columns.end = t_.cols();
  reflect_fastest(reflector, &t_(first, columns.begin), columns.size(), &t_(top, first),
                  ceil_div(rows.end - top, kLanes<T>), t_.ld());
}

#define TEPHRA_INSTANTIATE(T) template class WindowQr<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
