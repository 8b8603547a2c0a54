// Brings the infinite entries of a complex matrix through the products that would make them NaN
// before they become pivots. Records do not travel with a panel, so there are two sets: the device
// that holds a column keeps one until the column's panel starts, and the device that factors the
// panel keeps another until the column's window starts.
#pragma once

#include "kernels/lu.hpp"
#include "schedule/panel.hpp"

namespace tephra {

template <Scalar T>
class Infinities {
 public:
  Infinities(Arena& arena, const Plan& plan, int device)
      : plan_(plan),
        of_part_(arena.device<T>(ComplexScalar<T> ? plan.capacity_of(device) : 0)),
        of_panel_(arena.device<T>(ComplexScalar<T> ? plan.widest_panel() : 0)) {}

  void before_update(LuKernels<T>& kernels, const Panel<T>& panel, const LocalPart<T>& a,
                     Range cols) const {
    if (!ComplexScalar<T> || panel.cols.begin > 0) return;
    kernels.record_infinities(a.block(plan_.rows_from(0), cols),
                              of_part_.rows(a.stored_cols(cols)));
  }

  // The rows of U count too: an infinity that has become part of them is no pivot.
  void after_update(LuKernels<T>& kernels, const Panel<T>& panel, const LocalPart<T>& a,
                    Range cols) const {
    if (!ComplexScalar<T>) return;
    const Range next = plan_.panel_at(panel.cols.end);
    const Range up_to_date = next.empty() ? cols : cols.common(next);
    if (up_to_date.empty()) return;
    kernels.restore_infinities(of_part_.rows(a.stored_cols(up_to_date)),
                               a.block(plan_.rows_from(0), up_to_date));
  }

  void before_window(LuKernels<T>& kernels, const Panel<T>& panel, Range window) const {
    if (!ComplexScalar<T>) return;
    const bool is_first = window.begin == panel.cols.begin;
    const Range cols = is_first ? Range{window.end, panel.cols.end} : window;
    const DeviceView<T> a = panel.whole.block(plan_.rows_from(panel.cols.begin), cols);
    const DeviceView<T> records = of_panel_.rows(cols.relative_to(panel.cols.begin));
    is_first ? kernels.record_infinities(a, records) : kernels.restore_infinities(records, a);
  }

 private:
  const Plan& plan_;
  DeviceView<T> of_part_;
  DeviceView<T> of_panel_;
};

}  // namespace tephra
