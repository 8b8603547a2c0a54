// The drivers that overwrite A with all of its eigenvectors: syev, syevd, sygv and sygvd. They have
// the members that calls.hpp describes.
#pragma once

#include "standin/lapack/workspace.hpp"

namespace tephra::standin {

constexpr magma_vec_t job(Option jobz) { return is(jobz, 'V') ? MagmaVec : MagmaNoVec; }

constexpr Goal eigen_goal(Option jobz) {
  return is(jobz, 'V') ? Goal::eigenvectors : Goal::eigenvalues;
}

// The names that end in d, for divide and conquer, differ only in their workspace.
template <char Precision, bool Divides>
struct Syev {
  static constexpr const char* kTephraStem = is_complex(Precision) ? "heevd" : "syevd";
  static constexpr const char* kStem = Divides                 ? kTephraStem
                                       : is_complex(Precision) ? "heev"
                                                               : "syev";
  Option jobz, uplo;
  In n;
  void* a;
  In lda;
  void* w;
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (const int position = bad_matrix_argument()) return position;
    return space.bad_argument(8, least_lengths());
  }
  Problem problem() const {
    if (space.is_query()) return {};
    return {.factored = {a, *n, *n, *lda}, .values = {w, *n, 1, *n}, .goal = eigen_goal(jobz)};
  }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(jobz, uplo, n, a, lda, w), last_arguments());
  }
  magma_int_t on_tephra(void* routine) const {
    return call_eigensolver<Precision>(routine, info, job(jobz), triangle(uplo), n, a, lda, w);
  }

  int bad_matrix_argument() const {
    if (!is(jobz, 'V') && !is(jobz, 'N')) return 1;
    if (!is(uplo, 'U') && !is(uplo, 'L')) return 2;
    if (*n < 0) return 3;
    return is_too_short(lda, *n) ? 5 : 0;
  }
  Lengths least_lengths() const {
    const auto order = static_cast<double>(*n);
    const double square = order * order;
    if (!Divides) return {(is_complex(Precision) ? 2 : 3) * order - 1};
    if (order <= 1) return {};
    if (is(jobz, 'N')) return {(is_complex(Precision) ? 1 : 2) * order + 1, order};
    return {is_complex(Precision) ? square + 2 * order : 2 * square + 6 * order + 1,
            2 * square + 5 * order + 1, 5 * order + 3};
  }
  auto last_arguments() const {
    return std::tuple_cat(space.arguments<Precision, Divides>(),
                          std::tuple(info, kOptionLength, kOptionLength));
  }
};

template <char Precision, bool Divides>
struct Sygv {
  static constexpr const char* kTephraStem = is_complex(Precision) ? "hegvd" : "sygvd";
  static constexpr const char* kStem = Divides                 ? kTephraStem
                                       : is_complex(Precision) ? "hegv"
                                                               : "sygv";
  In itype;
  Option jobz, uplo;
  In n;
  void* a;
  In lda;
  void* b;
  In ldb;
  void* w;
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*itype < 1 || *itype > 3) return 1;
    if (const int position = standard().bad_matrix_argument()) return position + 1;
    return is_too_short(ldb, *n) ? 8 : space.bad_argument(11, standard().least_lengths());
  }
  Problem problem() const {
    if (space.is_query()) return {};
    return {{a, *n, *n, *lda}, {b, *n, *n, *ldb}, {w, *n, 1, *n}, eigen_goal(jobz)};
  }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(itype, jobz, uplo, n, a, lda, b, ldb, w),
                  standard().last_arguments());
  }
  magma_int_t on_tephra(void* routine) const {
    return call_eigensolver<Precision>(routine, info, itype, job(jobz), triangle(uplo), n, a, lda,
                                       b, ldb, w);
  }

  Syev<Precision, Divides> standard() const { return {jobz, uplo, n, a, lda, w, space, info}; }
};

}  // namespace tephra::standin
