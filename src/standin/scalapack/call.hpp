// The arguments of pXgetrf, pXpotrf or pXgeqrf on one rank, and who is to serve them.
#pragma once

#include "core/options.hpp"
#include "standin/common/problem.hpp"
#include "standin/common/statistics.hpp"
#include "standin/scalapack/scalapack.hpp"

namespace tephra::scalapack {

enum class Routine { lu, qr, cholesky };

struct Call {
  Routine routine;
  char precision;
  int m;
  int n;
  void* a;
  int ia;
  int ja;
  const Descriptor& desca;
  char uplo = 'A';
  void* vector = nullptr;  // ipiv or tau
  void* work = nullptr;
  int lwork = 0;
  Grid grid{desca.context};

  // The same answer on all ranks of the grid, which must all ask.
  standin::Way way() const;

  standin::Problem problem() const { return {.factored = {a, m, n, desca.ld}}; }
  Part form() const;
  Index element_bytes() const { return standin::element_bytes(precision); }
  Index diagonal() const { return std::min(m, n); }
  Axis down() const { return grid.down(desca); }
  Axis across() const { return grid.across(desca); }

  // What ScaLAPACK demands of QR's lwork, and returns in work[0].
  Index least_work() const;

  std::byte* local_entry(Index row, Index col) const {
    return static_cast<std::byte*>(a) + (row + col * desca.ld) * element_bytes();
  }
};

}  // namespace tephra::scalapack
