// QR and what follows from it. These have the members that calls.hpp describes.
#pragma once

#include "standin/lapack/workspace.hpp"

namespace tephra::standin {

// Tephra needs no more than LAPACK's least workspace, so LAPACK answers every query.
struct Geqrf {
  static constexpr const char* kStem = "geqrf";
  In m, n;
  void* a;
  In lda;
  void *tau, *work;
  In lwork;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*m < 0) return 1;
    if (*n < 0) return 2;
    if (is_too_short(lda, *m)) return 4;
    return *lwork != kQuery && is_too_short(lwork, *m > 0 ? *n : 1) ? 7 : 0;
  }
  Problem problem() const {
    return *lwork == kQuery ? Problem{} : Problem{.factored = {a, *m, *n, *lda}};
  }
  void on_lapack(void* routine) const {
    call_lapack(routine, m, n, a, lda, tau, work, lwork, info);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, m, n, a, lda, tau, work, work_length(lwork));
  }
};

struct Gels {
  static constexpr const char* kStem = "gels";
  Option trans;
  In m, n, nrhs;
  void* a;
  In lda;
  void* b;
  In ldb;
  void* work;
  In lwork;
  Out info;

  int bad_argument(char precision) const {
    if (!is(trans, 'N') && !is(trans, is_complex(precision) ? 'C' : 'T')) return 1;
    if (*m < 0) return 2;
    if (*n < 0) return 3;
    if (*nrhs < 0) return 4;
    if (is_too_short(lda, *m)) return 6;
    if (is_too_short(ldb, std::max(*m, *n))) return 8;
    const Int diagonal = std::min(*m, *n);
    return *lwork != kQuery && is_too_short(lwork, diagonal + std::max(diagonal, *nrhs)) ? 10 : 0;
  }
  // Unlike gesv, it leaves A alone if there are no right-hand sides.
  Problem problem() const {
    if (*lwork == kQuery || std::min({*m, *n, *nrhs}) == 0) return {};
    return {{a, *m, *n, *lda}, {b, std::max(*m, *n), *nrhs, *ldb}};
  }
  void on_lapack(void* routine) const {
    call_lapack(routine, trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info, kOptionLength);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, operation(trans), m, n, nrhs, a, lda, b, ldb, work,
                       work_length(lwork));
  }
};

template <char Precision>
struct Geqp3 {
  static constexpr const char* kStem = "geqp3";
  In m, n;
  void* a;
  In lda;
  Out jpvt;
  void* tau;
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*m < 0) return 1;
    if (*n < 0) return 2;
    if (is_too_short(lda, *m)) return 4;
    const auto columns = static_cast<double>(*m > 0 ? *n : 0);
    return space.bad_argument(8, {(is_complex(Precision) ? 1 : 3) * columns + 1});
  }
  Problem problem() const {
    return space.is_query() ? Problem{}
                            : Problem{.factored = {a, *m, *n, *lda}, .goal = Goal::pivoted_qr};
  }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(m, n, a, lda, jpvt, tau), space.arguments<Precision, false>(),
                  std::tuple(info));
  }
  magma_int_t on_tephra(void* routine) const {
    const std::tuple first(m, n, a, lda, List{jpvt, jpvt, *n}, tau);
    const auto status = call_tephra_with_all(routine, info, first, space.unused<Precision>());
    if (status > 0) info.set(0);  // it only points out a NaN, which LAPACK does not
    return status;
  }
};

template <char Precision>
struct Orgqr {
  static constexpr const char* kStem = is_complex(Precision) ? "ungqr" : "orgqr";
  static constexpr const char* kTephraStem = is_complex(Precision) ? "ungqr2" : "orgqr2";
  In m, n, k;
  void* a;
  In lda;
  void *tau, *work;
  In lwork;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*m < 0) return 1;
    if (*n < 0 || *n > *m) return 2;
    if (*k < 0 || *k > *n) return 3;
    if (is_too_short(lda, *m)) return 5;
    return *lwork != kQuery && is_too_short(lwork, *n) ? 8 : 0;
  }
  Problem problem() const {
    return *lwork == kQuery ? Problem{} : Problem{.factored = {a, *m, *n, *lda}};
  }
  // A few reflectors are little work, however large Q is.
  bool suits_tephra(int order) const {
    return Problem{.factored = {a, *m, *k, *lda}}.reaches(order);
  }
  void on_lapack(void* routine) const {
    call_lapack(routine, m, n, k, a, lda, tau, work, lwork, info);
  }
  magma_int_t on_tephra(void* routine) const {
    return call_tephra(routine, info, m, n, k, a, lda, tau);
  }
};

}  // namespace tephra::standin
