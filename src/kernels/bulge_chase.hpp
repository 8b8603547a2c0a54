// The kernel of the multishift QR sweep.
#pragma once

#include "core/bulge_chase.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class BulgeChaseKernels : public KernelFamily<BulgeChaseKernels<T>> {
 public:
  static constexpr const char* kName = "multishift QR";

  using KernelFamily<BulgeChaseKernels>::KernelFamily;

  // The longest chain whose window the kernel can hold.
  virtual Index max_bulges() const = 0;

  // Advances the chain inside H, a diagonal window of order 3 or more of a Hessenberg matrix. That
  // makes it U' H U, and U is stored. Bulges may enter or leave only where the matrix splits.
  void chase(const BulgeChain<Real<T>>& chain, DeviceView<T> h, DeviceView<T> u) {
    const Index reflectors = Index{chain.bulges} * chain.steps;
    this->run(h, {"chase_bulges", {h, u}, flops<T>(12.0 * narrow(h.rows()), reflectors)},
              [&] { do_chase(chain, h, u); });
  }

 private:
  virtual void do_chase(const BulgeChain<Real<T>>& chain, DeviceView<T> h, DeviceView<T> u) = 0;
};

}  // namespace tephra
