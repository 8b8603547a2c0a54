// The first of the two stages: B <- Q' A Q, a band, by the QR of each panel below it.
#pragma once

#include "kernels/band.hpp"
#include "kernels/householder.hpp"
#include "runtime/arena.hpp"
#include "runtime/settings.hpp"

namespace tephra {

inline Index band_width(const Overrides& overrides) {
  return std::min<Index>(overrides.block_size.value_or(kBand), kBand);
}

template <Scalar T>
class BandReduction {
 public:
  BandReduction() = default;
  BandReduction(Arena& arena, const Overrides& overrides, Index order);

  // Touches only one triangle. If that is the lower, Q is left below the band as QR leaves it.
  void run(Queue& queue, Uplo uplo, DeviceView<T> a, DeviceView<T> tau) const;

 private:
  void factor_panel(Queue& queue, DeviceView<T> panel, DeviceView<T> tau, DeviceView<T> v) const;
  void form_update(Queue& queue, Uplo uplo, DeviceView<const T> rest, DeviceView<const T> tau,
                   Index pending) const;
  DeviceView<T> gram(Range cols) const { return gram_.block(cols, cols); }

  Index width_ = 1;
  // The updates that are still due make up X Y', with X = (V W V W ...) and Y = (W V W V ...).
  DeviceView<T> x_;
  DeviceView<T> y_;
  DeviceView<T> panel_;  // of an upper triangle
  DeviceView<T> gram_;
  DeviceView<T> products_;
  DeviceView<T> leaf_scratch_;
};

}  // namespace tephra
