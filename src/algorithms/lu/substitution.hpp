// The two triangular solves with the factors of LU.
#pragma once

#include "core/options.hpp"

namespace tephra {

// B <- inv(op(L U)) B. `ops` is a Blas, a BatchedBlas or a Lapack.
template <class Operations, class In, class Out>
void substitute_lu(Operations&& ops, Op op, In lu, Out b) {
  for (const bool first : {true, false}) {
    const bool lower = first == (op == Op::none);
    ops.trsm(Side::left, lower ? Uplo::lower : Uplo::upper, op, lower ? Diag::unit : Diag::non_unit,
             lu, b);
  }
}

}  // namespace tephra
