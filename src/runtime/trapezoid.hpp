// Rank-k updates of a trapezoid and of a staircase, as the BLAS calls that make them up.
#pragma once

#include "runtime/kernels.hpp"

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

// Kernels<T>::herk_stairs by rectangles, the largest first, and a trapezoid for each step.
// try_whole(stairs, a, b, c) may take a part that has several steps and starts on the diagonal.
template <Scalar T, class TryWhole>
void split_stairs_update(Kernels<T>& kernels, Uplo uplo, Stairs stairs, DeviceView<const T> a,
                         DeviceView<const T> b, DeviceView<T> c, TryWhole&& try_whole) {
  const bool lower = uplo == Uplo::lower;
  const auto rows_of = [&](auto x, Range range) { return lower ? x.rows(range) : x.cols(range); };
  const auto cols_of = [&](auto x, Range range) { return lower ? x.cols(range) : x.rows(range); };
  const Index rows = lower ? c.rows() : c.cols();
  const Index cols = std::min(lower ? c.cols() : c.rows(), stairs.diagonal(rows - 1) + 1);

  const Range left{0, std::min(std::exchange(stairs.first, 0), cols)};
  if (!left.empty() && lower) {
    kernels.gemm(Op::none, Op::adjoint, T{-1}, a, b.rows(left), T{1}, c.cols(left));
  } else if (!left.empty()) {
    kernels.gemm(Op::adjoint, Op::none, T{-1}, b.cols(left), a, T{1}, c.rows(left));
  }
  const Range right{left.end, cols};
  if (right.empty()) return;
  b = rows_of(b, right);
  c = cols_of(c, right);
  if (stairs.skipped(rows - 1) == 0) {
    return kernels.herk(uplo, lower ? Op::none : Op::adjoint, -1, a, 1, c);
  }

  // The steps that lie wholly below the columns make one rectangle. If there are none, halve.
  const Index steps = ceil_div(rows + stairs.phase, stairs.block);
  const Index beside = ceil_div(right.size() + stairs.phase, stairs.block + stairs.gap);
  if (beside >= steps && try_whole(stairs, a, b, c)) return;
  const Index cut = (beside < steps ? beside : steps / 2) * stairs.block - stairs.phase;
  for (const Range part : {Range{0, cut}, Range{cut, rows}}) {
    split_stairs_update<T>(kernels, uplo, stairs.from_row(part.begin), rows_of(a, part), b,
                           rows_of(c, part), try_whole);
  }
}

}  // namespace tephra
