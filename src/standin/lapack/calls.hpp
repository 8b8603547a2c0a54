// The arguments of LAPACK's solvers, in any precision. Each kind of call can say
//   bad_argument(precision)  which argument LAPACK would refuse first, or 0
//   problem()                what there is to do
//   on_lapack(address)       and on_tephra(address), which make the call. The second returns
//                            Tephra's info.
// Some add suits_tephra(order), which is false for a large call that LAPACK should keep.
#pragma once

#include "standin/common/problem.hpp"
#include "standin/lapack/arguments.hpp"

namespace tephra::standin {

constexpr magma_uplo_t triangle(Option uplo) { return is(uplo, 'U') ? MagmaUpper : MagmaLower; }

constexpr magma_trans_t operation(Option trans) {
  if (is(trans, 'N')) return MagmaNoTrans;
  return is(trans, 'T') ? MagmaTrans : MagmaConjTrans;
}

struct Getrf {
  static constexpr const char* kStem = "getrf";
  In m, n;
  void* a;
  In lda;
  Out ipiv, info;

  int bad_argument(char /*precision*/) const {
    if (*m < 0) return 1;
    if (*n < 0) return 2;
    return is_too_short(lda, *m) ? 4 : 0;
  }
  Problem problem() const { return {.factored = {a, *m, *n, *lda}}; }
  void on_lapack(void* routine) const { call_lapack(routine, m, n, a, lda, ipiv, info); }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, m, n, a, lda, List{{}, ipiv, std::min(*m, *n)});
  }
};

struct Getrs {
  static constexpr const char* kStem = "getrs";
  Option trans;
  In n, nrhs;
  void* a;
  In lda, ipiv;
  void* b;
  In ldb;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is(trans, 'N') && !is(trans, 'T') && !is(trans, 'C')) return 1;
    if (*n < 0) return 2;
    if (*nrhs < 0) return 3;
    if (is_too_short(lda, *n)) return 5;
    return is_too_short(ldb, *n) ? 8 : 0;
  }
  Problem problem() const { return {.rhs = {b, *n, *nrhs, *ldb}}; }
  void on_lapack(void* routine) const {
    call_lapack(routine, trans, n, nrhs, a, lda, ipiv, b, ldb, info, kOptionLength);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, operation(trans), n, nrhs, a, lda, List{ipiv, {}, *n}, b,
                       ldb);
  }
};

struct Gesv {
  static constexpr const char* kStem = "gesv";
  In n, nrhs;
  void* a;
  In lda;
  Out ipiv;
  void* b;
  In ldb;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*n < 0) return 1;
    if (*nrhs < 0) return 2;
    if (is_too_short(lda, *n)) return 4;
    return is_too_short(ldb, *n) ? 7 : 0;
  }
  Problem problem() const { return {{a, *n, *n, *lda}, {b, *n, *nrhs, *ldb}}; }
  void on_lapack(void* routine) const { call_lapack(routine, n, nrhs, a, lda, ipiv, b, ldb, info); }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, n, nrhs, a, lda, List{{}, ipiv, *n}, b, ldb);
  }
  Getrf factorization() const { return {n, n, a, lda, ipiv, info}; }
};

struct Potrf {
  static constexpr const char* kStem = "potrf";
  Option uplo;
  In n;
  void* a;
  In lda;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is(uplo, 'U') && !is(uplo, 'L')) return 1;
    if (*n < 0) return 2;
    return is_too_short(lda, *n) ? 4 : 0;
  }
  Problem problem() const { return {.factored = {a, *n, *n, *lda}}; }
  void on_lapack(void* routine) const {
    call_lapack(routine, uplo, n, a, lda, info, kOptionLength);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, triangle(uplo), n, a, lda);
  }
};

struct Potrs {
  static constexpr const char* kStem = "potrs";
  Option uplo;
  In n, nrhs;
  void* a;
  In lda;
  void* b;
  In ldb;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is(uplo, 'U') && !is(uplo, 'L')) return 1;
    if (*n < 0) return 2;
    if (*nrhs < 0) return 3;
    if (is_too_short(lda, *n)) return 5;
    return is_too_short(ldb, *n) ? 7 : 0;
  }
  Problem problem() const { return {.rhs = {b, *n, *nrhs, *ldb}}; }
  void on_lapack(void* routine) const {
    call_lapack(routine, uplo, n, nrhs, a, lda, b, ldb, info, kOptionLength);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, triangle(uplo), n, nrhs, a, lda, b, ldb);
  }
};

// The arguments are those of potrs.
struct Posv : Potrs {
  static constexpr const char* kStem = "posv";

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): calls are never polymorphic
  Problem problem() const { return {{a, *n, *n, *lda}, {b, *n, *nrhs, *ldb}}; }
};

template <char Precision>
struct Sytrf {
  static constexpr const char* kStem = is_complex(Precision) ? "hetrf" : "sytrf";
  Option uplo;
  In n;
  void* a;
  In lda;
  Out ipiv;
  void* work;
  In lwork;
  Out info;

  int bad_argument(char precision) const {
    if (const int position = Potrf{uplo, n, a, lda, info}.bad_argument(precision)) return position;
    return *lwork != kQuery && *lwork < 1 ? 7 : 0;
  }
  Problem problem() const {
    return *lwork == kQuery ? Problem{} : Problem{.factored = {a, *n, *n, *lda}};
  }
  void on_lapack(void* routine) const {
    call_lapack(routine, uplo, n, a, lda, ipiv, work, lwork, info, kOptionLength);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, triangle(uplo), n, a, lda, List{{}, ipiv, *n});
  }
};

template <char Precision>
struct Sysv {
  static constexpr const char* kStem = is_complex(Precision) ? "hesv" : "sysv";
  Option uplo;
  In n, nrhs;
  void* a;
  In lda;
  Out ipiv;
  void* b;
  In ldb;
  void* work;
  In lwork;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (!is(uplo, 'U') && !is(uplo, 'L')) return 1;
    if (*n < 0) return 2;
    if (*nrhs < 0) return 3;
    if (is_too_short(lda, *n)) return 5;
    if (is_too_short(ldb, *n)) return 8;
    return *lwork != kQuery && *lwork < 1 ? 10 : 0;
  }
  Problem problem() const {
    return *lwork == kQuery ? Problem{} : Problem{{a, *n, *n, *lda}, {b, *n, *nrhs, *ldb}};
  }
  void on_lapack(void* routine) const {
    call_lapack(routine, uplo, n, nrhs, a, lda, ipiv, b, ldb, work, lwork, info, kOptionLength);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, triangle(uplo), n, nrhs, a, lda, List{{}, ipiv, *n}, b, ldb);
  }
};

}  // namespace tephra::standin
