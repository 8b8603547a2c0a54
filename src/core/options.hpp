// BLAS's options. Each value is LAPACK's letter for it.
#pragma once

namespace tephra {

enum class Op : char { none = 'N', transpose = 'T', adjoint = 'C' };
enum class Uplo : char { lower = 'L', upper = 'U' };
enum class Side : char { left = 'L', right = 'R' };

// `cholesky` is for the solves inside Cholesky. Where a failure has left a diagonal entry that is
// not positive, the unknown is zero, and so the later updates stay finite.
enum class Diag : char { non_unit = 'N', unit = 'U', cholesky = 'C' };

// The entries of a matrix that an operation touches; both trapezoids include the diagonal.
enum class Part : char { all = 'A', lower = 'L', upper = 'U' };

enum class Routine { lu, qr, cholesky };

enum class Pivoting { partial, none };

constexpr Part part_of(Uplo uplo) { return uplo == Uplo::lower ? Part::lower : Part::upper; }

}  // namespace tephra
