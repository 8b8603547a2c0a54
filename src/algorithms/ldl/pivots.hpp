// Between LAPACK's ipiv and the steps of core/ldl.hpp.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/ldl.hpp"
#include "core/options.hpp"

namespace tephra {

constexpr LdlForm ldl_form(Uplo uplo, bool pivoting = true) {
  if (uplo == Uplo::lower) return LdlForm::lower;
  return pivoting ? LdlForm::reversed : LdlForm::transposed;
}

// The row of the array that is row i of the lower view, or the other way round.
constexpr Index stored_row(LdlForm form, Index order, Index i) {
  return form == LdlForm::reversed ? order - 1 - i : i;
}

// Entry i of ipiv.
Index lapack_pivot(LdlForm form, std::span<const LdlStep> steps, Index i);

// An entry of ipiv that no factorization gives, and what it would have to be.
struct BadPivot {
  Index at;
  std::string requirement;
};

std::optional<BadPivot> read_pivots(LdlForm form, std::span<const Index> ipiv,
                                    std::span<LdlStep> steps);

}  // namespace tephra
