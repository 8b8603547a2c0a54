// The matrix of the sparse tester, tests and benchmark.
#pragma once

#include <vector>

#include "magma/sparse_matrix.hpp"

namespace tephra::support {

// The 7-point Laplacian on a cube of side^3 points.
template <class T, magma::Space S = magma::Space::host>
magma::SparseMatrix<T, S> poisson_matrix(int side) {
  magma::detail::require(side >= 1 && side <= 674, "a side must be from 1 to 674, not ", side);
  const int n = side * side * side;
  std::vector<magma_index_t> offsets{0};
  std::vector<magma_index_t> columns;
  std::vector<T> values;
  offsets.reserve(n + 1);
  columns.reserve(std::size_t{7} * n);
  values.reserve(std::size_t{7} * n);
  const auto add = [&](int column, float value) {
    columns.push_back(column);
    values.push_back(T(value));
  };
  for (int i = 0; i < n; ++i) {
    for (const int step : {side * side, side, 1}) {
      if (i / step % side > 0) add(i - step, -1);
    }
    add(i, 6);
    for (const int step : {1, side, side * side}) {
      if (i / step % side < side - 1) add(i + step, -1);
    }
    offsets.push_back(static_cast<magma_index_t>(columns.size()));
  }
  return magma::SparseMatrix<T, S>::from_csr(n, n, offsets.data(), columns.data(), values.data());
}

}  // namespace tephra::support
