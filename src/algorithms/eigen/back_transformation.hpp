// Takes eigenvectors of the tridiagonal matrix to those of the Hermitian one. The devices of a
// group share the columns, and each gets its own copy of the reflectors.
#pragma once

#include "algorithms/householder/reflectors.hpp"
#include "kernels/band.hpp"
#include "transfer/links.hpp"

namespace tephra {

// Q, as the reduction leaves it.
template <Scalar T>
struct ReductionFactors {
  DeviceView<T> a;  // has the reflectors of the first stage, which act on its last tau.rows() rows
  DeviceView<T> tau;
  DeviceView<T> tiles;  // those of the second stage, if there was one
};

template <Scalar T>
class BackTransformation {
 public:
  // Only the shapes of `q` and `z` matter here.
  BackTransformation(DeviceGroup& group, Arenas& arenas, const Overrides& overrides,
                     const ReductionFactors<T>& q, DeviceView<T> z);

  // Z <- Q Z, on the first device's panel queue. Z is as BandKernels::apply_chase wants it.
  void run(const ReductionFactors<T>& q, DeviceView<T> z);

 private:
  struct Part {
    ReductionFactors<T> q;  // these two are copies, which the first device does without
    DeviceView<T> z;
    Bytes chase_work;
    Reflectors<T> reflectors;
  };

  Range share(int device, Index cols) const;
  void apply(int device, const ReductionFactors<T>& q, DeviceView<T> z);

  DeviceGroup& group_;
  Links links_;
  PerDevice<Part> parts_;
};

}  // namespace tephra
