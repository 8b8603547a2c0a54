// The two triangular solves with a Cholesky factor.
#pragma once

#include "core/options.hpp"

namespace tephra {

// `ops` is a Blas, a BatchedBlas or a Lapack.
template <class Operations, class In, class Out>
void substitute_cholesky(Operations&& ops, Uplo uplo, In factor, Out b) {
  for (const bool first : {true, false}) {
    const Op op = first == (uplo == Uplo::lower) ? Op::none : Op::adjoint;
    ops.trsm(Side::left, uplo, op, Diag::non_unit, factor, b);
  }
}

}  // namespace tephra
