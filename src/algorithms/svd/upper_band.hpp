// The first of the two stages: Q' A P, an upper band, by the QR of each panel of columns and the LQ
// of the panel of rows beside it.
#pragma once

#include "algorithms/eigen/band_reduction.hpp"
#include "core/bidiagonal.hpp"

namespace tephra {

template <Scalar T>
class UpperBandReduction {
 public:
  UpperBandReduction() = default;
  UpperBandReduction(Arena& arena, const Overrides& overrides, Index order);

  // A is square. Q is left below the band as QR leaves it, and P above the band as LQ does.
  void run(Queue& queue, DeviceView<T> a, BothSides<DeviceView<T>> tau) const;

 private:
  void form_update(Queue& queue, Op op, DeviceView<const T> rest, DeviceView<const T> tau,
                   DeviceView<const T> own, DeviceView<T> other, Index pending) const;

  Index width_ = 1;
  // The updates that are still due make up L R', with L = (V X V X ...) and R = (Y U Y U ...). V
  // and U are the reflectors of Q and P.
  DeviceView<T> left_;
  DeviceView<T> right_;
  DeviceView<T> panel_;  // the adjoint of a panel of rows
  DeviceView<T> products_;
  PanelQr<T> qr_;
};

}  // namespace tephra
