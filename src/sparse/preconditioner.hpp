// Preconditioners, each a sequence of products and triangular solves with sparse matrices.
#pragma once

#include "sparse/csr.hpp"

namespace tephra::sparse {

enum class PreconditionerKind { none, jacobi, block_jacobi, ilu, ic };

// The same for every precision, so that it can be freed as any.
struct AnyPreconditioner {
  virtual ~AnyPreconditioner() = default;

  PreconditionerKind kind = PreconditionerKind::none;
  Index order = 0;
  Index block = 0;
};

template <Scalar T>
struct Preconditioner : AnyPreconditioner {
  // Throws kBadPreconditioner, naming the row, at a pivot that it cannot use.
  Preconditioner(Queue& queue, const Csr<T>& a, PreconditionerKind wanted, Index block_order);

  std::vector<std::pair<SparseAction, DeviceCsr<T>>> stages;
};

}  // namespace tephra::sparse
