// BLAS's options. Each value is LAPACK's letter for it.
#pragma once

namespace tephra {

enum class Op : char { none = 'N', transpose = 'T', adjoint = 'C' };
enum class Uplo : char { lower = 'L', upper = 'U' };
enum class Side : char { left = 'L', right = 'R' };
enum class Diag : char { non_unit = 'N', unit = 'U' };

// The entries of a matrix that an operation touches; both trapezoids include the diagonal.
enum class Part : char { all = 'A', lower = 'L', upper = 'U' };

constexpr Part part_of(Uplo uplo) { return uplo == Uplo::lower ? Part::lower : Part::upper; }

constexpr Uplo uplo_of(Part triangle) {
  return triangle == Part::lower ? Uplo::lower : Uplo::upper;
}

}  // namespace tephra
