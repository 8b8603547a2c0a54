// Columns of a host matrix that were scaled away from overflow, so that reflectors can be applied.
#pragma once

#include <vector>

#include "core/headroom.hpp"
#include "core/view.hpp"

namespace tephra {

template <Scalar T>
struct ShrunkColumn {
  Index col;
  Real<T> factor;  // a power of two below 1
};

template <Scalar T>
void scale_column(Real<T> factor, HostView<T> column) {
  for (Index i = 0; i < column.rows(); ++i) column(i) *= factor;
}

// Scales each column that exceeds reflection_limit to within it, and lists those.
template <Scalar T>
std::vector<ShrunkColumn<T>> shrink_columns_on_host(HostView<T> a) {
  using R = Real<T>;
  const R limit = reflection_limit<R>(a.rows());
  const Index count = ComplexScalar<T> ? 2 * a.rows() : a.rows();
  std::vector<ShrunkColumn<T>> shrunk;
  for (Index j = 0; j < a.cols(); ++j) {
    const HostView<T> column = a.cols({j, j + 1});
    const R* const parts = reinterpret_cast<const R*>(column.data());
    R exceeds = 0;  // compilers vectorize this form, and not a maximum
    for (Index i = 0; i < count; ++i) exceeds = std::abs(parts[i]) > limit ? 1 : exceeds;
    if (exceeds == 0) continue;
    R factor = 1;
    for (Index i = 0; i < count; ++i) factor *= shrink_factor(std::abs(parts[i]) * factor, limit);
    if (factor == 1) continue;
    shrunk.push_back({j, factor});
  }
  // Only now, so that a list that cannot grow leaves A as it was.
  for (const auto [j, factor] : shrunk) scale_column(factor, a.cols({j, j + 1}));
  return shrunk;
}

// Undoes that for the columns of R, which A now holds above its Householder vectors.
template <Scalar T>
void restore_r_on_host(const std::vector<ShrunkColumn<T>>& shrunk, HostView<T> a) {
  for (const auto [j, factor] : shrunk) {
    scale_column(1 / factor, a.block(0, j, std::min(j + 1, a.rows()), 1));
  }
}

}  // namespace tephra
