// The kernels of the multishift QR sweep. H is a Hessenberg matrix, and U holds the transformations
// of its windows.
#pragma once

#include "core/bulge_chase.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class BulgeChaseKernels : public KernelFamily<BulgeChaseKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  static constexpr const char* kName = "multishift QR";

  using KernelFamily<BulgeChaseKernels>::KernelFamily;

  virtual Index widest_chase() const = 0;

  // Advances each chain inside its window, of order 3 or more. That makes the window U' H U, and U
  // is stored. Bulges may enter or leave only where the matrix splits.
  void chase(const Shifts<Real<T>>& shifts, const Windows& windows, const BulgeChains& chains,
             Out h, Out u) {
    Index reflectors = 0;
    for (int i = 0; i < windows.count; ++i) reflectors += Index{chains[i].bulges} * chains[i].steps;
    const Range span = windows.span();
    this->run(
        h,
        {"chase_bulges", {h.block(span, span), u}, flops<T>(12.0 * narrow(u.rows()), reflectors)},
        [&] { do_chase(shifts, windows, chains, h, u); });
  }

  // Applies the transformations to H as far as they reach, and from the right to Z, which may be
  // empty. No entry of H may be reached from both sides. A result does not depend on Z.
  void transform(const Windows& windows, In u, Reach reach, Out h, Out z) {
    reach = {reach.above(windows.rows[0]), reach.beside(windows.rows[windows.count - 1])};
    const Range span = windows.span();
    const Out above = reach.rows.empty() ? Out{} : h.block(reach.rows, span);
    const Out beside = reach.columns.empty() ? Out{} : h.block(span, reach.columns);
    const Index lines = above.rows() + beside.cols() + z.rows();
    if (lines == 0) return;
    this->run(u,
              {"transform_windows", {u, above, beside, z.cols(span)}, flops<T>(entries(u), lines)},
              [&] { do_transform(windows, u, reach, h, z); });
  }

 private:
  virtual void do_chase(const Shifts<Real<T>>& shifts, const Windows& windows,
                        const BulgeChains& chains, Out h, Out u) = 0;
  virtual void do_transform(const Windows& windows, In u, Reach reach, Out h, Out z) = 0;
};

}  // namespace tephra
