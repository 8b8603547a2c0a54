// The window's Schur vectors turn the one entry on its left into a column, the spike. An eigenvalue
// at the bottom deflates if its part of the spike is negligible, and is otherwise moved up.
#include "algorithms/schur/early_deflation.hpp"

#include <limits>
#include <vector>

#include "lapack/lapack.hpp"
#include "lapack/schur.hpp"

namespace tephra {
namespace {

template <Scalar T>
bool has_unit_columns(HostView<T> v) {
  const auto slack =
      static_cast<Real<T>>(4 * v.rows() + 32) * std::numeric_limits<Real<T>>::epsilon();
  for (Index j = 0; j < v.cols(); ++j) {
    Real<T> sum = 0;
    for (Index i = 0; i < v.rows(); ++i) sum += std::real(conjugate(v(i, j)) * v(i, j));
    if (!(std::abs(sum - 1) <= slack)) return false;
  }
  return true;
}

// Returns the number of leading rows that are not solved. Where products of entries underflow,
// LAPACK may stall, or lose V's orthogonality by taking the phase of a subnormal number. It then
// gets a second try, without the entries that are negligible beside the largest.
template <Scalar T>
Index solve_window(HostView<T> t, HostView<T> v) {
  using R = Real<T>;
  const Index n = t.rows();
  std::vector<T> entries(n * n);
  const HostView<T> given(entries.data(), n, n, n);
  Lapack<T>::copy(Part::all, t, given);
  if (SchurLapack<T>::hseqr(t, v) == 0 && has_unit_columns(v)) return 0;

  R largest = std::numeric_limits<R>::min();
  for (const T x : entries) largest = std::max(largest, entry_size(x));
  const R negligible = largest * std::numeric_limits<R>::epsilon() / static_cast<R>(n);
  // Scaling back could spoil a real block of order 2.
  const R scale = ComplexScalar<T> ? std::scalbn(R{1}, std::ilogb(largest)) : 1;
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      t(i, j) = entry_size(given(i, j)) < negligible ? T{0} : given(i, j) / scale;
    }
  }
  const Index unsolved = SchurLapack<T>::hseqr(t, v);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) t(i, j) *= scale;
  }
  return has_unit_columns(v) ? unsolved : n;
}

// The diagonal block of a Schur form that ends at row `end`.
template <Scalar T>
Range block_before(HostView<T> t, Index end) {
  return {end > 1 && t(end - 1, end - 2) != T{0} ? end - 2 : end - 1, end};
}

// Of a standardized block, the one whose imaginary part is not negative.
template <Scalar T>
std::complex<Real<T>> block_eigenvalue(HostView<T> t, Range block) {
  const Index i = block.begin;
  if (block.size() == 1) return t(i, i);
  return {std::real(t(i, i)), std::sqrt(std::abs(t(i + 1, i))) * std::sqrt(std::abs(t(i, i + 1)))};
}

// Where a block of this size joins the `kept` ones. Much smaller ones stay below it, so that a
// graded matrix stays graded.
template <Scalar T>
Index place_among(HostView<T> t, Range kept, Real<T> size) {
  constexpr Real<T> kMuch = 8;
  while (!kept.empty()) {
    const Range last = block_before(t, kept.end);
    if (!(kMuch * entry_size(block_eigenvalue(t, last)) < size)) break;
    kept.end = last.begin;
  }
  return kept.end;
}

}  // namespace

template <Scalar T>
WindowRows deflate_early(HostView<T> bordered, HostView<T> v, Real<T> tiny,
                         HostView<std::complex<Real<T>>> values) {
  using R = Real<T>;
  const Index n = v.rows();
  const auto t = bordered.block(1, 1, n, n);
  const T link = bordered(1, 0);
  const Index unsolved = solve_window(t, v);

  Index end = n;
  for (Range kept{unsolved, unsolved}; kept.end < end;) {
    const Range block = block_before(t, end);
    const R size = entry_size(block_eigenvalue(t, block));
    const R spike =
        entry_size(link) * std::max(entry_size(v(0, block.begin)), entry_size(v(0, end - 1)));
    const R beside = size > 0 ? size : entry_size(link);
    if (spike <= std::max(tiny, std::numeric_limits<R>::epsilon() * beside)) {
      end = block.begin;
    } else if (SchurLapack<T>::trexc(t, v, block.begin, place_among(t, kept, size))) {
      kept.end += block.size();
    } else {
      break;  // a rejected swap leaves a Schur form, whose other rows just do not deflate
    }
  }

  for (Index row = n; row > unsolved;) {
    const Range block = block_before(t, row);
    const auto value = block_eigenvalue(t, block);
    values(row - 1) = std::conj(value);
    values(block.begin) = value;
    row = block.begin;
  }

  for (Index j = 0; j <= n; ++j) bordered(0, j) = 0;
  for (Index i = 0; i < n; ++i) bordered(i + 1, 0) = i < end ? link * conjugate(v(0, i)) : T{0};
  if (end < n) SchurLapack<T>::restore_hessenberg(bordered, end + 1, v);
  return {{0, unsolved}, {unsolved, end}, {end, n}};
}

#define TEPHRA_INSTANTIATE(T)                                          \
  template WindowRows deflate_early(HostView<T>, HostView<T>, Real<T>, \
                                    HostView<std::complex<Real<T>>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
