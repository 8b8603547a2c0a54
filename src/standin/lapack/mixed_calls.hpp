// The solvers that factor in single precision and refine in double: dsgesv and dsposv, and their
// zc forms. They have the members that calls.hpp describes.
#pragma once

#include "standin/lapack/calls.hpp"

namespace tephra::standin {

// The arguments that both end in. Only the complex routines have rwork.
template <char Precision>
struct Refinement {
  void* x;
  In ldx;
  void *work, *swork, *rwork;
  Out iter;

  auto arguments() const {
    if constexpr (is_complex(Precision)) {
      return std::tuple(x, ldx, work, swork, rwork, iter);
    } else {
      return std::tuple(x, ldx, work, swork, iter);
    }
  }
};

template <char Precision>
struct MixedGesv {
  static constexpr const char* kStem = is_complex(Precision) ? "cgesv" : "sgesv";
  In n, nrhs;
  void* a;
  In lda;
  Out ipiv;
  void* b;
  In ldb;
  Refinement<Precision> rest;
  Out info;

  int bad_argument(char precision) const {
    const int position = Gesv{n, nrhs, a, lda, ipiv, b, ldb, info}.bad_argument(precision);
    return position == 0 && is_too_short(rest.ldx, *n) ? 9 : position;
  }
  Problem problem() const { return {{a, *n, *n, *lda}, {rest.x, *n, *nrhs, *rest.ldx}}; }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(n, nrhs, a, lda, ipiv, b, ldb), rest.arguments(),
                  std::tuple(info));
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, n, nrhs, a, lda, List{{}, ipiv, *n}, b, ldb, rest.x, rest.ldx,
                       List{.to = rest.iter});
  }
};

template <char Precision>
struct MixedPosv {
  static constexpr const char* kStem = is_complex(Precision) ? "cposv" : "sposv";
  Option uplo;
  In n, nrhs;
  void* a;
  In lda;
  void* b;
  In ldb;
  Refinement<Precision> rest;
  Out info;

  int bad_argument(char precision) const {
    const int position = Potrs{uplo, n, nrhs, a, lda, b, ldb, info}.bad_argument(precision);
    return position == 0 && is_too_short(rest.ldx, *n) ? 9 : position;
  }
  Problem problem() const { return {{a, *n, *n, *lda}, {rest.x, *n, *nrhs, *rest.ldx}}; }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(uplo, n, nrhs, a, lda, b, ldb), rest.arguments(),
                  std::tuple(info, kOptionLength));
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, triangle(uplo), n, nrhs, a, lda, b, ldb, rest.x, rest.ldx,
                       List{.to = rest.iter});
  }
};

}  // namespace tephra::standin
