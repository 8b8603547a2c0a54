#include "lapack/nonsymmetric.hpp"

#include <numeric>
#include <vector>

#include "lapack/calling.hpp"

namespace tephra {
namespace {

template <class T>
void copy_square(HostView<const T> from, HostView<T> to) {
  for (Index j = 0; j < to.cols(); ++j) std::copy_n(&from(0, j), to.rows(), &to(0, j));
}

// A copy with a spare column, as OpenBLAS 0.3.21's cgemv reads one entry past a row.
template <Scalar T>
class PaddedSquare {
 public:
  explicit PaddedSquare(HostView<const T> a)
      : order_(a.cols()), entries_(order_ * (order_ + 1) + 1) {
    copy_square(a, view());
  }

  HostView<T> view() { return {entries_.data(), order_, order_, order_}; }

 private:
  Index order_;
  std::vector<T> entries_;
};

template <class X>
auto largest_part(X x) {
  return std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
}

// LAPACK's scaling can take the entries beside the active block so far that vectors overflow.
template <Scalar T>
bool is_near_overflow(HostView<T> a) {
  const auto limit = std::ldexp(Real<T>{1}, 5 * std::numeric_limits<Real<T>>::max_exponent / 8);
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (largest_part(a(i, j)) > limit) return true;
    }
  }
  return false;
}

// `record` receives the exchanges and the scales.
template <Scalar T>
Range gebal(bool scales, HostView<T> a, Real<T>* record) {
  lapack_int first = 0;
  lapack_int last = 0;
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gebal);
  checked("gebal", routine(LAPACK_COL_MAJOR, scales ? 'B' : 'P', narrow(a.rows()), a.data(),
                           narrow(a.ld()), &first, &last, record));
  if (first == last) record[first - 1] = 1;  // a triangle ends with an exchange in this place
  return {first - 1, last};
}

template <class R>
void normalize_eigenvector(std::vector<std::complex<R>>& x, bool is_real) {
  R largest = 0;
  for (const auto entry : x) largest = std::max(largest, largest_part(entry));
  double squares = 0;
  for (auto& entry : x) squares += std::norm(entry /= largest);
  const auto square = [](std::complex<R> entry) { return std::norm(entry); };
  const auto peak = std::ranges::max_element(x, {}, square);
  const std::complex<R> phase = is_real ? R{1} : std::conj(*peak) / std::sqrt(square(*peak));
  const std::complex<R> factor = phase / static_cast<R>(std::sqrt(squares));
  for (auto& entry : x) entry *= factor;
  // Rounding must not let an entry of the same size overtake the real one.
  if (!is_real) *peak = std::abs(std::ranges::max(x, {}, square));
}

// Enough for LAPACK's blocked code. The array is longer than LAPACK is told, for the same cgemv.
constexpr Index blocked_length(Index order) { return 130 * order + 4160; }

}  // namespace

template <Scalar T>
Range NonsymmetricLapack<T>::balance(bool scales, In a, Out b, HostBalancing how) {
  const Index n = a.rows();
  std::vector<Real<T>> record(n);
  copy_square(a, b);
  const Range active = gebal(scales, b, record.data());
  if (scales && is_near_overflow(b)) return balance(false, a, b, how);
  std::iota(how.order.data(), how.order.data() + n, 0);
  const auto swap = [&](Index i) {
    std::swap(how.order(i), how.order(static_cast<Index>(record[i]) - 1));
  };
  for (Index i = n - 1; i >= active.end; --i) swap(i);
  for (Index i = 0; i < active.begin; ++i) swap(i);
  std::fill_n(how.exponents.data(), n, 0);
  for (Index i = active.begin; i < active.end; ++i)
    how.exponents(how.order(i)) = std::ilogb(record[i]);
  return active;
}

template <Scalar T>
void NonsymmetricLapack<T>::unbalance(Side side, HostBalancing how, In t, In from, Out to) {
  using R = Real<T>;
  const Index n = to.rows();
  std::vector<R> scales(n);
  for (Index i = 0; i < n; ++i)
    scales[i] = std::ldexp(R{1}, (side == Side::left ? -1 : 1) * how.exponents(how.order(i)));
  std::vector<std::complex<R>> x(n);
  for (Index j = 0; j < n; ++j) {
    const bool is_pair = !ComplexScalar<T> && j + 1 < t.rows() && t(j + 1, j) != T{0};
    for (Index i = 0; i < n; ++i) {
      const R im = is_pair ? std::real(from(i, j + 1)) : std::imag(from(i, j));
      x[how.order(i)] = std::complex(std::real(from(i, j)), im) * scales[i];
    }
    if (!t.empty()) normalize_eigenvector(x, !ComplexScalar<T> && !is_pair);
    for (Index i = 0; i < n; ++i) {
      if constexpr (ComplexScalar<T>) {
        to(i, j) = x[i];
      } else {
        to(i, j) = x[i].real();
        if (is_pair) to(i, j + 1) = x[i].imag();
      }
    }
    if (is_pair) ++j;
  }
}

template <Scalar T>
void NonsymmetricLapack<T>::gehrd(Out a, Range active, Out tau) {
  const Index n = a.rows();
  PaddedSquare<T> copy(a);
  std::vector<T> scalars(n);
  std::vector<T> work(blocked_length(n + 1));
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gehrd);
  checked("gehrd", routine(LAPACK_COL_MAJOR, narrow(n), narrow(active.begin + 1),
                           narrow(active.end), copy.view().data(), narrow(n), scalars.data(),
                           work.data(), narrow(blocked_length(n))));
  copy_square<T>(copy.view(), a);
  std::copy_n(&scalars[active.begin], active.size() - 1, &tau(active.begin));
}

template <Scalar T>
void NonsymmetricLapack<T>::trevc(Side side, Out t, bool multiplies, Out x) {
  const int n = narrow(t.rows());
  PaddedSquare<T> padded(multiplies ? Out{} : t);
  const Out form = multiplies ? t : padded.view();
  std::vector<T> work(4 * t.rows() + 1);
  lapack_int found = 0;
  const auto turn = take_turn();
  const auto call = [&](auto... real_work) {
    const auto routine = TEPHRA_LAPACKE(T, trevc);
    checked("trevc",
            routine(LAPACK_COL_MAJOR, side == Side::left ? 'L' : 'R', multiplies ? 'B' : 'A',
                    nullptr, n, form.data(), narrow(form.ld()), x.data(), narrow(x.ld()), x.data(),
                    narrow(x.ld()), n, &found, work.data(), real_work...));
  };
  if constexpr (ComplexScalar<T>) {
    call(reinterpret_cast<Real<T>*>(&work[3 * t.rows()]));
  } else {
    call();
  }
}

#define TEPHRA_INSTANTIATE(T) template struct NonsymmetricLapack<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
