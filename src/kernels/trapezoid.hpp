// A rank-k update of a trapezoid, as the BLAS calls that make it up.
#pragma once

#include <algorithm>

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

// Calls herk(a, c) for the triangle and gemm(op_a, op_b, a, b, c) for the rectangle beside it.
template <class In, class Out, class Herk, class Gemm>
void split_trapezoid_update(Uplo uplo, Op op, In a, Out c, Herk&& herk, Gemm&& gemm) {
  const Range head{0, std::min(c.rows(), c.cols())};
  const Range tail{head.end, std::max(c.rows(), c.cols())};
  const auto slice = [&](Range range) { return op == Op::none ? a.rows(range) : a.cols(range); };
  const Op other = op == Op::none ? Op::adjoint : Op::none;
  herk(slice(head), c.block(head, head));
  if (tail.empty()) return;
  const auto [rows, cols] = uplo == Uplo::lower ? std::pair(tail, head) : std::pair(head, tail);
  gemm(op, other, slice(rows), slice(cols), c.block(rows, cols));
}

}  // namespace tephra
