// The norm of a residual matrix, in full or from a sample of its columns.
#pragma once

#include <functional>
#include <span>

#include "support/check.hpp"
#include "support/matrix.hpp"
#include "support/parallel.hpp"

namespace tephra::support {

using Columns = std::span<const Index>;

// A residual matrix E that is never stored.
template <Scalar T>
struct Residual {
  Index rows;
  Index cols;
  std::function<Matrix<T>(Columns)> columns;
  // Adds E' y to the second argument, and may overwrite y.
  std::function<void(HostView<T>, HostView<T>)> add_adjoint_product;
};

template <Scalar T>
double residual_norm(const Residual<T>& e, Method method = Method::automatic);

// The chosen columns of the matrix with entries factor * entry(row, col).
template <Scalar T, class Entry>
Matrix<T> gather(const Entry& entry, Index rows, Columns chosen, double factor) {
  Matrix<T> result(rows, std::ssize(chosen));
  parallel_for(result.cols(), rows, [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Index source = chosen[j];
      T* column = &result(0, j);
      for (Index i = 0; i < rows; ++i) column[i] = static_cast<Real<T>>(factor) * entry(i, source);
    }
  });
  return result;
}

}  // namespace tephra::support
