// LU and Cholesky of batches of one size or of varying size. A member that one kernel can hold is
// a single leaf. A larger one is swept by panels until the rest is one: LU updates the columns to
// its right, and Cholesky looks to its left.
#pragma once

#include <optional>

#include "core/batch.hpp"
#include "core/limits.hpp"

namespace tephra {

// Cuts members into panels. With a forced width, the rest is never taken as one leaf.
template <Scalar T>
class BatchPanels {
 public:
  BatchPanels(std::optional<Index> forced, Index leaves) : is_forced_(forced) {
    const Index widest = leaves * leaf_width(precision_letter<T>);
    width_ = std::min(widest, forced.value_or(widest));
  }

  Index width() const { return width_; }

  template <class Leaves, class Members>
  Range at(const Leaves& leaves, const Members& a, Index first) const {
    if (!is_forced_ && leaves.is_one_leaf(a.rows() - first, a.cols() - first, a.count())) {
      return {first, a.cols()};
    }
    return Range{0, std::min(a.rows(), a.cols())}.piece(first, width_);
  }

 private:
  bool is_forced_;
  Index width_;
};

// In these two, `leaves` says what one leaf is, `kernels` has the leaves, and `ops` the rest.
template <Scalar T, class Leaves, class Kernels, class Operations, class Members, class Pivots>
void sweep_lu(std::optional<Index> forced, const Leaves& leaves, Kernels& kernels, Operations& ops,
              Members a, Pivots pivots, BatchInt* info) {
  const BatchPanels<T> panels(forced, 1);
  Range panel;
  while (panel.end < std::min(a.rows(), a.cols())) {
    panel = panels.at(leaves, a, panel.end);
    const Members rows = a.rows_from(panel.begin);
    const auto swaps = pivots.empty() ? pivots : pivots.rows(panel.common({0, pivots.rows()}));
    kernels.lu_leaf(rows.cols(panel), swaps, {info, narrow(panel.begin)});
    kernels.lu_update(rows.cols(panel), swaps, panel.begin, rows.cols_from(panel.end));
  }
  ops.swap_lines({.pivots = pivots, .panel = panels.width()}, a.cols({0, panel.begin}));
}

template <Scalar T, class Leaves, class Kernels, class Operations, class Members>
void sweep_cholesky(std::optional<Index> forced, const Leaves& leaves, Kernels& kernels,
                    Operations& ops, Uplo uplo, Members a, BatchInt* info) {
  const BatchPanels<T> panels(forced, 2);
  // Updates pass over a member that has failed, so it stays finite. Leaves take every member.
  a = a.unless_failed(info);
  for (Range panel; panel.end < a.cols();) {
    panel = panels.at(leaves, a, panel.end);
    const Range done{0, panel.begin};
    const Range rest{panel.begin, a.cols()};
    const Range beyond{panel.end, a.cols()};
    const bool lower = uplo == Uplo::lower;
    lower ? ops.subtract_product(Part::lower, Op::none, Op::adjoint, a.block(rest, done),
                                 a.block(panel, done), a.block(rest, panel))
          : ops.subtract_product(Part::upper, Op::adjoint, Op::none, a.block(done, panel),
                                 a.block(done, rest), a.block(panel, rest));
    kernels.cholesky_leaf(uplo, a.block(panel, panel), {info, narrow(panel.begin)});
    ops.trsm(lower ? Side::right : Side::left, uplo, Op::adjoint, Diag::non_unit,
             a.block(panel, panel), lower ? a.block(beyond, panel) : a.block(panel, beyond));
  }
}

}  // namespace tephra
