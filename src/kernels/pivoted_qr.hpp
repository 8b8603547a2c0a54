// The kernels of QR with column pivoting.
#pragma once

#include "core/pivoted_panel.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class PivotedQrKernels : public KernelFamily<PivotedQrKernels<T>> {
 public:
  static constexpr const char* kName = "pivoted QR";

  using KernelFamily<PivotedQrKernels>::KernelFamily;

  // Both columns of `norms` take the 2-norms of A's columns, which do not overflow or underflow on
  // the way. A norm is not finite if an entry is not.
  void measure_columns(DeviceView<const T> a, DeviceView<Real<T>> norms) {
    this->run(a, {"measure_columns", {a, norms}, flops<T>(entries(a))},
              [&] { do_measure_columns(a, norms); });
  }

  // Chooses the panel's pivots, swaps them in and factors them, and finishes the same rows of R.
  // The rest of A still has to lose V W. A column whose norm must be measured again is first
  // brought up to date, and its part of W is cleared; so a panel never ends early.
  void factor_panel(const PivotedPanel<T>& p) {
    const auto rest = p.a.rows_from(p.cols.begin).cols_from(p.cols.begin);
    this->run(p.cols,
              {"pivoted_panel",
               {p.a, p.tau, p.pivots, p.factors, p.norms, p.w, p.scratch},
               flops<T>(entries(rest), p.cols.size())},
              [&] { do_factor_panel(p); });
  }

 private:
  virtual void do_measure_columns(DeviceView<const T> a, DeviceView<Real<T>> norms) = 0;
  virtual void do_factor_panel(const PivotedPanel<T>& panel) = 0;
};

}  // namespace tephra
