// The drivers that select eigenvalues, and put their vectors in an array Z of their own: syevr and
// syevx. They have the members that calls.hpp describes.
#pragma once

#include <cmath>
#include <cstdlib>
#include <memory>
#include <span>

#include "standin/lapack/eigen_calls.hpp"

namespace tephra::standin {

template <char Precision, bool IsSyevr>
struct Subset {
  using Real = standin::Real<Precision>;
  static constexpr const char* kTephraStem = is_complex(Precision) ? "heevdx" : "syevdx";
  static constexpr const char* kStem =
      is_complex(Precision) ? (IsSyevr ? "heevr" : "heevx") : (IsSyevr ? "syevr" : "syevx");
  Option jobz, range, uplo;
  In n;
  void* a;
  In lda;
  const void *vl, *vu;
  In il, iu;
  const void* abstol;
  Out found;  // LAPACK's m
  void *w, *z;
  In ldz;
  Out notes;  // on each vector: syevr's isuppz, or syevx's ifail
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is(jobz, 'V') && !is(jobz, 'N')) return 1;
    if (!is(range, 'A') && !is(range, 'V') && !is(range, 'I')) return 2;
    if (!is(uplo, 'U') && !is(uplo, 'L')) return 3;
    if (*n < 0) return 4;
    if (is_too_short(lda, *n)) return 6;
    if (is(range, 'V') && *n > 0 && real_at<Precision>(vu) <= real_at<Precision>(vl)) return 8;
    if (is(range, 'I') && (*il < 1 || *il > std::max<Int>(*n, 1))) return 9;
    if (is(range, 'I') && (*iu < std::min(*n, *il) || *iu > *n)) return 10;
    if (is_too_short(ldz, is(jobz, 'V') ? *n : 1)) return 15;
    const auto order = static_cast<double>(*n);
    if (!IsSyevr) return space.bad_argument(17, {order > 1 ? (kParts == 2 ? 2 : 8) * order : 1});
    return space.bad_argument(18, {(kParts == 2 ? 2 : 26) * order, 24 * order, 10 * order});
  }
  Problem problem() const {
    if (space.is_query()) return {};
    return {.factored = matrix(), .values = {w, *n, 1, *n}, .goal = eigen_goal(jobz)};
  }
  void on_lapack(void* routine) const {
    const std::tuple first(jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, found, w, z, ldz);
    const auto work = space.arguments<Precision, IsSyevr>();
    const std::tuple last(info, kOptionLength, kOptionLength, kOptionLength);
    if constexpr (IsSyevr) {
      call_with_all(routine, first, std::tuple(notes), work, last);
    } else {
      call_with_all(routine, first, work, std::tuple(space.iwork, notes), last);
    }
  }

  // Tephra puts the vectors over both triangles of its matrix, so it gets a copy. Z has room for
  // that only if all vectors are wanted.
  magma_int_t on_tephra(void* routine) const {
    if (is(jobz, 'N')) return solve(routine, matrix());
    const Array vectors{z, *n, *n, *ldz};
    const std::unique_ptr<void, decltype(&std::free)> spare(
        wants_all() ? nullptr : std::malloc(element_bytes(Precision) * *n * *n), &std::free);
    if (!wants_all() && spare == nullptr) {
      decline("there is no memory for a copy of A");
      return MAGMA_ERR_HOST_ALLOC;
    }
    const Array copy = wants_all() ? vectors : Array{spare.get(), *n, *n, *n};
    for (Int j = 0; j < *n; ++j) std::ranges::copy(stored(matrix(), j), stored(copy, j).begin());

    const magma_int_t status = solve(routine, copy);
    if (status == MAGMA_ERR_NAN && IsSyevr && wants_all()) {
      fail_with_nans(vectors);
      return MAGMA_SUCCESS;
    }
    if (status != 0) return status;
    for (Int j = 0; j < *found && !wants_all(); ++j) {
      std::ranges::copy(column<Precision>(copy, j), column<Precision>(vectors, j).begin());
    }
    for (Int k = 0; !IsSyevr && k < *found; ++k) notes.set(0, k);
    // For a subset, LAPACK leaves isuppz alone, and SciPy gives it no room.
    for (Int k = 0; IsSyevr && wants_all() && k < 2 * *n; ++k) notes.set(k % 2 == 0 ? 1 : *n, k);
    return status;
  }

  // Tephra's errors are of the size of eps |A|. LAPACK's bisection can be told to do better, and
  // does for the small eigenvalues of some graded matrices. A crossover of 0 sends even those
  // calls.
  bool suits_tephra(int order) const {
    const Real bound = real_at<Precision>(abstol) / std::numeric_limits<Real>::epsilon();
    for (Int j = 0; order > 0 && bound > 0 && j < *n; ++j) {
      const auto exceeds = [=](Real part) { return std::abs(part) > bound; };
      if (std::ranges::any_of(stored(matrix(), j), exceeds)) return false;
    }
    return true;
  }

  static constexpr std::int64_t kParts = is_complex(Precision) ? 2 : 1;

  // The part of a column in the triangle.
  std::span<Real> stored(const Array& array, Int j) const {
    const auto all = column<Precision>(array, j);
    return is(uplo, 'U') ? all.first(kParts * (j + 1)) : all.subspan(kParts * j);
  }
  Array matrix() const { return {a, *n, *n, *lda}; }
  bool wants_all() const { return is(range, 'A') || (is(range, 'I') && *iu - *il + 1 == *n); }

  // Bounds that `range` does not name may be null.
  magma_int_t solve(void* routine, const Array& array) const {
    const bool by_value = is(range, 'V');
    const bool by_index = is(range, 'I');
    const magma_range_t kind = by_value ? MagmaRangeV : by_index ? MagmaRangeI : MagmaRangeAll;
    return call_eigensolver<Precision>(
        routine, info, job(jobz), kind, triangle(uplo), n, array.data, array.ld,
        by_value ? real_at<Precision>(vl) : Real{0}, by_value ? real_at<Precision>(vu) : Real{0},
        by_index ? *il : Int{1}, by_index ? *iu : *n, List{.to = found}, w);
  }

  // In place of LAPACK's syevr, which can loop for ever on a NaN or an infinity if it is to find
  // all vectors. An info above n is its "internal error", and not a failure to converge.
  void fail_with_nans(const Array& vectors) const {
    constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();
    std::fill_n(static_cast<Real*>(w), *n, kNan);
    for (Int j = 0; j < *n; ++j) std::ranges::fill(column<Precision>(vectors, j), kNan);
    found.set(*n);
    info.set(*n + 1);
  }
};

}  // namespace tephra::standin
