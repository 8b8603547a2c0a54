// The views and pivots of core/ldl.hpp, for the numbers of kernels.
#pragma once

#include "core/ldl.hpp"
#include "magmablas/device/matrix.cuh"

namespace tephra::magmablas {

template <class T>
auto to_lower_view(LdlForm form, DeviceView<T> view, bool is_square = true) {
  const auto a = to_matrix(view);
  return LowerView(form, a.data, a.rows, a.ld, is_square);
}

// Of a Hermitian matrix, in either triangle.
template <class N>
TEPHRA_DEVICE N hermitian_entry(const LowerView<N>& a, int row, int col) {
  return conj_if(row < col, a(max(row, col), min(row, col)));
}

template <class N, class Divisor = RealOf<N>>
TEPHRA_DEVICE PivotPair<N, RealOf<N>, Divisor> make_pivot_pair(RealOf<N> a, N b, RealOf<N> c) {
  return {a, b, c, pivot_size(magnitude(b))};
}

}  // namespace tephra::magmablas
