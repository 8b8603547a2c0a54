// The drivers that find singular values: gesvd, gesdd and gelsd. They have the members that
// calls.hpp describes. The length of `work` that LAPACK demands depends on the path that it takes,
// so least_work() is only the length that it documents as enough. LAPACK can loop for ever on a
// NaN or an infinity in A, so such a call gets the info kNotFinite instead.
#pragma once

#include <bit>

#include "standin/lapack/workspace.hpp"

namespace tephra::standin {

constexpr bool is_svd_job(Option job) {
  return is(job, 'A') || is(job, 'S') || is(job, 'O') || is(job, 'N');
}

constexpr magma_vec_t svd_job(Option job) {
  if (is(job, 'A')) return MagmaAllVec;
  if (is(job, 'S')) return MagmaSomeVec;
  return is(job, 'O') ? MagmaOverwriteVec : MagmaNoVec;
}

inline Problem svd_problem(const Workspace& space, const Array& a, void* s, const Array& b = {}) {
  if (space.is_query() || a.empty()) return {};
  const Int count = std::min(a.rows, a.cols);
  return {a, b, {s, count, 1, count}, Goal::singular_values};
}

// The short side and the long one.
inline std::pair<double, double> sides(In m, In n) {
  return {static_cast<double>(std::min(*m, *n)), static_cast<double>(std::max(*m, *n))};
}

template <char Precision>
struct Gesvd {
  static constexpr const char* kStem = "gesvd";
  static constexpr Int kNotFinite = 1;
  Option jobu, jobvt;
  In m, n;
  void* a;
  In lda;
  void *s, *u;
  In ldu;
  void* vt;
  In ldvt;
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is_svd_job(jobu)) return 1;
    if (!is_svd_job(jobvt) || (is(jobu, 'O') && is(jobvt, 'O'))) return 2;
    if (*m < 0) return 3;
    if (*n < 0) return 4;
    if (is_too_short(lda, *m)) return 6;
    if (is_too_short(ldu, is(jobu, 'A') || is(jobu, 'S') ? *m : 1)) return 9;
    if (is_too_short(ldvt, is(jobvt, 'A') ? *n : is(jobvt, 'S') ? std::min(*m, *n) : 1)) return 11;
    return space.bad_argument(13, {});
  }
  double least_work() const {
    const auto [thin, longer] = sides(m, n);
    return is_complex(Precision) ? 2 * thin + longer : std::max(3 * thin + longer, 5 * thin);
  }
  Problem problem() const { return svd_problem(space, {a, *m, *n, *lda}, s); }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt),
                  space.arguments<Precision, false>(),
                  std::tuple(info, kOptionLength, kOptionLength));
  }
  magma_int_t on_tephra(void* routine) const {
    const std::tuple first(svd_job(jobu), svd_job(jobvt), m, n, a, lda, s, u, ldu, vt, ldvt);
    return call_tephra_with_all(routine, info, first, space.unused<Precision>());
  }
};

template <char Precision>
struct Gesdd {
  static constexpr const char* kStem = "gesdd";
  static constexpr Int kNotFinite = -4;  // LAPACK's code for a NaN in A
  Option jobz;
  In m, n;
  void* a;
  In lda;
  void *s, *u;
  In ldu;
  void* vt;
  In ldvt;
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is_svd_job(jobz)) return 1;
    if (*m < 0) return 2;
    if (*n < 0) return 3;
    if (is_too_short(lda, *m)) return 5;
    const bool has_u = !is(jobz, 'N') && (!is(jobz, 'O') || *m < *n);
    const bool has_vt = !is(jobz, 'N') && (!is(jobz, 'O') || *m >= *n);
    if (is_too_short(ldu, has_u ? *m : 1)) return 8;
    if (is_too_short(ldvt, is(jobz, 'A') ? *n : has_vt ? std::min(*m, *n) : 1)) return 10;
    return space.bad_argument(12, {});
  }
  double least_work() const {
    const auto [thin, longer] = sides(m, n);
    const double square = thin * thin;
    if (is_complex(Precision)) {
      if (is(jobz, 'S')) return square + 3 * thin;
      return (is(jobz, 'N') ? 0 : is(jobz, 'A') ? 1 : 2) * square + 2 * thin + longer;
    }
    if (is(jobz, 'N')) return 3 * thin + std::max(longer, 7 * thin);
    if (is(jobz, 'O')) return 3 * thin + std::max(longer, 5 * square + 4 * thin);
    return 4 * square + 6 * thin + (is(jobz, 'A') ? longer : thin);
  }
  Problem problem() const { return svd_problem(space, {a, *m, *n, *lda}, s); }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(jobz, m, n, a, lda, s, u, ldu, vt, ldvt),
                  space.arguments<Precision, false>(),
                  std::tuple(space.iwork, info, kOptionLength));
  }
  magma_int_t on_tephra(void* routine) const {
    const std::tuple first(svd_job(jobz), m, n, a, lda, s, u, ldu, vt, ldvt);
    return call_tephra_with_all(routine, info, first, space.unused<Precision>(),
                                std::tuple(space.iwork));
  }
};

template <char Precision>
struct Gelsd {
  static constexpr const char* kStem = "gelsd";
  static constexpr Int kNotFinite = 1;
  In m, n, nrhs;
  void* a;
  In lda;
  void* b;
  In ldb;
  void* s;
  const void* rcond;
  Out found;  // the rank
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*m < 0) return 1;
    if (*n < 0) return 2;
    if (*nrhs < 0) return 3;
    if (is_too_short(lda, *m)) return 5;
    if (is_too_short(ldb, std::max(*m, *n))) return 7;
    return space.bad_argument(12, {});
  }
  double least_work() const {
    const double thin = sides(m, n).first;
    const auto columns = static_cast<double>(*nrhs);
    if (is_complex(Precision)) return (2 + columns) * thin;
    constexpr int kLeaf = 25;  // of LAPACK's divide and conquer
    const auto levels = std::bit_width(static_cast<std::uint64_t>(thin) / (kLeaf + 1));
    return (12 + 2 * kLeaf + 8 * static_cast<double>(levels) + columns) * thin +
           (kLeaf + 1) * (kLeaf + 1);
  }
  // Without right-hand sides, LAPACK reports an error from within.
  Problem problem() const {
    if (*nrhs == 0) return {};
    return svd_problem(space, {a, *m, *n, *lda}, s, {b, std::max(*m, *n), *nrhs, *ldb});
  }
  // LAPACK keeps a NaN in B to its own column of the solution, and Tephra refuses it.
  bool suits_tephra(int /*order*/) const { return is_finite<Precision>({b, *m, *nrhs, *ldb}); }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(m, n, nrhs, a, lda, b, ldb, s, rcond, found),
                  space.arguments<Precision, false>(), std::tuple(space.iwork, info));
  }
  magma_int_t on_tephra(void* routine) const {
    const std::tuple first(m, n, nrhs, a, lda, b, ldb, s, real_at<Precision>(rcond),
                           List{.to = found});
    return call_tephra_with_all(routine, info, first, space.unused<Precision>(),
                                std::tuple(space.iwork));
  }
};

}  // namespace tephra::standin
