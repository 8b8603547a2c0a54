/* A module with a LAPACK of its own, for systems of order 1, whose integers are not the build's. */
#include <stdio.h>

#include "integer.h"

void ilaver_(OtherInt* major, OtherInt* minor, OtherInt* patch) { *major = *minor = *patch = 3; }

void dgesv_(const OtherInt* n, const OtherInt* nrhs, const double* a, const OtherInt* lda,
            OtherInt* pivots, double* b, const OtherInt* ldb, OtherInt* info) {
  *info = *n == 1 && *nrhs == 1 && *lda == 1 && *ldb == 1 ? 0 : -1;
  *pivots = 1;
  *b /= *a;
}

void solve(int order) {
  /* Through the loader, as if the routine were in another library. */
  __typeof__(dgesv_)* volatile routine = dgesv_;
  const OtherInt n = order;
  const double a = 2;
  double b = 6;
  OtherInt pivot = -1;
  OtherInt info = -1;
  routine(&n, &n, &a, &n, &pivot, &b, &n, &info);
  if (info != 0 || pivot != 1 || b != 3) puts("wrong: another LAPACK did this module's call");
}
