// The steps of the batched routines on one member, for batches of one size and of varying size.
#pragma once

#include <vector>

#include "backend/host/members.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {

inline constexpr auto kHoldsNan = [](auto entries) {
  return std::ranges::any_of(entries, [](auto x) { return is_nan(x); });
};

// C <- alpha op(A) op(B) + beta C on a part of C.
template <Scalar T>
void multiply_part(Part part, Op op_a, Op op_b, T alpha, HostView<const T> a, HostView<const T> b,
                   T beta, HostView<T> c) {
  if (part == Part::all) return Lapack<T>::gemm(op_a, op_b, alpha, a, b, beta, c);
  std::vector<T> storage(c.rows() * c.cols());
  const HostView<T> whole(storage.data(), c.rows(), c.cols(), c.rows());
  Lapack<T>::copy(part, c, whole);
  Lapack<T>::gemm(op_a, op_b, alpha, a, b, beta, whole);
  Lapack<T>::copy(part, whole, c);
}

// Returns the column that has failed, from 1; or 0. A NaN wins a GPU's search for a pivot. BLAS may
// pass over it, and so leave it among the factors.
template <Scalar T>
int factor_with_pivots(HostView<T> lu, HostView<BatchInt> pivots, Index origin) {
  std::vector<int> found(pivots.rows());
  Lapack<T>::getrf(lu, {found.data(), pivots.rows()}, origin + 1);
  std::ranges::copy(found, pivots.data());
  return first_column(lu, [](auto column, int j) {
    return kBadDiagonal(column, j) || kHoldsNan(column.subspan(j));
  });
}

template <Scalar T>
void apply_lu_panel(HostView<const T> panel, HostView<const BatchInt> pivots, Index origin,
                    HostView<T> c) {
  for (Index j = 0; j < pivots.rows(); ++j) swap_lines_of(c, Side::left, j, pivots(j) - 1 - origin);
  const auto [l11, l21] = panel.split_rows(panel.cols());
  const auto [a12, a22] = c.split_rows(panel.cols());
  Lapack<T>::trsm(Side::left, Uplo::lower, Op::none, Diag::unit, l11, a12);
  Lapack<T>::gemm(Op::none, Op::none, T{-1}, l21, a12, T{1}, a22);
}

// With one member's `pivots` in place of those of `swaps`.
template <class T>
void make_swaps(const Swaps& swaps, HostView<const BatchInt> pivots, HostView<T> lines) {
  for (Index step = 0; step < pivots.rows(); ++step) {
    const Index j = swaps.backward ? pivots.rows() - 1 - step : step;
    const Index reach = swaps.panel > 0 ? j / swaps.panel * swaps.panel : lines.cols();
    swap_lines_of(lines.cols({0, std::min(reach, lines.cols())}), swaps.side, j,
                  std::max<Index>(pivots(j), 0) - 1);
  }
}

}  // namespace tephra::host
