// The Q of a QR factorization in LAPACK's form, applied from V and tau alone.
#pragma once

#include <span>
#include <vector>

#include "core/options.hpp"
#include "support/matrix.hpp"

namespace tephra::support {

// The upper triangle of V'V, and zeros below it. V lies below the diagonal of `panel`.
template <Scalar T>
Matrix<T> reflector_products(HostView<const T> panel);

// Keeps each block's T, which ORMQR would form again at every call. `factors` must outlive it.
template <Scalar T>
class Reflectors {
 public:
  Reflectors(HostView<const T> factors, std::span<const T> tau);

  // x <- op(Q) x.
  void apply(Op op, HostView<T> x) const;

 private:
  struct Block {
    Index first;
    HostView<const T> panel;
    Matrix<T> t;
  };
  std::vector<Block> blocks_;
};

}  // namespace tephra::support
